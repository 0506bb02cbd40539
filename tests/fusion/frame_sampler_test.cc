#include "src/fusion/frame_sampler.h"

#include <gtest/gtest.h>

namespace fovea {
namespace {

// Marks each frame with its number. Returns how many were wanted.
int OfferItem(FrameSampler& sampler, const std::string& set, int frames) {
  sampler.BeginItem(set);
  int wanted = 0;
  for (int i = 0; i < frames; ++i) {
    const std::shared_ptr<FitFrame> place = sampler.Offer();
    if (!place) continue;
    place->gaze = Map(1, 1, static_cast<float>(i));
    ++wanted;
  }
  return wanted;
}

TEST(FrameSampler, SpreadsOverALongClipAndWantsFewOfItsFrames) {
  FrameSampler sampler({.frames_per_item = 50});
  EXPECT_LT(OfferItem(sampler, "", 100000), 500);
  const std::vector<FitFrame> frames = sampler.Take().at(0).frames;
  ASSERT_EQ(frames.size(), 50);
  for (size_t i = 1; i < frames.size(); ++i) {
    EXPECT_NEAR(frames[i].gaze(0) - frames[i - 1].gaze(0), 2400, 1900) << i;
  }
}

TEST(FrameSampler, SharesItsRoomAmongSetsAndThenItemsWhateverTheOrder) {
  FrameSampler sampler({.frames = 100, .items_per_set_weight = 8});
  OfferItem(sampler, "clips", 1000);
  for (int i = 0; i < 500; ++i) OfferItem(sampler, "stills", 1);
  OfferItem(sampler, "clips", 4);
  OfferItem(sampler, "clips", 300);
  const std::vector<FitItem> items = sampler.Take();
  ASSERT_EQ(items.size(), 3 + 50);
  EXPECT_EQ(items[0].frames.size(), 23);
  EXPECT_EQ(items[1].frames.size(), 4);
  EXPECT_EQ(items[2].frames.size(), 23);
  EXPECT_GT(items[2].frames.back().gaze(0), 270);
  EXPECT_EQ(items[1].weight, 1);
  EXPECT_DOUBLE_EQ(items[3].weight, 8.0 / 50);
}

TEST(FrameSampler, StaysBoundedWhenEveryItemHasASetOfItsOwn) {
  FrameSampler sampler({.frames = 10});
  for (int i = 0; i < 100; ++i) OfferItem(sampler, std::to_string(i), 3);
  EXPECT_EQ(sampler.Take().size(), 10);
}

}  // namespace
}  // namespace fovea
