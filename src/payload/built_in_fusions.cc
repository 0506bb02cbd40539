#include "fovea/payload/built_in_fusions.h"

#include <array>
#include <stdexcept>

#include <google/protobuf/text_format.h>

#include "classic.txtpb.h"
#include "src/payload/fusion.h"
#include "src/saliency/models.h"

namespace fovea {
namespace {

Fusion ClassicFusion() {
  static const Fusion classic = [] {
    v1::Fusion proto;
    if (google::protobuf::TextFormat::ParseFromString(std::string(kClassicText), &proto)) return FromProto(proto);
    throw std::logic_error("models/classic.txtpb is not a fusion");
  }();
  return classic;
}

struct BuiltInFusion {
  std::string_view name;
  Fusion (*make)();
};
constexpr std::array kBuiltInFusions = {
    BuiltInFusion{"manual-fusion", ManualFusion},
    BuiltInFusion{"classic", ClassicFusion},
};

}  // namespace

std::optional<Fusion> FindBuiltInFusion(std::string_view name) {
  for (const BuiltInFusion& fusion : kBuiltInFusions) {
    if (fusion.name == name) return fusion.make();
  }
  if (FindSaliencyModel(name) == nullptr) return std::nullopt;
  return Fusion{.members = {{.model = std::string(name)}}};
}

std::vector<std::string_view> BuiltInModelNames() {
  std::vector<std::string_view> names = SaliencyModelNames();
  for (const BuiltInFusion& fusion : kBuiltInFusions) names.push_back(fusion.name);
  return names;
}

}  // namespace fovea
