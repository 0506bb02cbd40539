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
  // Of the change that the picture itself brought. A repeat that is a key frame differs more, and a ball at the top of
  // its flight moves little.
  const double repeat_share = !repeat_expected ? 0.3 : *repeat_expected ? 0.6 : 0.15;
  const double change = LargestChange(latest_, thumbnail, balls);
  if (!earlier_.empty() && seconds - since_ < kLongestHold) {
    const double change_before = LargestChange(earlier_, latest_, balls);
    if (change_before >= kLeastMotion && change < repeat_share * change_before) return Showing::kRepeat;
  }
  earlier_ = std::exchange(latest_, thumbnail);
  since_ = seconds;
  return change >= kLeastMotion ? Showing::kMoved : Showing::kStill;
}

}  // namespace fovea
