#include "src/motion/patch_tracker.h"

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

TEST(PatchTracker, FollowsAFigureThatGrowsOverABusyGroundAndBehindAPost) {
  cv::Mat3b coarse(40, 70), ground;
  cv::RNG(1).fill(coarse, cv::RNG::UNIFORM, cv::Scalar(20, 80, 20), cv::Scalar(120, 200, 120));
  cv::resize(coarse, ground, {352, 200});
  const auto place = [](int frame) { return cv::Point(40 + 2 * frame, 100 + cvRound(25 * std::sin(frame / 25.0))); };
  const auto picture = [&](int frame) {
    cv::Mat3b drawn = ground.clone();
    cv::ellipse(drawn, place(frame), {5 + frame / 40, 9 + frame / 30}, frame, 0, 360, {30, 30, 220}, cv::FILLED);
    drawn.colRange(150, 185) = cv::Vec3b(90, 90, 90);
    return drawn;
  };
  PatchTracker tracker(picture(0), place(0), 0);
  for (int frame = 1; frame < 140; ++frame) {
    tracker.Follow(picture(frame), frame / 25.0);
    const cv::Point2f error = (tracker.box().tl() + tracker.box().br()) / 2 - cv::Point2f(place(frame));
    ASSERT_LT(cv::norm(error), frame > 48 && frame < 85 ? 30 : 7) << frame;
  }
}

}  // namespace
}  // namespace fovea
