// The RPCs come from the running server's reflection, so a new one is covered without a word here.
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/descriptor_database.h>
#include <google/protobuf/dynamic_message.h>

#include "client/head/head_options.h"
#include "fovea/wire/saccade.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/reflection/v1alpha/reflection.pb.h"
#include "src/wire/motor_map.h"
#include "src/wire/rpc.h"
#include "tests/operation/byte_call.h"
#include "tests/operation/secured.h"
#include "tests/support/exports.h"

namespace fovea {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::MethodDescriptor;

class EveryRpc : public SecuredServer {
 protected:
  std::vector<const MethodDescriptor*> Reflect(const Connection& connection) {
    namespace reflection = grpc::reflection::v1alpha;
    ByteCall call(connection, "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo");
    reflection::ServerReflectionRequest request;
    const auto ask = [&] {
      reflection::ServerReflectionResponse response;
      call.Write(request.SerializeAsString());
      response.ParseFromString(call.Read().value());
      return response;
    };
    request.set_list_services("");
    std::vector<const MethodDescriptor*> methods;
    for (const auto listing = ask(); const auto& listed : listing.list_services_response().service()) {
      request.set_file_containing_symbol(listed.name());
      for (const auto found = ask();
           const std::string& bytes : found.file_descriptor_response().file_descriptor_proto()) {
        google::protobuf::FileDescriptorProto file;
        file.ParseFromString(bytes);
        if (google::protobuf::FileDescriptorProto known; !protos_.FindFileByName(file.name(), &known))
          protos_.Add(file);
      }
      const google::protobuf::ServiceDescriptor& service = *pool_.FindServiceByName(listed.name());
      for (int i = 0; i < service.method_count(); ++i) methods.push_back(service.method(i));
    }
    EXPECT_GE(methods.size(), 22);
    return methods;
  }

  // Health tells anybody who can connect that the server serves, and every other RPC refuses them.
  static void ExpectRefused(const std::vector<const MethodDescriptor*>& methods, const Connection& stranger,
                            bool connects = true) {
    for (const MethodDescriptor* method : methods) {
      SCOPED_TRACE(method->full_name());
      ByteCall call(stranger, RpcPath(*method));
      if (connects && method->service()->name() == "Health") {
        grpc::health::v1::HealthCheckResponse health;
        call.Write("");
        health.ParseFromString(call.Read().value_or(""));
        EXPECT_EQ(health.status(), health.SERVING);
        continue;
      }
      EXPECT_EQ(call.Finish({""}).code(), connects ? Code::kUnauthenticated : Code::kUnavailable);
      EXPECT_THAT(call.replies, testing::IsEmpty());
    }
  }

  // What a write looks like: a request that can carry a request id.
  static bool CanWrite(const Descriptor& type) {
    for (int i = 0; i < type.field_count(); ++i) {
      const Descriptor* inner = type.field(i)->message_type();
      if (type.field(i)->name() == "request_id" || (inner != nullptr && CanWrite(*inner))) return true;
    }
    return false;
  }

  // The start of a call that names a model wherever the RPC takes one.
  Words RequestsFor(const MethodDescriptor& method) {
    const std::string device = "device {" + ToProto(HeadOptions().Describe()).DebugString() + "}";
    const std::map<std::string, Words> special = {
        {"Command", {"open { map: 'head' }", "store {}"}},
        {"Calibrate", {"open { name: 'head' " + device + "}"}},
        {"SetAlias", {"name: 'lab' alias: 'new' version: 1"}},
        {"DeleteModel", {"name: 'head' all_versions: true"}},
    };
    const Descriptor& type = *method.input_type();
    const auto* open = type.FindFieldByName("open");
    const bool named = (open != nullptr ? open->message_type() : &type)->FindFieldByName("name") != nullptr;
    const std::string name = named ? "name: 'lab'" : "";
    Words requests = {open != nullptr ? "open {" + name + "}" : name};
    if (special.contains(method.name())) requests = special.at(method.name());
    for (std::string& request : requests) {
      const std::unique_ptr<google::protobuf::Message> message(messages_.GetPrototype(&type)->New());
      EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(request, message.get())) << request;
      request = message->SerializeAsString();
    }
    return requests;
  }

  // In the status, or in a reply of a stream that goes on.
  bool IsDenied(const Connection& connection, const MethodDescriptor& method) {
    ByteCall call(connection, RpcPath(method));
    const absl::Status status = call.Finish(RequestsFor(method));
    return absl::IsPermissionDenied(status) ||
           (!call.replies.empty() && call.replies.back().find("the role `change`") != std::string::npos);
  }

  static void Import(const Connection& connection, const std::string& name, const LoadedVersion& model) {
    v1::ImportModelRequest::Open open;
    open.set_name(name);
    ASSERT_OK(ImportModel(connection, open, [file = ExportOf(model)]() mutable { return std::exchange(file, ""); }));
  }

  // Every write gives a model a new etag.
  static std::string Etags(const Connection& connection) {
    std::string etags;
    EXPECT_OK(ForEachModel(connection, [&](const v1::Model& model) { etags += model.name() + model.etag(); }));
    return etags;
  }

  void ExpectOnlyAdminChanges(const Connection& user, const Connection& admin) {
    const MotorMap map{HeadOptions().Describe(), SparseMap({{1, 0, 0, {10, 0}}, {0, 1, 0, {0, -10}}}, {})};
    Import(admin, "head", {{.id = {"source", 1}, .card = {.kind = "motor-map"}}, ToProto(map).SerializeAsString()});
    Import(admin, "lab", FusionOfOne("pqft"));
    const std::string before = Etags(admin);
    std::vector<const MethodDescriptor*> methods = Reflect(user);
    std::erase_if(methods, [](const MethodDescriptor* method) { return method->name() == "Watch"; });  // Never ends.
    for (const MethodDescriptor* method : methods) {
      EXPECT_EQ(IsDenied(user, *method), CanWrite(*method->input_type())) << method->full_name();
    }
    EXPECT_EQ(Etags(user), before);
    for (const MethodDescriptor* method : methods) EXPECT_FALSE(IsDenied(admin, *method)) << method->full_name();
    EXPECT_NE(Etags(user), before);
  }

 private:
  google::protobuf::SimpleDescriptorDatabase protos_;
  google::protobuf::DescriptorPool pool_{&protos_};
  google::protobuf::DynamicMessageFactory messages_;
};

TEST_F(EveryRpc, RefusesAMissingOrWrongToken) {
  Start(TlsFlags() + TokenFlags());
  const auto methods = Reflect(Connect(kUserToken));
  for (const std::string& token : Words{"", "wrong-0123456789abcdef", kUserToken + "0", kUserToken.substr(1), "user"}) {
    ExpectRefused(methods, Connect(token));
  }
  ExpectRefused(methods, Connection::To(server_->address(), {.token = kUserToken}).value(), /*connects=*/false);
}

TEST_F(EveryRpc, RefusesAMissingOrWrongCertificate) {
  MakeCertificate("user", "/CN=user", "ca");
  MakeCertificate("other-ca", "/CN=authority");
  MakeCertificate("forged", "/CN=user/O=fovea-change", "other-ca");
  Start(TlsFlags() + ClientCaFlags());
  const auto methods = Reflect(Connect("", "user"));
  ExpectRefused(methods, Connect(""));
  ExpectRefused(methods, Connect("", "forged"), /*connects=*/false);
}

TEST_F(EveryRpc, NeedsBothWhereBothAreAskedFor) {
  MakeCertificate("user", "/CN=user", "ca");
  Start(TlsFlags() + ClientCaFlags() + TokenFlags());
  const auto methods = Reflect(Connect(kUserToken, "user"));
  ExpectRefused(methods, Connect(kAdminToken));
  ExpectRefused(methods, Connect("", "user"));
}

TEST_F(EveryRpc, ChangesNothingForATokenThatMayOnlyUse) {
  Start(TlsFlags() + TokenFlags());
  ExpectOnlyAdminChanges(Connect(kUserToken), Connect(kAdminToken));
}

TEST_F(EveryRpc, ChangesNothingForACertificateThatMayOnlyUse) {
  MakeCertificate("user", "/CN=user,O=fovea-change/OU=fovea-change/O=fovea-changers", "ca");
  MakeCertificate("admin", "/CN=admin/O=lab/O=fovea-change", "ca");
  Start(TlsFlags() + ClientCaFlags());
  ExpectOnlyAdminChanges(Connect("", "user"), Connect("", "admin"));
}

}  // namespace
}  // namespace fovea
