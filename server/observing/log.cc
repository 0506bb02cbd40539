#include "server/observing/log.h"

#include <array>
#include <atomic>

#include <absl/time/time.h>
#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "src/base/utf8.h"
#include "src/program/flag_names.h"

namespace fovea {
namespace {

constexpr std::array kSpdlogLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                      spdlog::level::err};
constexpr std::string_view kEventLogger = "events";  // Its messages are already a line's body.

std::atomic<LogFormat> log_format = LogFormat::kJson;
std::atomic<spdlog::level::level_enum> least_log_level = spdlog::level::off;

spdlog::level::level_enum SpdlogLevel(LogLevel level) { return kSpdlogLevels.at(static_cast<size_t>(level)); }

std::string JsonString(std::string_view text) {
  constexpr size_t kMaxBytes = 1000;
  std::string quoted = "\"";
  std::string_view rest = text;
  while (!rest.empty() && text.size() - rest.size() < kMaxBytes) {
    const char* const start = rest.data();
    const char32_t point = TakeUtf8Character(rest).value_or(0);
    if (point == '"' || point == '\\') quoted += '\\';
    const bool printable = point >= 0x20 && point != 0x7F;
    quoted +=
        printable ? std::string(start, rest.data()) : fmt::format("\\u{:04x}", static_cast<unsigned char>(*start));
  }
  return quoted + (rest.empty() ? "\"" : "...\"");
}

std::string LogBody(std::string_view message) {
  const std::string quoted = JsonString(WithFlagNames(message));
  return log_format == LogFormat::kJson ? "\"message\":" + quoted : quoted.substr(1, quoted.size() - 2);
}

class LineFormatter final : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& line) override {
    const std::string_view payload(entry.payload.data(), entry.payload.size());
    const bool is_event = std::string_view(entry.logger_name.data(), entry.logger_name.size()) == kEventLogger;
    const std::string body = is_event ? std::string(payload) : LogBody(payload);
    const std::string time =
        absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromChrono(entry.time), absl::UTCTimeZone());
    const auto level = spdlog::level::to_string_view(entry.level);
    if (log_format == LogFormat::kJson) {
      fmt::format_to(std::back_inserter(line), "{{\"time\":\"{}\",\"level\":\"{}\",{}}}\n", time, level, body);
    } else {
      fmt::format_to(std::back_inserter(line), "{} {}: {}\n", time, level, body);
    }
  }

  std::unique_ptr<formatter> clone() const override { return std::make_unique<LineFormatter>(); }
};

// Anything less than an error is a trace, which may show a call's headers and so its token.
void LogForGrpc(gpr_log_func_args* entry) {
  if (entry->severity != GPR_LOG_SEVERITY_ERROR) return;
  LogEvent(LogLevel::kWarning, "gRPC reports a problem").Text("error", entry->message).Write();
}

void LogForProtobuf(google::protobuf::LogLevel /*level*/, const char* /*file*/, int /*line*/, const std::string& text) {
  LogEvent(LogLevel::kWarning, "Protobuf reports a problem").Text("error", text).Write();
}

}  // namespace

Log::Log(LogFormat format, LogLevel least) {
  constexpr size_t kQueuedLines = 4096;
  log_format = format;
  spdlog::init_thread_pool(kQueuedLines, 1);
  spdlog::set_default_logger(spdlog::create_async_nb<spdlog::sinks::stderr_sink_mt>("messages"));
  spdlog::create_async_nb<spdlog::sinks::stderr_sink_mt>(std::string(kEventLogger));
  spdlog::set_formatter(std::make_unique<LineFormatter>());
  spdlog::set_level(SpdlogLevel(least));
  least_log_level = SpdlogLevel(least);
  gpr_set_log_function(LogForGrpc);
  google::protobuf::SetLogHandler(LogForProtobuf);
}

Log::~Log() {
  least_log_level = spdlog::level::off;
  gpr_set_log_function([](gpr_log_func_args*) {});
  google::protobuf::SetLogHandler(nullptr);
  spdlog::shutdown();
}

LogEvent::LogEvent(LogLevel level, std::string_view message)
    : level_(level), wanted_(SpdlogLevel(level) >= least_log_level), body_(wanted_ ? LogBody(message) : "") {}

LogEvent& LogEvent::Text(std::string_view name, std::string_view value) {
  return value.empty() || !wanted_ ? *this : Add(name, JsonString(value));
}

LogEvent& LogEvent::Number(std::string_view name, double value) {
  return wanted_ ? Add(name, fmt::format("{:.12g}", value)) : *this;
}

LogEvent& LogEvent::Add(std::string_view name, std::string_view literal) {
  body_ +=
      log_format == LogFormat::kJson ? fmt::format(",\"{}\":{}", name, literal) : fmt::format(" {}={}", name, literal);
  return *this;
}

void LogEvent::Write() const {
  if (!wanted_) return;
  if (const auto logger = spdlog::get(std::string(kEventLogger))) logger->log(SpdlogLevel(level_), "{}", body_);
}

}  // namespace fovea
