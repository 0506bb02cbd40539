// The server's log, on standard error.
#pragma once

#include <string>
#include <string_view>

namespace fovea {

enum class LogLevel { kDebug, kInfo, kWarning, kError };
enum class LogFormat { kJson, kText };

// While it lives, events, spdlog's messages and the errors of gRPC and Protobuf become one line each. A thread of its
// own writes them, and drops the oldest if it falls behind, so a reader that stalls never holds up a call. There is at
// most one.
class Log {
 public:
  Log(LogFormat format, LogLevel least);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();
};

// A message with named values. Without a Log it goes nowhere.
class LogEvent {
 public:
  LogEvent(LogLevel level, std::string_view message);

  // Any bytes: they stay one value on one line. Long ones are cut short, and empty ones left out.
  LogEvent& Text(std::string_view name, std::string_view value);
  LogEvent& Number(std::string_view name, double value);
  void Write() const;

 private:
  LogEvent& Add(std::string_view name, std::string_view literal);

  LogLevel level_;
  bool wanted_;  // Otherwise nothing is formatted.
  std::string body_;
};

}  // namespace fovea
