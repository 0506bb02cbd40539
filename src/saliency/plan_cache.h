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

  const std::scoped_lock lock(mutex);
  if (const auto found = std::ranges::find(entries, size, &Entry::first); found != entries.end()) {
    std::rotate(found, found + 1, entries.end());
  } else {
    if (entries.size() == kMaxSizes) entries.erase(entries.begin());
    entries.emplace_back(size, std::make_shared<const Plan>(size));
  }
  return entries.back().second;
}

}  // namespace fovea::saliency
