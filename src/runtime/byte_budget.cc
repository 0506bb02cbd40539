#include "src/runtime/byte_budget.h"

#include <utility>

namespace fovea {

ByteBudget::Lease::Lease(ByteBudget& budget, int64_t bytes, Use use) : budget_(&budget), bytes_(bytes), use_(use) {
  budget.Add(use, bytes);
}

ByteBudget::Lease::Lease(Lease&& other) noexcept
    : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)), use_(other.use_) {}

ByteBudget::Lease& ByteBudget::Lease::operator=(Lease other) noexcept {
  std::swap(budget_, other.budget_);
  std::swap(bytes_, other.bytes_);
  std::swap(use_, other.use_);
  return *this;
}

void ByteBudget::Lease::ShrinkTo(int64_t bytes) {
  if (bytes < bytes_) budget_->Add(use_, bytes - std::exchange(bytes_, bytes));
}

std::optional<ByteBudget::Lease> ByteBudget::TryLeaseForState(int64_t bytes) {
  const std::lock_guard lock(granting_);
  if (used(Use::kState) + bytes > limit_ - limit_ / 8) return std::nullopt;
  return Lease(*this, bytes, Use::kState);
}

std::optional<ByteBudget::Lease> ByteBudget::TryLeaseForJob(int64_t bytes, bool may_overdraw) {
  const std::lock_guard lock(granting_);
  const int64_t small_share = limit_ / 4;
  if (bytes <= kSmallJobBytes && used(Use::kSmallJob) + bytes <= small_share)
    return Lease(*this, bytes, Use::kSmallJob);
  if (used_ + bytes <= limit_ - small_share) return Lease(*this, bytes, Use::kLargeJob);
  if (may_overdraw && used(Use::kOverdraft) == 0) return Lease(*this, bytes, Use::kOverdraft);
  return std::nullopt;
}

void ByteBudget::Add(Use use, int64_t bytes) {
  by_use_.at(static_cast<size_t>(use)) += bytes;
  const int64_t used = used_ += bytes;
  for (int64_t peak = peak_; used > peak && !peak_.compare_exchange_weak(peak, used);) {
  }
}

}  // namespace fovea
