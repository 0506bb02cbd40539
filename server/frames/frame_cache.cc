#include "server/frames/frame_cache.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "src/base/random_id.h"

namespace fovea {

absl::StatusOr<std::string> FrameCache::Add(const Caller& caller, std::shared_ptr<const v1::Frame> frame) {
  constexpr int64_t kOverheadBytes = 512;
  const int64_t bytes = static_cast<int64_t>(frame->ByteSizeLong()) + kOverheadBytes;
  if (bytes > max_bytes_) {
    return ResourceExhausted(
        "the frame takes {} bytes, but the frame cache holds {}; shrink it or raise --frame-cache-bytes", bytes,
        max_bytes_);
  }
  std::string id = RandomId();
  const std::lock_guard lock(mutex_);
  while (bytes_ + bytes > max_bytes_) {
    DropOldest(std::ranges::max_element(by_caller_, {}, [](const auto& named) { return named.second.bytes; })->second);
  }
  CallerFrames& own = by_caller_[caller.name];
  own.frames.emplace(id, std::move(frame));
  own.by_age.push_back({id, bytes, Clock::now()});
  own.bytes += bytes;
  bytes_ += bytes;
  return id;
}

absl::StatusOr<std::shared_ptr<const v1::Frame>> FrameCache::Find(const Caller& caller, const std::string& id) {
  DropExpired();
  const std::lock_guard lock(mutex_);
  if (const auto own = by_caller_.find(caller.name); own != by_caller_.end() && own->second.frames.contains(id)) {
    return own->second.frames.at(id);
  }
  return NotFound("upload_id is unknown to this server or has expired; upload the frame again");
}

void FrameCache::DropExpired() {
  const std::lock_guard lock(mutex_);
  for (auto& [name, own] : by_caller_) {
    while (!own.by_age.empty() && Clock::now() - own.by_age.front().added > lifetime_) DropOldest(own);
  }
  std::erase_if(by_caller_, [](const auto& named) { return named.second.by_age.empty(); });
}

int64_t FrameCache::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

void FrameCache::DropOldest(CallerFrames& own) {
  const Entry& oldest = own.by_age.front();
  own.bytes -= oldest.bytes;
  bytes_ -= oldest.bytes;
  own.frames.erase(oldest.id);
  own.by_age.pop_front();
}

}  // namespace fovea
