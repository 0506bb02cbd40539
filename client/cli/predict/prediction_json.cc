#include "client/cli/predict/prediction_json.h"

#include <map>
#include <memory>

#include <google/protobuf/type.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>

namespace fovea {
namespace {

// Protobuf's printer asks for every type again with each message, and its own resolver describes them afresh.
class CachedTypes final : public google::protobuf::util::TypeResolver {
 public:
  using Result = google::protobuf::util::Status;

  Result ResolveMessageType(const std::string& url, google::protobuf::Type* type) override {
    return Resolve(messages_, &TypeResolver::ResolveMessageType, url, type);
  }
  Result ResolveEnumType(const std::string& url, google::protobuf::Enum* type) override {
    return Resolve(enums_, &TypeResolver::ResolveEnumType, url, type);
  }

 private:
  Result Resolve(auto& known, auto describe, const std::string& url, auto* type) {
    if (const auto found = known.find(url); found != known.end()) {
      *type = found->second;
      return {};
    }
    Result result = (*generated_.*describe)(url, type);
    if (result.ok()) known.emplace(url, *type);
    return result;
  }

  std::unique_ptr<TypeResolver> generated_{
      google::protobuf::util::NewTypeResolverForDescriptorPool("", google::protobuf::DescriptorPool::generated_pool())};
  std::map<std::string, google::protobuf::Type> messages_;
  std::map<std::string, google::protobuf::Enum> enums_;
};

}  // namespace

absl::StatusOr<std::string> JsonLine(const v1::Prediction& prediction) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;  // Else frame 0 would have no index.
  std::string json;
  thread_local CachedTypes types;
  const auto printed = google::protobuf::util::BinaryToJsonString(&types, "/" + prediction.GetTypeName(),
                                                                  prediction.SerializeAsString(), &json, options);
  if (!printed.ok()) return absl::InternalError("cannot print a prediction as JSON: " + printed.ToString());
  return json + '\n';
}

}  // namespace fovea
