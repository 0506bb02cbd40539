#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>

#include "server/access/address.h"
#include "tests/operation/secured.h"

namespace fovea {
namespace {

// Connections that say nothing.
class SilentClients {
 public:
  SilentClients(const std::string& address, int count) {
    for (int i = 0; i < count; ++i) {
      if (address.starts_with("unix:")) {
        sockaddr_un file{.sun_family = AF_UNIX};
        address.copy(file.sun_path, sizeof file.sun_path - 1, 5);
        Connect(reinterpret_cast<sockaddr*>(&file), sizeof file);
      } else {
        SocketAddress port = ResolveAddress(address)->front();
        Connect(port.get(), port.size());
      }
    }
  }
  ~SilentClients() { std::ranges::for_each(sockets_, close); }

 private:
  void Connect(const sockaddr* address, socklen_t size) {
    EXPECT_EQ(connect(sockets_.emplace_back(socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0)), address, size),
              0);
  }

  std::vector<int> sockets_;
};

class Descriptors : public SecuredServer, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    const std::string listen = GetParam() == "unix" ? "unix:" + (files_ / "socket") : "127.0.0.1:0";
    process_.emplace(Words{FOVEA_BIN_DIR "/fovea-server", "--listen", listen, "--metrics-listen", "127.0.0.1:0",
                           "--state", files_ / "state"} +
                     (GetParam() == "tls" ? TlsFlags() : Words()));
    ASSERT_TRUE(Eventually([this] { return !Logged("listening on (\\S+)").empty(); }));
  }

  std::string Logged(const std::string& pattern) const {
    const std::string log = process_->ErrSoFar();
    std::smatch match;
    return std::regex_search(log, match, std::regex(pattern)) ? match.str(1) : "";
  }
  std::string address() const { return Logged("listening on (\\S+)"); }

  std::string HttpCode(const std::string& path) const {
    return RunProgram(
               {"curl", "-s", "--noproxy", "*", "-w", "%{http_code}", Logged("metrics on (\\S+)/metrics") + path})
        .out;
  }

  Connection Client() const {
    return Connection::To(address(), {.ca_file = GetParam() == "tls" ? files_ / "ca.pem" : ""}).value();
  }

  void LimitTo(rlim_t descriptors) const {
    const rlimit limit{descriptors, 1000};
    ASSERT_EQ(prlimit(process_->id(), RLIMIT_NOFILE, &limit, nullptr), 0);
  }

  std::optional<Process> process_;
};

TEST_P(Descriptors, TooManyClientsMakeTheServerUnreadyOnlyWhileTheyStay) {
  const Connection early = Client();
  ASSERT_OK(TryReading(early));
  LimitTo(100);
  {
    const SilentClients crowd(address(), 120);
    EXPECT_TRUE(Eventually([&] { return HttpCode("/ready") == "503"; }));
    EXPECT_EQ(HttpCode("/live"), "200");
    EXPECT_OK(PredictImage(early, GrayFrame(8, 8)));
  }
  EXPECT_TRUE(Eventually([&] { return HttpCode("/ready") == "200"; }));
  EXPECT_OK(TryReading(Client()));
}

#ifndef __SANITIZE_ADDRESS__  // UBSan opens a pipe to check an object, and without one calls the object invalid.
TEST_P(Descriptors, BothPortsRecoverFromHavingNoneAtAll) {
  LimitTo(3);
  const SilentClients client(address(), 1), scraper(Logged("metrics on http://(\\S+)/metrics"), 1);
  ASSERT_TRUE(Eventually([&] { return !Logged("(cannot accept)").empty(); }));
  LimitTo(1000);
  EXPECT_TRUE(Eventually([&] { return HttpCode("/ready") == "200"; }));
  EXPECT_OK(TryReading(Client()));
}
#endif

TEST_P(Descriptors, TheAddressIsNotSharedButIsFreeAfterAKill) {
  const Words again = {FOVEA_BIN_DIR "/fovea-server", "--listen", address()};
  EXPECT_THAT(RunProgram(again).err, HasSubstr("another program may have"));
  process_->Signal(SIGKILL);
  process_->Wait();
  process_.emplace(again);
  EXPECT_TRUE(Eventually([&] { return address() == again.back(); })) << process_->ErrSoFar();
}

INSTANTIATE_TEST_SUITE_P(Listeners, Descriptors, testing::Values("tcp", "tls", "unix"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace fovea
