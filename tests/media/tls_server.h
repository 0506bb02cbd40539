#pragma once

#include <csignal>

#include <openssl/ssl.h>

#include "tests/support/loopback_socket.h"
#include "tests/support/process.h"

namespace fovea {

// A certificate for 127.0.0.1 that has signed itself.
class OwnCertificate {
 public:
  explicit OwnCertificate(const std::string& name) {
    RunProgram({"openssl", "req", "-x509", "-noenc", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-subj",
                "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key(), "-out", file()});
  }

  std::string file() const { return folder_ / "certificate"; }
  std::string key() const { return folder_ / "key"; }

 private:
  ScratchFolder folder_;
};

// Sends `reply` to one caller over TLS, whatever that asks, and returns all that the caller said.
inline std::string ServeTls(const LoopbackSocket& socket, const OwnCertificate& certificate, const std::string& reply) {
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);  // It runs on a thread of its own.
  const int caller = socket.Accept();
  if (caller < 0) return "nobody called";
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX_use_certificate_file(context.get(), certificate.file().c_str(), SSL_FILETYPE_PEM);
  SSL_CTX_use_PrivateKey_file(context.get(), certificate.key().c_str(), SSL_FILETYPE_PEM);
  const std::unique_ptr<SSL, void (*)(SSL*)> tls(SSL_new(context.get()), SSL_free);
  SSL_set_fd(tls.get(), caller);
  std::string heard;
  std::array<char, 4096> piece{};
  for (int size = 0; SSL_accept(tls.get()) > 0 && (size = SSL_read(tls.get(), piece.data(), piece.size())) > 0;) {
    if (heard.empty()) {
      SSL_write(tls.get(), reply.data(), static_cast<int>(reply.size()));
      shutdown(caller, SHUT_WR);
    }
    heard.append(piece.data(), size);
  }
  close(caller);
  return heard;
}

}  // namespace fovea
