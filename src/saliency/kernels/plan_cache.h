#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <opencv2/core/types.hpp>

namespace fovea::saliency {

// A plan is what a model works out from a view's size alone: Plan(size). Those of the latest few sizes are kept for
// all threads.
template <typename Plan>
std::shared_ptr<const Plan> PlanFor(cv::Size size) {
  constexpr size_t kMaxSizes = 16;
  using Entry = std::pair<cv::Size, std::shared_ptr<const Plan>>;
  static std::mutex mutex;
  static std::vector<Entry> entries;  // The latest used comes last.

  std::unique_lock lock(mutex);
  if (const auto found = std::ranges::find(entries, size, &Entry::first); found != entries.end()) {
    std::rotate(found, found + 1, entries.end());
    return entries.back().second;
  }
  lock.unlock();  // Streams of other sizes need not wait.
  auto plan = std::make_shared<const Plan>(size);
  lock.lock();
  std::erase_if(entries, [&](const Entry& entry) { return entry.first == size; });
  if (entries.size() == kMaxSizes) entries.erase(entries.begin());
  entries.emplace_back(size, plan);
  return plan;
}

}  // namespace fovea::saliency
