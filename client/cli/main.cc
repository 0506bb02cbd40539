#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <absl/strings/numbers.h>
#include <absl/synchronization/mutex.h>
#include <grpc/grpc.h>
#include <grpc/support/log.h>
#include <opencv2/core/utility.hpp>
#include <spdlog/spdlog.h>

#include "client/cli/command.h"
#include "client/cli/faces/face_commands.h"
#include "client/cli/flags/access_flags.h"
#include "client/cli/flags/input_flags.h"
#include "client/cli/heap.h"
#include "client/cli/interrupts.h"
#include "fovea/base/status.h"
#include "fovea/client/retry.h"
#include "server/server.h"
#include "src/program/process_tuning.h"
#include "src/runtime/worker_pool.h"

namespace fovea {
namespace {

struct CommonFlags {
  std::string server;
  ClientAccess access;
  double retry_seconds = RetryPolicy().seconds();
  InputFlags input;
  ServerOptions local{.workers = AvailableCores()};
};

// gRPC would add port 443, wrap a port that is too large, and look a URL up as a host's name.
std::string ServerAddressMistake(const std::string& address) {
  if (address.empty() || address.starts_with("unix:")) return "";
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  const bool has_port = colon != std::string::npos && colon > 0 && absl::SimpleAtoi(address.substr(colon + 1), &port);
  const bool is_url = address.find("://") != std::string::npos && !address.starts_with("dns:");
  if (has_port && port > 0 && port <= 65535 && !is_url) return "";
  return "it must be HOST:PORT, such as localhost:50051, or unix:PATH";
}

void AddCommonFlags(CLI::App& app, CommonFlags& flags) {
  app.add_option("--server", flags.server, "Use this fovea-server, not one inside this process")
      ->check(ServerAddressMistake)
      ->type_name("HOST:PORT");
  app.add_option("--retry-seconds", flags.retry_seconds, "How long to wait for a --server that has gone away")
      ->check(RealRange(0.0, 86400.0));
  AddInputFlags(app, flags.input);
  app.add_option("--state", flags.local.state, "The folder for what is learned, without --server")->type_name("DIR");
  AddThreadsFlag(app, flags.local.workers, "The most threads to keep busy, decoding included");
  AddClientAccessFlags(app, flags.access);
  AddFrameLimitFlags(app, flags.local.limits.frame);
  if (app.get_parent() == nullptr || app.get_option_no_throw("--points") != nullptr ||
      app.get_option_no_throw("--remembered") != nullptr) {
    AddPointLimitFlag(app, flags.local.limits);
  }
  for (CLI::App* command : app.get_subcommands(nullptr)) AddCommonFlags(*command, flags);
}

absl::StatusOr<bool> Run(const Command& command, const CommonFlags& flags, Console& console) {
  std::unique_ptr<Server> server;
  if (flags.server.empty()) {
    ServerOptions options = flags.local;
    options.limits.idle_seconds = 1e9;  // Its only client may wait for a camera or a pipe for as long as it likes.
    FOVEA_ASSIGN_OR_RETURN(server, Server::Start(options));
  }
  FOVEA_ASSIGN_OR_RETURN(const Connection connection, server ? Connection::Over(server->LocalChannel())
                                                             : Connection::To(flags.server, flags.access));
  if (!server) connection.patience().set_seconds(flags.retry_seconds);
  connection.patience().set_listener([&](const std::string& line) { console.Say(line); });
  const InterruptWatcher watcher([&] { connection.CancelCalls(); });
  return command.run({.connection = connection,
                      .remote = !server,
                      .threads = flags.local.workers,
                      .limits = flags.local.limits.frame,
                      .console = console,
                      .interrupted = watcher.interrupted(),
                      .reconnect_seconds = flags.input.reconnect_seconds,
                      .check_certificates = !flags.input.insecure,
                      .url_kind = flags.input.url_kind,
                      .camera = flags.input.camera});
}

int Main(int argc, char** argv) {
  CLI::App app("Predicts where people look in video.", "fovea");
  app.require_subcommand(1);
  CommonFlags flags;
  const std::vector<Command> commands = {AddPredictCommand(app),  AddScoreCommand(app),      AddTrainCommand(app),
                                         AddMemorizeCommand(app), AddLocateCommand(app),     AddSaccadeCommand(app),
                                         AddFacesCommand(app),    AddAnticipateCommand(app), AddModelsCommand(app),
                                         AddCropCommand(app),     AddEncodeCommand(app),     AddLoadCommand(app)};
  AddCommonFlags(app, flags);
  if (const std::optional<int> exit_code = ParseFlags(app, argc, argv)) return *exit_code;

  const auto chosen = std::ranges::find_if(commands, [](const Command& command) { return command.app->parsed(); });
  if (!chosen->lock_step) TuneProcessForFrames();  // On a busy machine, each turn would wait for a time slice.
  BlockInterrupts();
  std::signal(SIGPIPE, SIG_IGN);
  cv::setNumThreads(0);
  gpr_set_log_function([](gpr_log_func_args*) {});  // What matters comes back as a status.
  TuneHeap(flags.local.workers);
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // As a server does, which says why.
  grpc_init();  // Never undone, so that the end need not wait for its threads.
  spdlog::set_level(spdlog::level::off);
  Console console(SecretFilter({argv, argv + argc}));
  const absl::StatusOr<bool> done = Run(*chosen, flags, console);
  if (!done.ok()) console.Complain(done.status());
  return done.value_or(false) && console.CheckResultsAreRead().ok() ? 0 : kFailureExit;
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  const int exit_code = fovea::Main(argc, argv);
#ifndef __SANITIZE_ADDRESS__  // It looks for leaks at the end.
  // Every file is closed by now, and taking the networks apart would only take time.
  std::fflush(nullptr);
  std::quick_exit(exit_code);
#endif
  return exit_code;
}
