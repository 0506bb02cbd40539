// Certificates from the openssl program, and a real server that asks for them and for tokens.
#pragma once

#include "fovea/client/client.h"
#include "fovea/client/models.h"
#include "tests/e2e/programs.h"

namespace fovea {

using Code = absl::StatusCode;

inline const std::string kUserToken = "token-of-the-user-0123456789";
inline const std::string kOtherUserToken = "token-of-another-user-0123456789";
inline const std::string kAdminToken = "token-of-the-admin-0123456789";

class SecuredServer : public testing::Test {
 protected:
  SecuredServer() {
    MakeCertificate("ca", "/CN=authority");
    MakeCertificate("server", "/CN=server", "ca");
    WriteFile(files_ / "tokens",
              fmt::format("user use {}\nother use {}\nadmin change {}\n", kUserToken, kOtherUserToken, kAdminToken));
  }

  // Writes NAME.pem and NAME.key. Without a signer it is an authority.
  void MakeCertificate(const std::string& name, const std::string& subject, const std::string& signer = "") const {
    Words command = {"openssl",  "req",
                     "-x509",    "-noenc",
                     "-newkey",  "ec",
                     "-pkeyopt", "ec_paramgen_curve:P-256",
                     "-subj",    subject,
                     "-keyout",  files_ / (name + ".key"),
                     "-out",     files_ / (name + ".pem")};
    if (!signer.empty()) {
      command = command + Words{"-CA",     files_ / (signer + ".pem"),    "-CAkey",  files_ / (signer + ".key"),
                                "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"};
    }
    const Outcome outcome = RunProgram(command);
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  }

  Words TlsFlags() const { return {"--tls-cert", files_ / "server.pem", "--tls-key", files_ / "server.key"}; }
  Words TokenFlags() const { return {"--tokens", files_ / "tokens"}; }
  Words ClientCaFlags() const { return {"--tls-client-ca", files_ / "ca.pem"}; }
  void Start(const Words& flags) { server_.emplace(Words{"--state", files_ / "state"} + flags); }

  Connection Connect(const std::string& token, const std::string& certificate = "",
                     const std::string& ca = "ca") const {
    ClientAccess access{.ca_file = files_ / (ca + ".pem"), .token = token};
    if (!certificate.empty()) {
      access.certificate_file = files_ / (certificate + ".pem");
      access.key_file = files_ / (certificate + ".key");
    }
    return Connection::To(server_->address(), access).value();
  }

  static absl::Status TryReading(const Connection& connection) {
    return connection.Call<v1::ListModelsResponse>(v1::ListModelsRequest()).status();
  }

  const ScratchFolder files_;
  std::optional<ServerProcess> server_;
};

inline v1::Frame GrayFrame(int width, int height) {
  v1::Frame frame;
  frame.mutable_pixels()->set_format(v1::PIXEL_FORMAT_GRAY);
  frame.mutable_pixels()->set_width(width);
  frame.mutable_pixels()->set_height(height);
  frame.mutable_pixels()->mutable_data()->assign(size_t{1} * width * height, 'x');
  return frame;
}

inline int64_t ResidentBytesOf(const Process& process) {
  const std::string status = ReadFile(fmt::format("/proc/{}/status", process.id()));
  return 1024 * std::stoll(status.substr(status.find("VmRSS:") + 6));
}

// The most memory that the process has had.
inline int64_t PeakBytes(const Process& process) {
  const std::string status = ReadFile(fmt::format("/proc/{}/status", process.id()));
  return 1024 * std::stoll(status.substr(status.find("VmHWM:") + 6));
}

}  // namespace fovea
