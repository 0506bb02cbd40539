#include <google/protobuf/descriptor.pb.h>

#include "grpc/reflection/v1/reflection.pb.h"
#include "grpc/reflection/v1alpha/reflection.pb.h"
#include "server/transport/call.h"

namespace fovea {
namespace {

using google::protobuf::DescriptorPool;
using google::protobuf::FileDescriptor;

// The file first, and then all that it needs.
void CollectProtoFiles(const FileDescriptor* file, std::vector<const FileDescriptor*>& files) {
  if (file == nullptr || std::ranges::count(files, file) > 0) return;
  files.push_back(file);
  for (int i = 0; i < file->dependency_count(); ++i) CollectProtoFiles(file->dependency(i), files);
}

template <typename Request, typename Response>
class ReflectionSession : public SessionOf<Request> {
 public:
  explicit ReflectionSession(std::set<std::string> services) : services_(std::move(services)) {}

 private:
  InputOr Take(Request request) override {
    return MakeInput([this, request = std::move(request)] {
      Response response;
      response.set_valid_host(request.host());
      *response.mutable_original_request() = request;
      if (!Answer(request, response)) {
        response.mutable_error_response()->set_error_code(static_cast<int>(absl::StatusCode::kNotFound));
        response.mutable_error_response()->set_error_message("this server has no such file, symbol or extension");
      }
      return OneJob(MakeAnswerJob(response.SerializeAsString()));
    });
  }

  bool Answer(const Request& request, Response& response) const {
    const DescriptorPool& pool = *DescriptorPool::generated_pool();
    if (request.has_list_services()) {
      for (const std::string& name : services_)
        response.mutable_list_services_response()->add_service()->set_name(name);
      return true;
    }
    if (const std::string& type = request.all_extension_numbers_of_type(); pool.FindMessageTypeByName(type)) {
      response.mutable_all_extension_numbers_response()->set_base_type_name(type);  // The API has no extensions.
      return true;
    }
    std::vector<const FileDescriptor*> files;
    CollectProtoFiles(request.has_file_by_filename() ? pool.FindFileByName(request.file_by_filename())
                                                     : pool.FindFileContainingSymbol(request.file_containing_symbol()),
                      files);
    for (const FileDescriptor* file : files) {
      google::protobuf::FileDescriptorProto proto;
      file->CopyTo(&proto);
      response.mutable_file_descriptor_response()->add_file_descriptor_proto(proto.SerializeAsString());
    }
    return !files.empty();
  }

  const std::set<std::string> services_;
};

template <typename Request, typename Response>
Route ReflectionRoute(const std::set<std::string>& services) {
  return {&RpcTaking(*Request::descriptor()), [services](const SessionContext&) {
            return std::make_unique<ReflectionSession<Request, Response>>(services);
          }};
}

}  // namespace

std::vector<Route> ReflectionRoutes(std::set<std::string> services) {
  namespace current = grpc::reflection::v1;
  namespace alpha = grpc::reflection::v1alpha;
  services.insert({"grpc.reflection.v1.ServerReflection", "grpc.reflection.v1alpha.ServerReflection"});
  return {ReflectionRoute<current::ServerReflectionRequest, current::ServerReflectionResponse>(services),
          ReflectionRoute<alpha::ServerReflectionRequest, alpha::ServerReflectionResponse>(services)};
}

}  // namespace fovea
