#pragma once

#include <string>

#include <gmock/gmock.h>

#include "fovea/base/status.h"

namespace fovea {

inline const absl::Status& StatusOf(const absl::Status& status) { return status; }
template <typename T>
const absl::Status& StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Matches a Status or StatusOr with this code whose message contains `text`.
MATCHER_P2(StatusIs, code, text, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).code() == code && Message(StatusOf(arg)).find(text) != std::string::npos;
}

}  // namespace fovea

#define EXPECT_OK(expression) EXPECT_EQ(absl::Status(::fovea::StatusOf(expression)), absl::OkStatus())
#define ASSERT_OK(expression) ASSERT_EQ(absl::Status(::fovea::StatusOf(expression)), absl::OkStatus())
#define ASSERT_OK_AND_ASSIGN(target, expression)           \
  auto FOVEA_JOIN(fovea_result_, __LINE__) = (expression); \
  ASSERT_OK(FOVEA_JOIN(fovea_result_, __LINE__));          \
  target = *std::move(FOVEA_JOIN(fovea_result_, __LINE__))
