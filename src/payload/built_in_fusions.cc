#include "fovea/payload/built_in_fusions.h"

#include <array>
#include <stdexcept>

#include <fmt/format.h>
#include <google/protobuf/text_format.h>

#include "src/built_in/versions.h"
#include "src/payload/fusion.h"
#include "src/saliency/models.h"

namespace fovea {
namespace {

Fusion ClassicFusion(int version) {
  static const PerVersion<Fusion> fusions("classic", [](const VersionFiles& files) {
    v1::Fusion proto;
    if (google::protobuf::TextFormat::ParseFromString(std::string(files.at(0)), &proto)) return FromProto(proto);
    throw std::logic_error("the file of `classic` is not a fusion");
  });
  return fusions.Get(version);
}

struct BuiltInFusion {
  std::string_view name;
  Fusion (*make)(int version);
};
constexpr std::array kBuiltInFusions = {
    BuiltInFusion{"manual-fusion", [](int /*version*/) { return ManualFusion(); }},
    BuiltInFusion{"classic", ClassicFusion},
};

}  // namespace

std::optional<Fusion> FindBuiltInFusion(std::string_view name) {
  for (const BuiltInFusion& fusion : kBuiltInFusions) {
    for (int version = NewestVersion(fusion.name); version > 0; --version) {
      if (name == fusion.name || name == fmt::format("{}@{}", fusion.name, version)) return fusion.make(version);
    }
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
