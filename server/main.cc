#include <unistd.h>

#include <csignal>
#include <thread>

#include <spdlog/spdlog.h>

#include "fovea/base/status.h"
#include "server/metrics_endpoint.h"
#include "server/observing/log.h"
#include "server/server.h"
#include "src/base/sleep.h"
#include "src/program/flags.h"
#include "src/program/process_tuning.h"
#include "src/program/system_authorities.h"
#include "src/runtime/worker_pool.h"

namespace fovea {
namespace {

struct Settings {
  ServerOptions server{.listen = "127.0.0.1:50051", .workers = AvailableCores()};
  std::string metrics_listen;
  bool probe = false;
  double grace_seconds = 5;
  LogFormat log_format = isatty(STDERR_FILENO) == 1 ? LogFormat::kText : LogFormat::kJson;
  LogLevel log_level = LogLevel::kInfo;
};

void AddAccessFlags(CLI::App& app, ServerOptions& server) {
  app.option_defaults()->group("TLS and tokens (advanced)");
  const auto add_file = [&](const char* name, std::string& path, const char* description) {
    app.add_option(name, path, description)->type_name("FILE");
  };
  add_file("--tls-cert", server.access.certificate, "Use TLS, with the certificate chain in this PEM file");
  add_file("--tls-key", server.access.key, "The private key of that certificate");
  add_file("--tls-client-ca", server.access.client_ca,
           "Require client certificates from an authority in this PEM file");
  add_file(
      "--tokens", server.access.tokens,
      "Require a token from this file. Its lines are NAME ROLE TOKEN, where ROLE is 'use', or 'change' for callers "
      "who may also store and delete models");
  app.add_flag("--insecure", server.insecure, "Allow serving other machines without TLS, or without authentication");
}

void AddDatabaseFlags(CLI::App& app, PostgresOptions& database) {
  app.option_defaults()->group("PostgreSQL (advanced)");
  app.add_option("--database", database.url,
                 "Store models in this database instead of --state, to share them among replicas")
      ->type_name("URL");
  app.add_option("--database-password-file", database.password_file, "A file with the database's password")
      ->type_name("FILE");
  app.add_option("--database-timeout-seconds", database.timeout_seconds, "How long one SQL statement may take")
      ->check(RealRange(0.1, 3600.0));
}

void AddLimitFlags(CLI::App& app, ServerLimits& limits) {
  app.option_defaults()->group(kLimitsGroup);
  AddFrameLimitFlags(app, limits.frame);
  const auto add_bytes = [&](const char* name, int64_t& bytes, const char* description, int64_t most) {
    app.add_option(name, bytes, description)
        ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
        ->check(CLI::Range(int64_t{1024}, most).description(""))
        ->type_name("SIZE")
        ->default_str(fmt::format("{}MiB", bytes / kMebibyte));
  };
  constexpr int64_t kTebibyte = kMebibyte * kMebibyte;
  add_bytes("--max-message-bytes", limits.message_bytes, "The largest request", 2047 * kMebibyte);
  add_bytes("--max-stream-bytes", limits.stream_bytes, "The memory for one stream's queued requests and answers",
            kTebibyte);
  add_bytes("--max-total-bytes", limits.total_bytes, "The memory for all streams and network buffers together",
            kTebibyte);
  add_bytes("--max-still-bytes", limits.still_bytes, "The memory for decoding one photo", kTebibyte);
  add_bytes("--frame-cache-bytes", limits.frame_cache_bytes, "The memory for frames that clients upload to reuse",
            kTebibyte);
  add_bytes("--max-model-bytes", limits.model_bytes, "The largest model to store", 2047 * kMebibyte);
  app.add_option("--frame-cache-seconds", limits.frame_cache_seconds, "How long to keep an uploaded frame")
      ->check(RealRange(0.001, 1e9));
  app.add_option("--max-streams", limits.streams, "The most calls and streams open at once")
      ->check(CLI::Range(1, 1 << 20));
  app.add_option("--max-caller-streams", limits.caller_streams, "The same for each caller; 0 for no such limit")
      ->check(CLI::Range(0, 1 << 20));
  app.add_option("--max-message-fields", limits.message_fields,
                 "The most Protobuf fields in a request, nested ones included")
      ->check(CLI::Range(16, 1 << 30));
  app.add_option("--idle-seconds", limits.idle_seconds,
                 "End a call whose client has neither sent nor read for this long")
      ->check(RealRange(0.1, 1e9));
  app.add_option("--ping-seconds", limits.ping_seconds, "The interval and the timeout of keepalive pings")
      ->check(RealRange(0.1, 86400.0));
  AddPointLimitFlag(app, limits.points, kMaxRememberedPoints);
}

void AddFlags(CLI::App& app, Settings& settings) {
  DescribeCommand(app, "Serve fovea's gaze prediction and other analyses over gRPC",
                  "# Serve this machine, with Prometheus metrics\n"
                  "fovea-server --listen 127.0.0.1:50051 --metrics-listen 127.0.0.1:9464 &\n"
                  "# Let it analyse a video\n"
                  "fovea predict clip.mp4 --server 127.0.0.1:50051");
  app.add_option("--listen", settings.server.listen,
                 "Where to serve gRPC, at HOST:PORT or unix:PATH. Serving other machines needs the TLS and token flags")
      ->type_name("HOST:PORT");
  app.add_option("--metrics-listen", settings.metrics_listen, "Where to serve /metrics, /ready and /live over HTTP")
      ->type_name("HOST:PORT");
  app.add_option("--state", settings.server.state, "The folder for stored models")
      ->type_name("DIR")
      ->default_str("~/.local/share/fovea");
  AddThreadsFlag(app, settings.server.workers, "How many threads decode and analyse frames");
  app.add_flag("--probe", settings.probe,
               "Run a health check instead of serving: exit with 0 if the server at --metrics-listen is ready");
  app.add_option("--grace-seconds", settings.grace_seconds, "How long open streams may go on after SIGTERM")
      ->check(RealRange(0.0, 86400.0));
  AddChoiceFlag<LogFormat>(app, "--log-format", &settings.log_format,
                           {{"json", LogFormat::kJson}, {"text", LogFormat::kText}},
                           "The format of the log on standard error")
      ->default_str("text on a terminal, else json");
  using enum LogLevel;
  AddChoiceFlag<LogLevel>(app, "--log-level", &settings.log_level,
                          {{"debug", kDebug}, {"info", kInfo}, {"warning", kWarning}, {"error", kError}},
                          "The lowest severity to log");
  AddAccessFlags(app, settings.server);
  AddDatabaseFlags(app, settings.server.database);
  AddLimitFlags(app, settings.server.limits);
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
// process past its grace period. Nothing is lost: its calls have ended, and the store is crash-safe.
std::jthread ExitSoonAnyway() {
  return std::jthread([](const std::stop_token& ended_by_itself) {
    SleepUnlessStopped(std::chrono::seconds(1), ended_by_itself);
    if (!ended_by_itself.stop_requested()) std::_Exit(0);
  });
}

absl::Status Serve(const Settings& settings, const sigset_t& stop_signals, std::jthread& last_resort) {
  if (settings.probe) return MetricsEndpoint::Probe(settings.metrics_listen);
  AllowManyOpenFiles();
  TuneHeapForFrames();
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
  fovea::FindSystemAuthorities();
  CLI::App app("", "fovea-server");
  fovea::Settings settings;
  fovea::AddFlags(app, settings);
  if (const std::optional<int> exit_code = fovea::ParseFlags(app, argc, argv)) return *exit_code;
  const sigset_t stop_signals = fovea::BlockStopSignals();
  std::jthread last_resort;  // Outlives the log, whose reader may have stalled.
  const fovea::Log log(settings.log_format, settings.log_level);
  const absl::Status status = fovea::Serve(settings, stop_signals, last_resort);
  if (status.ok()) return 0;
  spdlog::error("{}", fovea::Message(status));
  return absl::IsInvalidArgument(status) ? fovea::kUsageExit : fovea::kFailureExit;
}
