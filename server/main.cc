#include <unistd.h>

#include <csignal>
#include <thread>

#include <spdlog/spdlog.h>

#include "fovea/base/status.h"
#include "server/database_flags.h"
#include "server/flags.h"
#include "server/metrics_endpoint.h"
#include "server/observing/log.h"
#include "server/server.h"
#include "src/base/open_files.h"
#include "src/base/sleep.h"
#include "src/program/process_tuning.h"
#include "src/runtime/worker_pool.h"

namespace fovea {
namespace {

struct Settings {
  ServerOptions server{.listen = "127.0.0.1:50051", .workers = AvailableCores()};
  std::string metrics_listen;
  bool probe = false;
  double grace_seconds = 5;
  std::string log_format = isatty(STDERR_FILENO) == 1 ? "text" : "json";
  std::string log_level = "info";
};

const std::map<std::string, LogLevel> kLogLevels = {{"debug", LogLevel::kDebug},
                                                    {"info", LogLevel::kInfo},
                                                    {"warning", LogLevel::kWarning},
                                                    {"error", LogLevel::kError}};

void AddAccessFlags(CLI::App& app, ServerOptions& server) {
  const auto add_file = [&](const char* name, std::string& path, const char* description) {
    app.add_option(name, path, description)->type_name("FILE")->group("Access");
  };
  add_file("--tls-cert", server.access.certificate, "The server's certificate chain, in PEM; it turns TLS on");
  add_file("--tls-key", server.access.key, "Its private key");
  add_file("--tls-client-ca", server.access.client_ca, "Callers need a certificate from one of these authorities");
  add_file("--tokens", server.access.tokens, "Callers need a token from these lines of NAME use|change TOKEN");
  app.add_flag("--insecure", server.insecure,
               "Serve other machines without TLS, or trust every caller without asking who it is")
      ->group("Access");
}

void AddFlags(CLI::App& app, Settings& settings) {
  app.option_defaults()->always_capture_default();
  app.add_option("--listen", settings.server.listen, "Where to serve gRPC: HOST:PORT or unix:PATH");
  app.add_option("--metrics-listen", settings.metrics_listen, "Where to serve /metrics: HOST:PORT");
  app.add_option("--state", settings.server.state, "The folder for what is learned; else ~/.local/share/fovea");
  app.add_flag("--probe", settings.probe, "Do not serve: exit with 0 if the server at --metrics-listen is ready");
  AddDatabaseFlags(app, settings.server.database);
  AddThreadsFlag(app, settings.server.workers, "Workers that decode and analyse frames");
  app.add_option("--grace-seconds", settings.grace_seconds, "How long open streams may go on after SIGTERM")
      ->check(RealRange(0.0, 86400.0));
  app.add_option("--log-format", settings.log_format, "How the log is written")->check(CLI::IsMember({"json", "text"}));
  app.add_option("--log-level", settings.log_level, "The least that is logged")->check(CLI::IsMember(kLogLevels));
  AddAccessFlags(app, settings.server);

  ServerLimits& limits = settings.server.limits;
  AddFrameLimitFlags(app, limits.frame);
  app.option_defaults()->group("Limits");
  const auto add_bytes = [&](const char* name, int64_t& bytes, const char* description, int64_t most) {
    app.add_option(name, bytes, description)
        ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
        ->check(CLI::Range(int64_t{1024}, most).description(""))
        ->type_name("SIZE")
        ->default_str(fmt::format("{}MiB", bytes / kMebibyte));
  };
  constexpr int64_t kTebibyte = kMebibyte * kMebibyte;
  add_bytes("--max-message-bytes", limits.message_bytes, "The largest request", 2047 * kMebibyte);
  add_bytes("--max-stream-bytes", limits.stream_bytes, "Bytes queued for one stream", kTebibyte);
  add_bytes("--max-total-bytes", limits.total_bytes,
            "Bytes in all streams' queues, state and work, and in network buffers", kTebibyte);
  add_bytes("--max-still-bytes", limits.still_bytes, "The memory that decoding one still may take", kTebibyte);
  add_bytes("--frame-cache-bytes", limits.frame_cache_bytes, "Bytes of uploaded frames", kTebibyte);
  add_bytes("--max-model-bytes", limits.model_bytes, "The largest model to store", 2047 * kMebibyte);
  app.add_option("--frame-cache-seconds", limits.frame_cache_seconds, "How long an upload is kept")
      ->check(RealRange(0.001, 1e9));
  app.add_option("--max-streams", limits.streams, "Open calls and streams")->check(CLI::Range(1, 1 << 20));
  app.add_option("--max-caller-streams", limits.caller_streams, "Those of one caller; 0 for no limit of its own")
      ->check(CLI::Range(0, 1 << 20));
  app.add_option("--max-message-fields", limits.message_fields, "Fields in one request, at every depth")
      ->check(CLI::Range(16, 1 << 30));
  app.add_option("--idle-seconds", limits.idle_seconds, "How long a client may neither send nor read")
      ->check(RealRange(0.1, 1e9));
  app.add_option("--ping-seconds", limits.ping_seconds, "The time between pings, and how long one may go unanswered")
      ->check(RealRange(0.1, 86400.0));
  AddPointLimitFlag(app, limits);
}

// Before any thread starts, so that all inherit the mask and only sigwait() sees these signals.
sigset_t BlockStopSignals() {
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGHUP, SIG_IGN);  // Operators send it to reload, which happens by itself.
  return stop_signals;
}

// Work that cannot be interrupted, such as a huge still's decoding or a wait for a hung database, must not keep the
// process past its grace. Nothing is lost by that: its calls have ended, and the store survives a kill at any moment.
std::jthread ExitSoonAnyway() {
  return std::jthread([](const std::stop_token& ended_by_itself) {
    SleepUnlessStopped(std::chrono::seconds(1), ended_by_itself);
    if (!ended_by_itself.stop_requested()) std::_Exit(0);
  });
}

absl::Status Serve(const Settings& settings, const sigset_t& stop_signals, std::jthread& last_resort) {
  if (settings.probe) return MetricsEndpoint::Probe(settings.metrics_listen);
  AllowManyOpenFiles();
  TuneProcessForFrames();
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<Server> server, Server::Start(settings.server));
  std::unique_ptr<MetricsEndpoint> metrics;
  if (!settings.metrics_listen.empty()) {
    FOVEA_ASSIGN_OR_RETURN(metrics, MetricsEndpoint::Start(settings.metrics_listen, *server));
    spdlog::info("metrics on {} for Prometheus", metrics->url());
  }
  spdlog::info("listening on {} with {} workers", server->address(), settings.server.workers);

  int signal = 0;
  sigwait(&stop_signals, &signal);
  spdlog::info("stopping; open streams have {} s", settings.grace_seconds);
  server->Stop(std::chrono::duration<double>(settings.grace_seconds));
  spdlog::info("stopped");
  last_resort = ExitSoonAnyway();
  return absl::OkStatus();
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  CLI::App app("Serves fovea's gRPC API.", "fovea-server");
  fovea::Settings settings;
  fovea::AddFlags(app, settings);
  if (const std::optional<int> exit_code = fovea::ParseFlags(app, argc, argv)) return *exit_code;
  const sigset_t stop_signals = fovea::BlockStopSignals();
  std::jthread last_resort;  // Outlives the log, whose reader may have stalled.
  const fovea::Log log(settings.log_format == "json" ? fovea::LogFormat::kJson : fovea::LogFormat::kText,
                       fovea::kLogLevels.at(settings.log_level));
  const absl::Status status = fovea::Serve(settings, stop_signals, last_resort);
  if (status.ok()) return 0;
  spdlog::error("{}", fovea::Message(status));
  return absl::IsInvalidArgument(status) ? fovea::kUsageExit : fovea::kFailureExit;
}
