#include "tests/support/postgres_server.h"

#include <unistd.h>

#include <csignal>
#include <sstream>

#include "tests/support/eventually.h"
#include "tests/support/loopback_socket.h"

namespace fovea {
namespace {

std::string PostgresProgram(const std::string& name) {
  std::filesystem::path newest;
  for (const auto& version : std::filesystem::directory_iterator("/usr/lib/postgresql")) {
    if (std::filesystem::exists(version.path() / "bin/initdb")) newest = std::max(newest, version.path());
  }
  return newest / "bin" / name;
}

// PostgreSQL refuses to run as root. It also ends with a test that crashes.
std::vector<std::string> Unprivileged(std::vector<std::string> command) {
  if (geteuid() == 0) command.insert(command.begin(), {"--reuid=postgres", "--regid=postgres", "--clear-groups"});
  command.insert(command.begin(), {"env", "-C", "/", "setpriv", "--pdeathsig=QUIT"});
  return command;
}

std::string MustRun(const std::vector<std::string>& command) {
  Outcome outcome = RunProgram(command);
  if (outcome.exit_code != 0) throw std::runtime_error("PostgreSQL: " + outcome.err);
  return std::move(outcome.out);
}

}  // namespace

PostgresServer::PostgresServer() {
  WriteFile(password_file(), std::string(kPassword) + "\n");
  if (geteuid() == 0) MustRun({"chown", "-R", "postgres", folder_.path()});
  MustRun(Unprivileged({PostgresProgram("initdb"), "--no-sync", "--username=fovea", "--pwfile", password_file(),
                        "--auth-host=scram-sha-256", "--auth-local=trust", "--encoding=UTF8", "--locale=C",
                        "--wal-segsize=1", folder_ / "data"}));
  const std::string address = LoopbackSocket(SOCK_STREAM).address();
  port_ = address.substr(address.find(':') + 1);
  Start();
}

PostgresServer::~PostgresServer() { Crash(); }

std::string PostgresServer::url(const std::string& database) const {
  return fmt::format("postgresql://fovea@127.0.0.1:{}/{}", port_, database);
}

std::string PostgresServer::Sql(const std::string& statement) const {
  return MustRun({PostgresProgram("psql"), "-XAtq", "-h", folder_.path(), "-p", port_, "-U", "fovea", "-d", "postgres",
                  "-c", statement});
}

std::string PostgresServer::UseTls(const std::string& name) {
  const std::string certificate = folder_ / "data/server.crt", key = folder_ / "data/server.key";
  MustRun(Unprivileged({"openssl", "req", "-x509", "-noenc", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                        "-subj", "/CN=database", "-addext", "subjectAltName=IP:127.0.0.1,DNS:" + name, "-keyout", key,
                        "-out", certificate}));
  Sql("ALTER SYSTEM SET ssl = on");
  Crash();
  Start();
  return certificate;
}

void PostgresServer::Start() {
  // What a test's crashes leave in the kernel's cache is not lost, so there is no need to wait for the disk.
  process_.emplace(Unprivileged({PostgresProgram("postgres"), "-D", folder_ / "data", "-h", "127.0.0.1", "-p", port_,
                                 "-k", folder_.path(), "-c", "fsync=off", "-c", "shared_buffers=16MB"}));
  const auto logged = [this](const char* text) { return process_->ErrSoFar().find(text) != std::string::npos; };
  Eventually([&] { return logged("ready to accept") || logged("is shut down"); });
  if (!logged("ready to accept")) throw std::runtime_error("PostgreSQL: " + process_->ErrSoFar());
}

void PostgresServer::Crash() {
  if (!process_) return;
  Thaw();
  process_->Signal(SIGQUIT);
  process_->Wait();
  process_.reset();
}

void PostgresServer::Freeze() {
  process_->Signal(SIGSTOP);
  frozen_ = {process_->id()};
  std::istringstream children(MustRun({"pgrep", "-P", std::to_string(process_->id())}));
  for (pid_t child = 0; children >> child;) kill(frozen_.emplace_back(child), SIGSTOP);
}

void PostgresServer::Thaw() {
  for (const pid_t id : std::exchange(frozen_, {})) kill(id, SIGCONT);
}

}  // namespace fovea
