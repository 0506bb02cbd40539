// Stored points hold the pixels around them, so only those who could have stored them get them back.
#include <unistd.h>

#include "fovea/v1/localization_service.pb.h"
#include "server/access/address.h"
#include "tests/operation/byte_call.h"
#include "tests/operation/secured.h"
#include "tests/support/loopback_socket.h"

namespace fovea {
namespace {

class StoredPoints : public SecuredServer {
 protected:
  static void Memorize(const Connection& connection) {
    v1::MemorizeRequest request;
    request.set_name("spot");
    request.mutable_frame()->set_still(ReadFile(SamplePath("astronaut.png")));
    request.add_points()->set_x(204);
    request.mutable_points(0)->set_y(101);
    ASSERT_OK(connection.Call<v1::MemorizeResponse>(request));
  }

  static absl::Status Export(const Connection& connection, const std::string& reference) {
    v1::ExportModelRequest request;
    request.set_reference(reference);
    return ByteCall(connection, "/fovea.v1.ModelService/ExportModel").Finish({request.SerializeAsString()});
  }

  static absl::Status OpenLocate(const Connection& connection, bool distance_image) {
    v1::LocateRequest request;
    request.mutable_open()->mutable_search()->set_name("spot");
    if (distance_image) request.mutable_open()->add_distance_images(0);
    return ByteCall(connection, "/fovea.v1.LocalizationService/Locate").Finish({request.SerializeAsString()});
  }
};

TEST_F(StoredPoints, TheRoleUseFindsThemButGetsNoneOfTheirPixels) {
  Start(TlsFlags() + TokenFlags());
  const Connection admin = Connect(kAdminToken), user = Connect(kUserToken);
  Memorize(admin);
  for (const char* reference : {"spot", "spot@1", "spot@default"}) {
    EXPECT_THAT(Export(user, reference), StatusIs(Code::kPermissionDenied, "reveal their picture"));
    EXPECT_OK(Export(admin, reference));
  }
  EXPECT_OK(Export(user, "classic"));
  EXPECT_OK(OpenLocate(user, /*distance_image=*/false));
  EXPECT_THAT(OpenLocate(user, /*distance_image=*/true), StatusIs(Code::kPermissionDenied, "distance images"));
  EXPECT_OK(OpenLocate(admin, /*distance_image=*/true));

  v1::GetModelRequest show;
  show.set_reference("spot");
  EXPECT_LT(user.Call<v1::GetModelResponse>(show)->ByteSizeLong(), 500);  // A point has 16,000 bytes.
}

TEST_F(StoredPoints, AnotherUserOfTheMachineMayOnlyUseThemUnlessTheServerIsInsecure) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can act as another user";
  // The build folder may be closed to others, so the program keeps the right to read.
  const auto as_nobody = [&](const Words& arguments) {
    return RunProgram(Words{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--inh-caps=+dac_override",
                            "--ambient-caps=+dac_override"} +
                      FoveaCommand(arguments + Words{"--server", server_->address()}));
  };
  Start({});
  Memorize(Connection::To(server_->address()));
  EXPECT_OK(Export(Connection::To(server_->address()), "spot"));
  EXPECT_THAT(as_nobody({"models", "export", "spot", files_ / "spot"}).err, HasSubstr("the user who runs the server"));
  EXPECT_THAT(as_nobody({"models", "delete", "spot", "--all"}).err, HasSubstr("the user who runs the server"));
  EXPECT_THAT(as_nobody({"locate", "spot", SamplePath("astronaut.png")}).out, HasSubstr("204,101,204"));

  Start({"--insecure"});
  EXPECT_EQ(as_nobody({"models", "export", "spot", files_ / "spot"}).exit_code, 0);
}

TEST(UserOfPeer, IsWhoeverHoldsTheOtherEndAndNobodyOnceItIsClosed) {
  const LoopbackSocket server(SOCK_STREAM);
  SocketAddress address = ResolveAddress(server.address())->front();
  const int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  ASSERT_EQ(connect(client, address.get(), address.size()), 0);
  socklen_t size = address.size();
  getsockname(client, address.get(), &size);
  const std::string peer = fmt::format("ipv4:127.0.0.1:{}", address.port());
  EXPECT_EQ(UserOfPeer(peer, server.address()), geteuid());
  EXPECT_EQ(UserOfPeer(peer, "127.0.0.1:1"), std::nullopt);
  close(client);
  EXPECT_EQ(UserOfPeer(peer, server.address()), std::nullopt);
}

}  // namespace
}  // namespace fovea
