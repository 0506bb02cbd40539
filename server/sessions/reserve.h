#pragma once

#include <string_view>

#include "fovea/base/limits.h"
#include "fovea/base/status.h"
#include "src/runtime/byte_budget.h"

namespace fovea {

// What a stream may take for a stored model that it has opened, other than remembered points.
inline constexpr int64_t kStoredModelBytes = kMebibyte;

// Counts the memory that `work` holds towards the budget, or refuses it for now. `remedy` is the caller's own way out,
// if it has one.
inline absl::StatusOr<ByteBudget::Lease> Reserve(ByteBudget& budget, int64_t bytes, std::string_view work,
                                                 std::string_view remedy = "") {
  if (std::optional<ByteBudget::Lease> lease = budget.TryLeaseForState(bytes)) return *std::move(lease);
  return ResourceExhausted(
      "{} takes {:.1f} MiB, more than the server has free; {}{}try again later or raise --max-total-bytes", work,
      static_cast<double>(bytes) / kMebibyte, remedy, remedy.empty() ? "" : ", ");
}

}  // namespace fovea
