#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

namespace fovea {

// Counts the bytes that all streams hold. Thread-safe.
class ByteBudget {
 public:
  enum class Use {
    kQueue,  // Queued messages, which get whatever is left.
    kState,  // What a stream keeps until it ends. A stream whose state does not fit is refused.
    // What a job needs until it is done. A job that does not fit waits.
    kSmallJob,
    kLargeJob,
    kOverdraft,
  };

  // A reservation, which counts until it is destroyed. It must not outlive its budget.
  class Lease {
   public:
    Lease() = default;
    Lease(ByteBudget& budget, int64_t bytes, Use use = Use::kQueue);
    Lease(Lease&& other) noexcept;
    Lease& operator=(Lease other) noexcept;
    ~Lease() { ShrinkTo(0); }

    int64_t bytes() const { return bytes_; }
    void ShrinkTo(int64_t bytes);

   private:
    ByteBudget* budget_ = nullptr;
    int64_t bytes_ = 0;
    Use use_ = Use::kQueue;
  };

  // The most that counts as a small job. It covers a 4K frame.
  static constexpr int64_t kSmallJobBytes = int64_t{72} << 20;

  explicit ByteBudget(int64_t limit) : limit_(limit) {}

  int64_t limit() const { return limit_; }
  int64_t used() const { return used_; }
  int64_t used(Use use) const { return by_use_.at(static_cast<size_t>(use)); }

  // Leaves out the jobs, since they end by themselves: one large still does not make the server refuse calls.
  int64_t held() const { return used(Use::kQueue) + used(Use::kState); }
  bool HasRoom() const { return held() < limit_; }

  // Nothing if the state does not fit beside the rest. An eighth of the limit stays free for messages.
  std::optional<Lease> TryLeaseForState(int64_t bytes);

  // Nothing if the job has to wait. Small jobs have a share of their own, so they never wait for large ones. With
  // `may_overdraw`, one job at a time gets what does not fit; that job must not depend on any that waits.
  std::optional<Lease> TryLeaseForJob(int64_t bytes, bool may_overdraw);

  // The most that was used since the last call.
  int64_t TakePeak() { return std::max(peak_.exchange(used_), used_.load()); }

 private:
  void Add(Use use, int64_t bytes);

  const int64_t limit_;
  std::atomic<int64_t> used_ = 0;
  std::atomic<int64_t> peak_ = 0;
  std::array<std::atomic<int64_t>, 5> by_use_{};
  std::mutex granting_;
};

}  // namespace fovea
