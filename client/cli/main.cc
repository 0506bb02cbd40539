#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <absl/strings/numbers.h>
#include <grpc/grpc.h>
#include <grpc/support/log.h>
#include <spdlog/spdlog.h>

#include "client/cli/command.h"
#include "client/cli/input/inputs.h"
#include "client/cli/interrupts.h"
#include "fovea/base/status.h"
#include "fovea/client/retry.h"
#include "server/server.h"
#include "src/media/net/reconnect.h"
#include "src/program/process_tuning.h"
#include "src/program/system_authorities.h"
#include "src/runtime/worker_pool.h"

namespace fovea {
namespace {

// The flags that every command takes.
struct CommonFlags {
  std::string server;
  ClientAccess access;
  double retry_seconds = RetryPolicy().seconds();
  double reconnect_seconds = ReconnectOptions().retry_seconds;
  bool insecure_input = false;
  UrlKind url_kind = UrlKind::kAuto;
  CameraMode camera;
  bool ignore_sound = false;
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

void AddLiveInputFlags(CLI::App& app, CommonFlags& flags) {
  app.option_defaults()->group("Cameras and stream URLs (advanced)");
  app.add_option("--reconnect-seconds", flags.reconnect_seconds,
                 "How long to keep reconnecting to a camera or a live stream that drops")
      ->check(RealRange(0.0, 1e9));
  AddChoiceFlag<UrlKind>(app, "--url-is", &flags.url_kind, {{"file", UrlKind::kFile}, {"live", UrlKind::kLive}},
                         "Treat an input URL as a file, to read once, or as a live stream, to reopen whenever it ends");
  app.add_flag("--insecure-input", flags.insecure_input, "Do not verify the TLS certificate of an input URL");
  app.add_option("--camera-format", flags.camera.format, "The camera's pixel format or codec, such as mjpeg or yuyv422")
      ->type_name("NAME")
      ->default_str("its fastest");
  AddSizeFlag(
      app, "--camera-size", [&](cv::Size size) { flags.camera.size = size; }, "The camera's resolution")
      ->default_str("its current one");
  app.add_option("--camera-rate", flags.camera.rate, "The camera's frame rate")
      ->check(RealRange(0.01, 10000.0))
      ->default_str("its highest");
}

// A secret is never a flag's value, since every user of a machine can list its command lines.
void AddConnectionFlags(CLI::App& app, CommonFlags& flags) {
  app.option_defaults()->group("TLS, tokens and retries for --server (advanced)");
  ClientAccess& access = flags.access;
  app.add_flag("--tls", access.tls, "Use TLS, and trust the system's certificate authorities");
  app.add_option("--tls-ca", access.ca_file, "Use TLS, and trust the certificate authorities in this PEM file")
      ->type_name("FILE");
  app.add_option("--tls-name", access.server_name, "The name in the server's certificate, if it is not the host's")
      ->type_name("NAME");
  app.add_option("--client-cert", access.certificate_file, "The client's certificate chain, for mutual TLS")
      ->type_name("FILE");
  app.add_option("--client-key", access.key_file, "The private key of that certificate")->type_name("FILE");
  app.add_option("--token-file", access.token_file, "A file with the access token; or put the token in FOVEA_TOKEN")
      ->type_name("FILE");
  app.add_flag("--insecure", access.insecure, "Allow the token to go to another machine without TLS");
  app.add_option("--retry-seconds", flags.retry_seconds, "How long to keep retrying if the server goes away")
      ->check(RealRange(0.0, 86400.0));
}

// They may stand before a command or after it, so each command gets them too.
void AddCommonFlags(CLI::App& app, CommonFlags& flags) {
  app.option_defaults()->group("Options");
  app.add_option("--server", flags.server, "Let this fovea-server do the analysis, at HOST:PORT or unix:PATH")
      ->check(ServerAddressMistake)
      ->type_name("HOST:PORT");
  app.add_option("--state", flags.local.state, "The folder for stored models, unless there is a --server")
      ->type_name("DIR")
      ->default_str("~/.local/share/fovea");
  AddThreadsFlag(app, flags.local.workers, "The most threads to keep busy, decoding and encoding included");
  if (app.get_parent() == nullptr || app.get_option_no_throw("--smallest-face") != nullptr ||
      app.get_option_no_throw("--aspect") != nullptr) {
    app.add_flag("--ignore-sound", flags.ignore_sound,
                 "Tell who talks by the lips alone, and send no sound to a --server; outputs keep their sound");
  }
  AddLiveInputFlags(app, flags);
  AddConnectionFlags(app, flags);
  AddFrameLimitFlags(app, flags.local.limits.frame);
  if (app.get_parent() == nullptr || app.get_option_no_throw("--points") != nullptr ||
      app.get_option_no_throw("--remembered") != nullptr) {
    AddPointLimitFlag(app, flags.local.limits.points, kMaxRememberedPoints);
  }
  for (CLI::App* command : app.get_subcommands(nullptr)) AddCommonFlags(*command, flags);
}

Command AddTrainCommand(CLI::App& parent) {
  CLI::App* train = AddCommand(parent, "train", "Train a model on your own data, and store it",
                               "# Fit a gaze model to the videos and eye-tracking data in clips/\n"
                               "fovea train fusion clips/ --name lab\n"
                               "# Use it\n"
                               "fovea predict clip.mp4 --model lab");
  return OneOf(train, {AddTrainFusionCommand(*train), AddTrainFacesCommand(*train), AddTrainTrajectoryCommand(*train)});
}

Command AddSaccadeCommand(CLI::App& parent) {
  CLI::App* saccade = AddCommand(parent, "saccade",
                                 "Teach a simulated pan-tilt camera to point at targets\n"
                                 "A saccade is the one quick move that brings a target to the centre of the view",
                                 "# Learn the moves, and store them as 'head'\n"
                                 "fovea saccade simulate photo.jpg --runs 50 --name head > learning.csv\n"
                                 "# Let that camera follow the action in a video\n"
                                 "fovea saccade watch clip.mp4 --motor-map head > watched.csv");
  return OneOf(saccade, {AddSimulateCommand(*saccade), AddWatchCommand(*saccade)});
}

// In the order of the help.
std::vector<Command> AddAllCommands(CLI::App& app) {
  DescribeCommand(app, "Predict where people look in videos and photos, and crop and encode by it",
                  "# Draw a heat map of where people will look, in fovea-out/\n"
                  "fovea predict clip.mp4\n"
                  "# Make a portrait version that follows the action\n"
                  "fovea encode clip.mp4 --aspect 9:16 --out portrait.mp4");
  std::vector<Command> commands;
  const auto add_group = [&](const char* title, std::initializer_list<Command (*)(CLI::App&)> adders) {
    for (const auto add : adders) commands.emplace_back(add(app)).app->group(title);
  };
  add_group("Common commands",
            {AddPredictCommand, AddReframeCommand, AddEncodeCommand, AddCropCommand, AddFacesCommand});
  add_group("Evaluating and training models", {AddScoreCommand, AddTrainCommand, AddModelsCommand});
  add_group("Tracking and robotics", {AddAnticipateCommand, AddMemorizeCommand, AddLocateCommand, AddSaccadeCommand});
  add_group("Running a server", {AddLoadCommand});
  app.require_subcommand(1);
  return commands;
}

absl::StatusOr<bool> Run(const Command& command, const CommonFlags& flags, Console& console) {
  const bool remote = !flags.server.empty();
  if (remote || command.needs_server) grpc_init();  // Never shut down, so that exiting need not wait for its threads.
  std::unique_ptr<Server> server;
  if (!remote && command.needs_server) {
    ServerOptions options = flags.local;
    options.limits.idle_seconds = 1e9;  // Its only client may wait indefinitely for a camera or a pipe.
    FOVEA_ASSIGN_OR_RETURN(server, Server::Start(options));
  }
  FOVEA_ASSIGN_OR_RETURN(const Connection connection,
                         remote ? Connection::To(flags.server, flags.access)
                                : Connection::Over(server ? server->LocalChannel() : nullptr));
  if (remote) connection.patience().set_seconds(flags.retry_seconds);
  connection.patience().set_listener([&](const std::string& line) { console.Say(line); });
  const InterruptWatcher watcher([&] { connection.CancelCalls(); });
  return command.run({.connection = connection,
                      .remote = remote,
                      .state = flags.local.state,
                      .threads = flags.local.workers,
                      .limits = flags.local.limits.frame,
                      .console = console,
                      .interrupted = watcher.interrupted(),
                      .reconnect_seconds = flags.reconnect_seconds,
                      .check_certificates = !flags.insecure_input,
                      .url_kind = flags.url_kind,
                      .camera = flags.camera,
                      .ignore_sound = flags.ignore_sound});
}

// Goes by the inputs' names, since the heap must be tuned before anything is read. A few stills share the cores.
void TuneForInputs(const CLI::App& command, ServerOptions& local) {
  const CLI::Option* option = command.get_option_no_throw("INPUT");
  if (option == nullptr || !option->get_required()) return TuneHeapForFrames();
  const std::vector<std::string>& inputs = option->results();
  const auto count = [&](auto is) { return static_cast<size_t>(std::ranges::count_if(inputs, is)); };
  std::error_code ignored;
  const size_t folders = count([&](const std::string& input) { return std::filesystem::is_directory(input, ignored); });
  const size_t stills = count([](const std::string& input) { return Source{input}.LooksLikeStill(); });
  stills + folders == inputs.size() ? TuneHeapForStills(local.workers) : TuneHeapForFrames();
  if (stills == inputs.size()) local.threads_per_frame = std::max(1, local.workers / static_cast<int>(stills));
}

int Main(int argc, char** argv) {
  CLI::App app("", "fovea");
  const std::vector<Command> commands = AddAllCommands(app);
  CommonFlags flags;
  if (const char* token = std::getenv("FOVEA_TOKEN")) flags.access.token = token;
  AddCommonFlags(app, flags);
  if (const std::optional<int> exit_code = ParseFlags(app, argc, argv)) return *exit_code;

  const Command& command = ParsedCommand(commands);
  TuneForInputs(*command.app, flags.local);
  BlockInterrupts();
  std::signal(SIGPIPE, SIG_IGN);
  TuneLibraries();
  gpr_set_log_function([](gpr_log_func_args*) {});  // What matters comes back as a status.
  spdlog::set_level(spdlog::level::off);
  Console console(SecretFilter({argv, argv + argc}));
  const absl::StatusOr<bool> done = Run(command, flags, console);
  if (!done.ok()) console.Complain(done.status());
  return done.value_or(false) && console.CheckResultsAreRead().ok() ? 0 : kFailureExit;
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  fovea::FindSystemAuthorities();
  const int exit_code = fovea::Main(argc, argv);
#ifndef __SANITIZE_ADDRESS__  // LeakSanitizer needs a normal exit.
  // Every file is closed by now, and destroying the neural networks would only take time.
  std::fflush(nullptr);
  std::quick_exit(exit_code);
#endif
  return exit_code;
}
