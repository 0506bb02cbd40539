#include "server/frame_cache.h"

#include "fovea/base/random_id.h"
#include "fovea/base/status.h"

namespace fovea {

absl::StatusOr<std::string> FrameCache::Add(std::shared_ptr<const v1::Frame> frame) {
  constexpr int64_t kOverheadBytes = 512;
  const int64_t bytes = static_cast<int64_t>(frame->ByteSizeLong()) + kOverheadBytes;
  if (bytes > max_bytes_) {
    return ResourceExhausted(
        "the frame takes {} bytes, but the frame cache holds {}; shrink it or raise --frame-cache-bytes", bytes,
        max_bytes_);
  }
  std::string id = RandomId();
  const std::lock_guard lock(mutex_);
  frames_.emplace(id, std::move(frame));
  by_age_.push_back({id, bytes, Clock::now()});
  bytes_ += bytes;
  Evict();
  return id;
}

absl::StatusOr<std::shared_ptr<const v1::Frame>> FrameCache::Find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  Evict();
  const auto found = frames_.find(id);
  if (found == frames_.end())
    return NotFound("upload_id is unknown to this server or has expired; upload the frame again");
  return found->second;
}

void FrameCache::Evict() {
  while (!by_age_.empty() && (bytes_ > max_bytes_ || Clock::now() - by_age_.front().added > lifetime_)) {
    bytes_ -= by_age_.front().bytes;
    frames_.erase(by_age_.front().id);
    by_age_.pop_front();
  }
}

}  // namespace fovea
