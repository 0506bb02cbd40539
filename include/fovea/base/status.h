// Errors are absl::Status values. Their messages name the cause and, where there is one, the remedy. They name
// options as the library spells them, never a program's flags.
#pragma once

#include <string_view>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/format.h>

#define FOVEA_RETURN_IF_ERROR(expression)                                                  \
  do {                                                                                     \
    if (absl::Status fovea_status = (expression); !fovea_status.ok()) return fovea_status; \
  } while (false)

#define FOVEA_ASSIGN_OR_RETURN(target, expression) \
  FOVEA_ASSIGN_OR_RETURN_VIA(FOVEA_JOIN(fovea_result_, __LINE__), target, expression)

#define FOVEA_ASSIGN_OR_RETURN_VIA(result, target, expression) \
  auto result = (expression);                                  \
  if (!result.ok()) return std::move(result).status();         \
  target = *std::move(result)
#define FOVEA_JOIN(a, b) FOVEA_JOIN_EXPANDED(a, b)
#define FOVEA_JOIN_EXPANDED(a, b) a##b

namespace fovea {

template <typename... Args>
absl::Status Error(absl::StatusCode code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, fmt::format(format, std::forward<Args>(args)...)};
}

// The input is wrong.
template <typename... Args>
absl::Status InvalidArgument(fmt::format_string<Args...> format, Args&&... args) {
  return Error(absl::StatusCode::kInvalidArgument, format, std::forward<Args>(args)...);
}

// The input is past a limit.
template <typename... Args>
absl::Status ResourceExhausted(fmt::format_string<Args...> format, Args&&... args) {
  return Error(absl::StatusCode::kResourceExhausted, format, std::forward<Args>(args)...);
}

template <typename... Args>
absl::Status NotFound(fmt::format_string<Args...> format, Args&&... args) {
  return Error(absl::StatusCode::kNotFound, format, std::forward<Args>(args)...);
}

// The message as the standard type, to which Abseil's own does not convert.
inline std::string_view Message(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

// The same error, as "context: message". OK stays OK.
inline absl::Status WithContext(const absl::Status& status, std::string_view context) {
  return status.ok() ? status : Error(status.code(), "{}: {}", context, Message(status));
}

}  // namespace fovea
