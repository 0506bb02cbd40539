#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "src/fusion/fit.h"

namespace fovea {

// Keeps a bounded sample of any number of frames. Sets share the room evenly, so do a set's items, and an item's frames
// are spread over its length. The sample depends only on the order of the calls. Not thread-safe.
class FrameSampler {
 public:
  struct Limits {
    int frames = 1536;
    int frames_per_item = 96;
    int items_per_set_weight = 16;  // A set with more items weighs as much as this many.
  };

  explicit FrameSampler(Limits limits) : limits_(limits) {}

  void BeginItem(std::string set);

  // A slot for the item's next frame, which any thread may fill before Take(). Null if the frame is not sampled, so
  // that it need not be computed. A later frame may evict it.
  std::shared_ptr<FitFrame> Offer();

  // Ordered by set, and in each by arrival. Leaves the sampler empty.
  std::vector<FitItem> Take();

 private:
  struct Kept {
    uint64_t arrival;
    std::shared_ptr<FitFrame> frame;
  };
  using Item = std::map<uint64_t, Kept>;  // By hash. The highest is evicted first.
  struct Set {
    std::map<int64_t, Item> items;  // None is empty.
    int frames = 0;
  };
  using Sets = std::map<std::string, Set>;

  void DropFrame(Sets::iterator set, int64_t item);
  void DropFromLargestSet();

  Limits limits_;
  Sets sets_;
  std::string set_;
  int64_t item_ = 0;
  uint64_t arrivals_ = 0;
  int frames_ = 0;
};

}  // namespace fovea
