#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <opencv2/core/types.hpp>

namespace fovea::saliency {

// Returns Value(size), such as the filters that a model needs for a view of that size. The values for the most recently
// used sizes are cached for all threads.
template <typename Value>
std::shared_ptr<const Value> CachedForSize(cv::Size size) {
  constexpr size_t kMaxSizes = 16;
  using Entry = std::pair<cv::Size, std::shared_ptr<const Value>>;
  static std::mutex mutex;
  static std::vector<Entry> entries;  // The latest used comes last.

  std::unique_lock lock(mutex);
  if (const auto found = std::ranges::find(entries, size, &Entry::first); found != entries.end()) {
    std::rotate(found, found + 1, entries.end());
    return entries.back().second;
  }
  lock.unlock();  // Streams of other sizes need not wait.
  auto value = std::make_shared<const Value>(size);
  lock.lock();
  std::erase_if(entries, [&](const Entry& entry) { return entry.first == size; });
  if (entries.size() == kMaxSizes) entries.erase(entries.begin());
  entries.emplace_back(size, value);
  return value;
}

}  // namespace fovea::saliency
