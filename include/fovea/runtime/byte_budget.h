#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace fovea {

// Counts the bytes that all streams hold. Thread-safe.
class ByteBudget {
 public:
  // Bytes that count until the lease goes. It must not outlive its budget.
  class Lease {
   public:
    Lease() = default;
    Lease(ByteBudget& budget, int64_t bytes) : budget_(&budget), bytes_(bytes) { budget.used_ += bytes; }
    Lease(Lease&& other) noexcept
        : budget_(std::exchange(other.budget_, nullptr)), bytes_(std::exchange(other.bytes_, 0)) {}
    Lease& operator=(Lease other) noexcept {
      std::swap(budget_, other.budget_);
      std::swap(bytes_, other.bytes_);
      return *this;
    }
    ~Lease() {
      if (budget_ != nullptr) budget_->used_ -= bytes_;
    }

    int64_t bytes() const { return bytes_; }

   private:
    ByteBudget* budget_ = nullptr;
    int64_t bytes_ = 0;
  };

  explicit ByteBudget(int64_t limit) : limit_(limit) {}

  int64_t limit() const { return limit_; }
  int64_t used() const { return used_; }
  bool HasRoom() const { return used_ < limit_; }

 private:
  const int64_t limit_;
  std::atomic<int64_t> used_ = 0;
};

}  // namespace fovea
