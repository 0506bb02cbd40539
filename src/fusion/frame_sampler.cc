#include "src/fusion/frame_sampler.h"

#include <algorithm>
#include <utility>

namespace fovea {
namespace {

// Fibonacci hashing. The frames with the lowest hashes lie almost evenly apart, with no period that a clip could share.
uint64_t HashOf(uint64_t arrival) { return arrival * 0x9E3779B97F4A7C15; }

}  // namespace

void FrameSampler::BeginItem(std::string set) {
  set_ = std::move(set);
  ++item_;
}

std::shared_ptr<FitFrame> FrameSampler::Offer() {
  const Sets::iterator set = sets_.try_emplace(set_).first;
  Item& item = set->second.items[item_];
  ++arrivals_;
  const std::weak_ptr<FitFrame> place = (item[HashOf(arrivals_)] = {arrivals_, std::make_shared<FitFrame>()}).frame;
  ++set->second.frames;
  ++frames_;
  if (std::ssize(item) > limits_.frames_per_item) DropFrame(set, item_);
  if (frames_ > limits_.frames) DropFromLargestSet();
  return place.lock();
}

void FrameSampler::DropFrame(Sets::iterator set, int64_t item) {
  Item& frames = set->second.items.at(item);
  frames.erase(std::prev(frames.end()));
  if (frames.empty()) set->second.items.erase(item);
  if (--set->second.frames == 0) sets_.erase(set);
  --frames_;
}

void FrameSampler::DropFromLargestSet() {
  const auto set = std::ranges::max_element(sets_, {}, [](const auto& entry) { return entry.second.frames; });
  const auto item = std::ranges::max_element(set->second.items, {}, [](const auto& entry) {
    return std::pair(entry.second.size(), entry.second.rbegin()->first);
  });
  DropFrame(set, item->first);
}

std::vector<FitItem> FrameSampler::Take() {
  std::vector<FitItem> items;
  for (const auto& [name, set] : std::exchange(sets_, {})) {
    const double weight = std::min(1.0, limits_.items_per_set_weight / static_cast<double>(set.items.size()));
    for (const auto& [number, item] : set.items) {
      std::map<uint64_t, FitFrame*> by_arrival;
      for (const auto& [hash, kept] : item) by_arrival[kept.arrival] = kept.frame.get();
      items.push_back({.weight = weight});
      for (const auto& [arrival, frame] : by_arrival) items.back().frames.push_back(std::move(*frame));
    }
  }
  frames_ = 0;
  return items;
}

}  // namespace fovea
