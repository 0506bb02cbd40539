// Where gRPC and Protobuf, left to themselves, would do harm.
#include <google/protobuf/wrappers.pb.h>

#include "server/transport/raw_call.h"
#include "tests/operation/byte_call.h"
#include "tests/operation/secured.h"
#include "tests/support/loopback_socket.h"

namespace fovea {
namespace {

TEST(GrpcHabits, ALongErrorKeepsItsEndsAndFitsTheTrailers) {
  std::string quoted;
  for (int i = 0; i < 5000; ++i) quoted += "€";
  const grpc::Status status = ToGrpc(absl::NotFoundError("cause " + quoted + " remedy"));
  EXPECT_EQ(status.error_code(), grpc::StatusCode::NOT_FOUND);
  EXPECT_THAT(status.error_message(), testing::MatchesRegex("cause (€)+[.]{3}(€)+ remedy"));
  EXPECT_LT(3 * status.error_message().size(), 7000);  // Each byte may travel as three.
  EXPECT_EQ(ToGrpc(absl::NotFoundError("short")).error_message(), "short");
}

TEST(GrpcHabits, AReplyThatDoesNotParseEndsTheCall) {
  const ServerProcess server;
  const std::unique_ptr<ClientCall> call = Connection::To(server.address()).Start(*v1::PredictRequest::descriptor());
  v1::PredictRequest request;
  request.mutable_open();
  call->Write(request);
  google::protobuf::StringValue text;  // The bytes of `opened` are no UTF-8.
  EXPECT_THAT(call->Read(text), StatusIs(Code::kInternal, "sent no valid"));
}

TEST(GrpcHabits, ThisMachineIsNotCalledThroughAProxy) {
  const ServerProcess server;
  const LoopbackSocket proxy(SOCK_STREAM);
  const Outcome outcome = RunProgram(Words{"env", "grpc_proxy=http://" + proxy.address(), "no_grpc_proxy="} +
                                     FoveaCommand({"models", "list", "--server", server.address()}));
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_FALSE(proxy.HasCaller());
}

TEST(GrpcHabits, ACompressedMessageIsNeverInflated) {
  const ServerProcess server;
  const Connection connection = Connection::To(server.address());
  v1::GetModelRequest request;
  request.set_reference(std::string(kMebibyte, 'x'));
  for (const grpc_compression_algorithm algorithm : {GRPC_COMPRESS_GZIP, GRPC_COMPRESS_DEFLATE}) {
    ByteCall call(connection, "/fovea.v1.ModelService/GetModel", std::chrono::minutes(1), algorithm);
    EXPECT_EQ(call.Finish({request.SerializeAsString()}).code(), Code::kUnimplemented);
  }
}

TEST(GrpcHabits, ASecondServerDoesNotShareThePort) {
  const ServerProcess first;
  const Process second({FOVEA_BIN_DIR "/fovea-server", "--listen", first.address(), "--metrics-listen", "127.0.0.1:0"});
  EXPECT_TRUE(Eventually([&] { return second.ErrSoFar().find("may have the port") != std::string::npos; }));
}

TEST(GrpcHabits, ProtobufsComplaintAboutAStringIsALineOfTheLog) {
  const ServerProcess server;
  v1::GetModelRequest request;
  request.set_reference("x");
  std::string bytes = request.SerializeAsString();
  bytes.back() = '\xFF';
  ByteCall call(Connection::To(server.address()), "/fovea.v1.ModelService/GetModel");
  EXPECT_EQ(call.Finish({bytes}).code(), Code::kInvalidArgument);
  ASSERT_TRUE(Eventually([&] { return server.ErrSoFar().find("call ended") != std::string::npos; }));
  EXPECT_THAT(server.ErrSoFar(), HasSubstr("UTF-8"));
  EXPECT_THAT(Lines(server.ErrSoFar()), testing::Each(testing::StartsWith(R"({"time":)")));
}

}  // namespace
}  // namespace fovea
