#include "src/ball/repeat_watch.h"

#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

constexpr int kThumbnailScale = 4;

// The largest difference in any colour, near the balls or else anywhere.
double LargestChange(const cv::Mat3b& from, const cv::Mat3b& to, std::span<const Oval> balls) {
  if (balls.empty()) return cv::norm(from, to, cv::NORM_INF);
  double largest = 0;
  for (const Oval& ball : balls) {
    const cv::Rect around = ball.Grown(kThumbnailScale).Bounds(to.size() * kThumbnailScale);
    const cv::Rect place(around.tl() / kThumbnailScale, around.br() / kThumbnailScale);
    if (!place.empty()) largest = std::max(largest, cv::norm(from(place), to(place), cv::NORM_INF));
  }
  return largest;
}

}  // namespace

cv::Mat3b RepeatThumbnail(const cv::Mat3b& bgr) {
  cv::Mat3b small = bgr;
  for (int scale = 1; scale < kThumbnailScale && std::min(small.cols, small.rows) >= 2; scale *= 2) {
    const cv::Size half(small.cols / 2, small.rows / 2);
    cv::resize(small(cv::Rect({}, half * 2)), small, half, 0, 0, cv::INTER_AREA);
  }
  return small;
}

Showing RepeatWatch::Judge(const cv::Mat3b& thumbnail, double seconds, std::span<const Oval> balls,
                           std::optional<bool> repeat_expected) {
  constexpr double kLeastMotion = 12;    // Levels of 255.
  constexpr double kLongestHold = 0.09;  // Seconds. After that the scene itself stands still.
  const double change = LargestChange(latest_, thumbnail, balls);
  if (!earlier_.empty() && seconds - since_ < kLongestHold) {
    const double change_before = LargestChange(earlier_, latest_, balls);
    // A repeat that is a key frame differs more than the others. But so does a ball on either side of the top of its
    // flight, so until there is a rhythm a repeat must be plain, and all the more if other things move on.
    double share = repeat_expected == true ? 0.6 : 0.16;
    if (!repeat_expected && change < share * change_before && LargestChange(latest_, thumbnail, {}) > change_before / 3)
      share = 0.08;
    if (change_before >= kLeastMotion && change < share * change_before) return Showing::kRepeat;
  }
  earlier_ = std::exchange(latest_, thumbnail);
  since_ = seconds;
  return change >= kLeastMotion ? Showing::kMoved : Showing::kStill;
}

}  // namespace fovea
