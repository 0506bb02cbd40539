#include "server/access/address.h"
#include "server/access/token_table.h"
#include "tests/operation/byte_call.h"
#include "tests/operation/secured.h"

namespace fovea {
namespace {

using AccessTest = SecuredServer;

TEST(TokenFile, TakesWhatEditorsSaveAndNeverQuotesAMistake) {
  const auto table =
      TokenTable::Parse("\xEF\xBB\xBF# who\r\n\r\n  a\tUSE  0123456789abcdef # old\r\na change fedcba9876543210=");
  ASSERT_OK(table);
  EXPECT_EQ(table->Find("0123456789abcdef"), (Caller{"a", CallerRole::kUse}));
  EXPECT_EQ(table->Find("fedcba9876543210="), (Caller{"a", CallerRole::kChange}));
  EXPECT_EQ(table->Find(""), std::nullopt);
  for (const char* line : {"secret0123456789abcdef", "a secret0123456789abcdef use", "a admin secret0123456789abcdef",
                           "a use secret012345678", "a,use,secret0123456789abcdef", "b change secret-of-the-first"}) {
    const absl::Status status = TokenTable::Parse(std::string("a use secret-of-the-first\n") + line).status();
    EXPECT_THAT(status, StatusIs(Code::kInvalidArgument, "line 2")) << line;
    EXPECT_THAT(status.ToString(), testing::Not(HasSubstr("secret")));
  }
}

// Each of these must fail before it listens. The socket's folder does not exist, so none could.
TEST_F(AccessTest, ABadSetupDoesNotStart) {
  const auto refusal = [&](const Words& flags) {
    const Outcome outcome =
        RunProgram(Words{FOVEA_BIN_DIR "/fovea-server", "--listen", "unix:" + files_ / "no/s"} + flags);
    EXPECT_EQ(outcome.exit_code, 2) << outcome.err;
    return outcome.err;
  };
  EXPECT_THAT(refusal({"--tls-cert", files_ / "server.pem"}), HasSubstr("both"));
  EXPECT_THAT(refusal(ClientCaFlags()), HasSubstr("needs --tls-cert"));
  EXPECT_THAT(refusal({"--tls-cert", files_ / "server.pem", "--tls-key", files_ / "ca.key"}), HasSubstr("belong"));
  EXPECT_THAT(refusal(TlsFlags() + Words{"--tls-client-ca", files_ / "tokens"}), HasSubstr("PEM"));
  EXPECT_THAT(refusal({"--tokens", "/dev/null"}), HasSubstr("no tokens"));
  EXPECT_THAT(refusal({"--tokens", kUserToken}),
              testing::AllOf(HasSubstr("--tokens"), testing::Not(HasSubstr(kUserToken))));
}

TEST_F(AccessTest, OtherMachinesAreServedOnlyWithTlsAndCredentials) {
  const auto check = [&](const AccessOptions& options, bool insecure = false) {
    return CheckMayListen({.listen = "0.0.0.0:0", .insecure = insecure, .access = options});
  };
  const auto refused = StatusIs(Code::kInvalidArgument, "--insecure");
  EXPECT_THAT(check({}), refused);
  EXPECT_THAT(check({.tokens = "t"}), refused);
  EXPECT_THAT(check({.certificate = "c", .key = "k"}), refused);
  EXPECT_OK(check({.certificate = "c", .key = "k", .tokens = "t"}));
  EXPECT_OK(check({.certificate = "c", .key = "k", .client_ca = "a"}));
  EXPECT_OK(check({}, /*insecure=*/true));
}

TEST(ClientAccessTest, KeepsATokenOffAPlainNetwork) {
  for (const char* address : {"fovea.invalid:1", "127.0.0.1.invalid:1", "localhost.invalid:1"}) {
    EXPECT_THAT(Connection::To(address, {.token = kUserToken}), StatusIs(Code::kInvalidArgument, "plain text"));
  }
  EXPECT_THAT(Connection::To("unix:/nowhere", {.token = "a use b"}), StatusIs(Code::kInvalidArgument, "one token"));
}

TEST_F(AccessTest, TokensReloadAndAWithdrawnOneEndsItsStreams) {
  Start(TlsFlags() + TokenFlags());
  const std::string fresh = "a-fresh-token-0123456789";
  ASSERT_OK_AND_ASSIGN(const auto withdrawn, PredictStream::Open(Connect(kUserToken), {}));
  ASSERT_OK_AND_ASSIGN(const auto kept, PredictStream::Open(Connect(kAdminToken), {}));
  WriteFile(files_ / "tokens", fmt::format("user use {}\nadmin change {}\n", fresh, kAdminToken));
  EXPECT_EQ(withdrawn->Receive().status().code(), Code::kUnauthenticated);
  EXPECT_OK(TryReading(Connect(fresh)));
  EXPECT_EQ(TryReading(Connect(kUserToken)).code(), Code::kUnauthenticated);

  WriteFile(files_ / "tokens", "damaged " + kUserToken);
  ASSERT_TRUE(server_->Shows("fovea_access_files_ok 0"));
  EXPECT_OK(TryReading(Connect(fresh)));
  kept->Send(GrayFrame(8, 8));
  EXPECT_OK(kept->Receive());
  ASSERT_TRUE(Eventually([&] { return server_->ErrSoFar().find("line 1") != std::string::npos; }));
  EXPECT_THAT(server_->ErrSoFar() + server_->Metrics(), testing::Not(HasSubstr("0123456789")));
}

TEST_F(AccessTest, AnEmptiedTokenFileIsDamagedButOneOfCommentsWithdrawsAll) {
  Start(TlsFlags() + TokenFlags());
  ASSERT_OK_AND_ASSIGN(const auto stream, PredictStream::Open(Connect(kUserToken), {}));
  WriteFile(files_ / "tokens", "");
  ASSERT_TRUE(server_->Shows("fovea_access_files_ok 0"));
  stream->Send(GrayFrame(8, 8));
  EXPECT_OK(stream->Receive());

  WriteFile(files_ / "tokens", "# nobody\n");
  EXPECT_EQ(stream->Receive().status().code(), Code::kUnauthenticated);
}

TEST_F(AccessTest, AFailedConnectionNamesItsRemedy) {
  MakeCertificate("other-ca", "/CN=another authority");
  Start(TlsFlags());
  const auto advises = [](const char* remedy) { return StatusIs(Code::kUnavailable, remedy); };
  const auto connect = [](const std::string& address, const ClientAccess& access) {
    return TryReading(Connection::To(address, access).value());
  };
  EXPECT_THAT(connect(server_->address(), {}), advises("uses ClientAccess::tls"));
  EXPECT_THAT(connect(server_->address(), {.ca_file = files_ / "other-ca.pem"}), advises("with ClientAccess::ca_file"));
  EXPECT_THAT(connect(server_->address(), {.ca_file = files_ / "ca.pem", .server_name = "another"}),
              advises("with ClientAccess::server_name"));
  const ClientAccess mismatched{
      .ca_file = files_ / "ca.pem", .certificate_file = files_ / "server.pem", .key_file = files_ / "ca.key"};
  EXPECT_THAT(connect(server_->address(), mismatched), advises("ClientAccess::key_file belongs"));
  EXPECT_THAT(connect("unix:" + files_ / "nothing", {}), advises("check the address"));
}

TEST(ClientAccessTest, AMistypedAddressIsNotDialled) {
  for (const char* address : {"localhost", "50051", ":50051", "localhost:0", "localhost:99999", "http://localhost:1"}) {
    const Outcome outcome = Fovea({"models", "list", "--server", address});
    EXPECT_EQ(outcome.exit_code, 2) << address;
    EXPECT_THAT(outcome.err, HasSubstr("must be HOST:PORT"));
  }
}

TEST_F(AccessTest, CertificatesReloadAndHalfAChangeIsNotTakenUp) {
  MakeCertificate("old-user", "/CN=user", "ca");
  MakeCertificate("new-ca", "/CN=new authority");
  MakeCertificate("new-server", "/CN=server", "new-ca");
  MakeCertificate("new-user", "/CN=user", "new-ca");
  const auto replace = [&](const char* file, const char* by) { WriteFile(files_ / file, ReadFile(files_ / by)); };
  replace("clients.pem", "ca.pem");
  Start(TlsFlags() + Words{"--tls-client-ca", files_ / "clients.pem"});
  ASSERT_OK_AND_ASSIGN(const auto stream, PredictStream::Open(Connect("", "old-user"), {}));

  replace("server.pem", "new-server.pem");
  ASSERT_TRUE(server_->Shows("fovea_access_files_ok 0"));
  EXPECT_OK(TryReading(Connect("", "old-user")));

  replace("clients.pem", "new-ca.pem");
  replace("server.key", "new-server.key");
  ASSERT_TRUE(server_->Shows("fovea_access_files_ok 1"));
  EXPECT_OK(TryReading(Connect("", "new-user", "new-ca")));
  EXPECT_EQ(TryReading(Connect("", "old-user", "new-ca")).code(), Code::kUnavailable);
  EXPECT_EQ(TryReading(Connect("", "new-user", "ca")).code(), Code::kUnavailable);
  stream->Send(GrayFrame(8, 8));
  EXPECT_OK(stream->Receive());
}

TEST_F(AccessTest, AnUploadIsItsCallersAloneAndAnotherCannotCrowdItOut) {
  Start(TlsFlags() + TokenFlags() + Words{"--frame-cache-bytes", "100000"});
  v1::Frame uploaded;
  uploaded.set_upload_id(Upload(Connect(kUserToken), GrayFrame(100, 100)).value());
  const Connection other = Connect(kOtherUserToken);
  EXPECT_EQ(PredictImage(other, uploaded).status().code(), Code::kNotFound);
  EXPECT_EQ(PredictImage(Connect(kAdminToken), uploaded).status().code(), Code::kNotFound);
  for (int i = 0; i < 20; ++i) ASSERT_OK(Upload(other, GrayFrame(100, 100)));
  EXPECT_OK(PredictImage(Connect(kUserToken), uploaded));
}

TEST_F(AccessTest, AStrangersLargeMessageIsNeverBuffered) {
  Start(TokenFlags());
  const Connection stranger = Connection::To(server_->address());
  const int64_t before = PeakBytes(*server_);
  const std::string large(64 * kMebibyte, 'x');
  EXPECT_EQ(ByteCall(stranger, "/fovea.v1.GazeService/PredictImage").Finish({large}).code(), Code::kUnauthenticated);
  EXPECT_EQ(ByteCall(stranger, "/fovea.v1.GazeService/Unknown").Finish({large}).code(), Code::kUnimplemented);
  EXPECT_OK(ByteCall(stranger, "/grpc.health.v1.Health/Check").Finish({large}));
  EXPECT_LT(PeakBytes(*server_) - before, 32 * kMebibyte);
}

TEST_F(AccessTest, CommandsTakeCredentialsFromFlagsOrTheEnvironment) {
  MakeCertificate("user", "/CN=user", "ca");
  Start(TlsFlags() + ClientCaFlags() + TokenFlags());
  WriteFile(files_ / "token", kUserToken + "\n");
  const Words tls = {"--tls-ca",          files_ / "ca.pem", "--client-cert",
                     files_ / "user.pem", "--client-key",    files_ / "user.key"};
  const Words predict = {"predict", SamplePath("chelsea.png"), "--out", files_ / "out", "--server", server_->address()};
  EXPECT_EQ(Fovea(predict + tls + Words{"--token-file", files_ / "token"}).exit_code, 0);
  EXPECT_THAT(Fovea(predict + tls).err, HasSubstr("needs a token"));
  EXPECT_THAT(Fovea(predict).err, HasSubstr("--tls"));

  const Words environment = {"env",
                             "FOVEA_SERVER=" + server_->address(),
                             "FOVEA_TLS_CA=" + files_ / "ca.pem",
                             "FOVEA_CLIENT_CERT=" + files_ / "user.pem",
                             "FOVEA_CLIENT_KEY=" + files_ / "user.key",
                             "FOVEA_TOKEN=" + kUserToken};
  EXPECT_THAT(RunProgram(environment + FoveaCommand({"models", "list"})).out, HasSubstr("classic"));
  EXPECT_THAT(RunProgram(environment + FoveaCommand({"models", "delete", "lab@1"})).err, HasSubstr("role"));
  const Words elsewhere = {"models", "list", "--server", "unix:" + files_ / "nothing"};
  EXPECT_THAT(RunProgram(environment + FoveaCommand(elsewhere)).err, HasSubstr("nothing does not answer"));
}

}  // namespace
}  // namespace fovea
