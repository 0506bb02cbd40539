#include "src/gaze/gaze_tracker.h"

#include <functional>

#include <gtest/gtest.h>
#include <opencv2/core.hpp>

namespace fovea {
namespace {

const cv::Size kDisplay(880, 520);  // Ten pixels a cell.

struct Blob {
  cv::Point2d pixel;
  double height = 1;
};

Map Blobs(const std::vector<Blob>& blobs) {
  Map map = Map::zeros(52, 88);
  for (int y = 0; y < map.rows; ++y) {
    for (int x = 0; x < map.cols; ++x) {
      for (const Blob& blob : blobs) {
        const double distance = std::hypot(10 * x + 4.5 - blob.pixel.x, 10 * y + 4.5 - blob.pixel.y);
        map(y, x) += static_cast<float>(blob.height * std::exp(-distance * distance / (2 * 30 * 30)));
      }
    }
  }
  return ToDensity(map);
}

std::vector<Gaze> Watch(double seconds, int rate, const std::function<std::vector<Blob>(double)>& scene) {
  GazeTracker tracker(kDisplay);
  std::vector<Gaze> path;
  for (int i = 0; i < seconds * rate; ++i) path.push_back(tracker.Look(Blobs(scene(1.0 * i / rate)), 1.0 / rate));
  return path;
}

double Distance(cv::Point2d a, cv::Point2d b) { return cv::norm(a - b); }

TEST(GazeTracker, StartsOnThePeakToAPixel) {
  const Gaze gaze = GazeTracker(kDisplay).Look(Blobs({{{301, 207}}}), 0);
  EXPECT_LT(Distance(gaze.point, {301, 207}), 1);
  EXPECT_EQ(gaze.movement, EyeMovement::kJump);
}

TEST(GazeTracker, HoldsStillThroughJitterAndRivalsThatFlicker) {
  cv::RNG random(5);
  const std::vector<Gaze> path = Watch(4, 30, [&](double t) {
    const cv::Point2d jitter(random.gaussian(6), random.gaussian(6));
    return std::vector<Blob>{{cv::Point2d(300, 200) + jitter}, {{650, 300}, t == 0 ? 0 : random.uniform(0.5, 1.3)}};
  });
  for (size_t i = 1; i < path.size(); ++i) {
    EXPECT_EQ(path[i].movement, EyeMovement::kHold) << i;
    ASSERT_EQ(path[i].point, path[0].point) << i;
  }
}

TEST(GazeTracker, FollowsAMovingPeakSmoothly) {
  for (const int rate : {24, 60}) {
    const auto place = [](double t) { return cv::Point2d(100 + 150 * t, 260); };
    const std::vector<Gaze> path = Watch(4, rate, [&](double t) { return std::vector<Blob>{{place(t)}}; });
    for (size_t i = rate; i < path.size(); ++i) {
      ASSERT_EQ(path[i].movement, EyeMovement::kFollow);
      ASSERT_LT(Distance(path[i].point, place(static_cast<double>(i) / rate)), 20);
      ASSERT_NEAR((path[i].point.x - path[i - 1].point.x) * rate, 150, 30);
    }
  }
}

TEST(GazeTracker, JumpsOnceAfterAHumanDelayAtAnyFrameRate) {
  for (const int rate : {15, 30, 120}) {
    const std::vector<Gaze> path =
        Watch(2, rate, [](double t) { return std::vector<Blob>{{{200, 200}}, {{700, 350}, t < 1 ? 0.0 : 2.0}}; });
    std::vector<double> jumps;
    for (size_t i = 1; i < path.size(); ++i) {
      if (path[i].movement == EyeMovement::kJump) jumps.push_back(static_cast<double>(i) / rate);
    }
    ASSERT_EQ(jumps.size(), 1) << rate;
    EXPECT_NEAR(jumps[0], 1.23, 0.1) << rate;
    EXPECT_LT(Distance(path.back().point, {700, 350}), 2);
  }
}

TEST(GazeTracker, ListsEachPlaceOnceByHeight) {
  const std::vector<Blob> blobs = {{{150, 100}, 1}, {{700, 400}, 0.7}, {{450, 150}, 0.4}};
  GazeTracker tracker(kDisplay);
  tracker.Look(Blobs(blobs), 0);
  const std::vector<Fixation> fixations = tracker.Fixations(3);
  ASSERT_EQ(fixations.size(), 3);
  for (size_t i = 0; i < 3; ++i) {
    EXPECT_LT(Distance(fixations[i].point, blobs[i].pixel), 2);
    EXPECT_NEAR(fixations[i].strength, blobs[i].height, 0.03);
  }
  EXPECT_LT(tracker.Fixations(32).size(), 12);  // The empty background is not listed.
}

TEST(GazeTracker, StaysPutWhenThereIsNothingToSee) {
  GazeTracker tracker(kDisplay);
  EXPECT_EQ(tracker.Hold().point, cv::Point2f(439.5, 259.5));
  const Gaze seen = tracker.Look(Blobs({{{100, 100}}}), 0.04);
  const Gaze held = tracker.Hold();
  EXPECT_EQ(held.point, seen.point);
  EXPECT_EQ(held.movement, EyeMovement::kHold);
  EXPECT_TRUE(tracker.Fixations(5).empty());
}

}  // namespace
}  // namespace fovea
