// The server is put together by hand, so that the tokens can change at a chosen moment of a call's start.
#include <future>

#include <grpcpp/grpcpp.h>

#include "server/models/store_watcher.h"
#include "server/transport/call.h"
#include "tests/operation/byte_call.h"
#include "tests/operation/secured.h"

namespace fovea {
namespace {

class SilentSession : public Session {
  InputOr Receive(google::protobuf::Message& /*request*/) override { return nullptr; }
};

TEST(TokenReload, EndsACallThatWasStartingWhileItsTokenWasWithdrawn) {
  const ScratchFolder folder;
  WriteFile(folder / "tokens", "user use " + kUserToken);
  const ServerOptions options{.state = folder / "state", .access = {.tokens = folder / "tokens"}};
  ASSERT_OK_AND_ASSIGN(const std::unique_ptr<Access> access, Access::Open(options.access));
  std::promise<void> withdrawn;
  const std::future<void> is_withdrawn = withdrawn.get_future();
  const auto withdraw_once_identified = [&](const SessionContext&) {
    WriteFile(folder / "tokens", "admin change " + kAdminToken);
    for (int look = 0; look < 2; ++look) access->Reload();
    withdrawn.set_value();
    return std::make_unique<SilentSession>();
  };

  ByteBudget budget(kMebibyte);
  FrameCache uploads(0, {});
  Catalogue catalogue = OpenCatalogue(options);
  Metrics metrics;
  CallRegistry calls;
  WorkerPool pool(1);
  grpc::AsyncGenericService service;
  grpc::ServerBuilder builder;
  const std::unique_ptr<grpc::ServerCompletionQueue> queue = builder.AddCompletionQueue();
  const google::protobuf::MethodDescriptor& method = RpcTaking(*v1::PredictRequest::descriptor());
  const Endpoint endpoint{.route = {&method, withdraw_once_identified},
                          .server = {options, *access, budget, uploads, catalogue, metrics, pool, calls},
                          .series = metrics.ForRpc("Predict")};
  const std::string address = "unix:" + (folder / "socket");
  const std::unique_ptr<grpc::Server> server = builder.RegisterAsyncGenericService(&service)
                                                   .AddListeningPort(address, grpc::InsecureServerCredentials())
                                                   .BuildAndStart();
  const std::jthread poller([&] { PollQueue(*queue); });
  AcceptCalls(service, *queue, calls, std::bind_front(&Call::Serve, std::cref(endpoint)));

  ByteCall call(Connection::To(address, {.token = kUserToken}).value(), RpcPath(method));
  EXPECT_EQ(is_withdrawn.wait_for(std::chrono::minutes(1)), std::future_status::ready);
  for (const std::shared_ptr<Call>& open : calls.Open()) open->EndIfRevoked();
  EXPECT_THAT(call.Finish(), StatusIs(Code::kUnauthenticated, "withdrawn"));

  server->Shutdown();
  calls.AwaitNoEntries();
  queue->Shutdown();
}

}  // namespace
}  // namespace fovea
