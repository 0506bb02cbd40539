#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include <absl/status/statusor.h>

#include "fovea/v1/frame.pb.h"

namespace fovea {

// Uploaded frames, bounded in bytes and in time; the oldest go first. An id is 128 random bits, which is all that keeps
// a frame from other clients. Thread-safe.
class FrameCache {
 public:
  FrameCache(int64_t max_bytes, std::chrono::duration<double> lifetime) : max_bytes_(max_bytes), lifetime_(lifetime) {}

  // ResourceExhausted for a frame larger than the whole cache.
  absl::StatusOr<std::string> Add(std::shared_ptr<const v1::Frame> frame);

  absl::StatusOr<std::shared_ptr<const v1::Frame>> Find(const std::string& id);

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    std::string id;
    int64_t bytes;
    Clock::time_point added;
  };

  void Evict();

  const int64_t max_bytes_;
  const std::chrono::duration<double> lifetime_;
  std::mutex mutex_;
  std::deque<Entry> by_age_;
  std::unordered_map<std::string, std::shared_ptr<const v1::Frame>> frames_;
  int64_t bytes_ = 0;
};

}  // namespace fovea
