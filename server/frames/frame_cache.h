#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include <absl/status/statusor.h>

#include "fovea/v1/frame.pb.h"
#include "server/access/caller.h"

namespace fovea {

// Uploaded frames, bounded in bytes and in time. Only the caller that added a frame finds it, and only by its id of 128
// random bits. When room is short, the caller that holds the most loses its oldest. Thread-safe.
class FrameCache {
 public:
  FrameCache(int64_t max_bytes, std::chrono::duration<double> lifetime) : max_bytes_(max_bytes), lifetime_(lifetime) {}

  // ResourceExhausted for a frame larger than the whole cache.
  absl::StatusOr<std::string> Add(const Caller& caller, std::shared_ptr<const v1::Frame> frame);

  // NotFound for another caller's frame, as for one that never was.
  absl::StatusOr<std::shared_ptr<const v1::Frame>> Find(const Caller& caller, const std::string& id);

  void DropExpired();
  int64_t bytes() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    std::string id;
    int64_t bytes;
    Clock::time_point added;
  };
  struct CallerFrames {
    std::deque<Entry> by_age;
    std::unordered_map<std::string, std::shared_ptr<const v1::Frame>> frames;
    int64_t bytes = 0;
  };

  void DropOldest(CallerFrames& own);

  const int64_t max_bytes_;
  const std::chrono::duration<double> lifetime_;
  mutable std::mutex mutex_;
  std::map<std::string, CallerFrames> by_caller_;  // By the caller's name.
  int64_t bytes_ = 0;
};

}  // namespace fovea
