#include <cmath>
#include <optional>

#include <opencv2/imgproc.hpp>

#include "src/motion/camera_motion.h"

namespace fovea {
namespace {

// A band-pass in which faint and strong edges count alike, so that no single bright object decides.
cv::Mat1f NormalizedBandPass(const cv::Mat1b& gray) {
  constexpr float kStrongEdge = 4;  // Gray levels.
  cv::Mat1f fine, coarse;
  gray.convertTo(fine, CV_32F);
  cv::GaussianBlur(fine, coarse, {}, 2.5);
  cv::GaussianBlur(fine, fine, {}, 0.7);
  cv::Mat1f detail;
  cv::subtract(fine, coarse, detail);
  for (float& value : detail) value /= std::abs(value) + kStrongEdge;
  return detail;
}

// In cells. Nothing if the pictures correlate poorly even at the best shift.
std::optional<cv::Point> BestWideShift(const cv::Mat1b& earlier_gray, const cv::Mat1b& later_gray) {
  constexpr double kMinCorrelation = 0.4;
  const cv::Mat1f earlier = NormalizedBandPass(earlier_gray), later = NormalizedBandPass(later_gray);
  const cv::Point reach(later.cols / 2, later.rows / 2);
  cv::Mat1f padded, sums;
  cv::copyMakeBorder(later, padded, reach.y, reach.y, reach.x, reach.x, cv::BORDER_CONSTANT, 0);
  cv::matchTemplate(padded, earlier, sums, cv::TM_CCORR);
  // Chance correlations grow with the square root of the overlap's area.
  sums.forEach([&](float& sum, const int* at) {
    const int shared = (later.rows - std::abs(at[0] - reach.y)) * (later.cols - std::abs(at[1] - reach.x));
    sum /= std::sqrt(static_cast<float>(shared));
  });
  cv::Point best;
  cv::minMaxLoc(sums, nullptr, nullptr, nullptr, &best);
  const cv::Point shift = best - reach;
  const cv::Rect whole({}, later.size()), shared = whole & (whole + shift);
  const cv::Mat1f before = earlier(shared - shift), after = later(shared);
  if (before.dot(after) <= kMinCorrelation * cv::norm(before) * cv::norm(after)) return std::nullopt;
  return shift;
}

// What comes into view is left flat, so that nothing in it is tracked.
Frame ShiftedByCells(const Frame& frame, cv::Point cells) {
  const cv::Mat1b& gray = frame.Gray(View::k352);
  const cv::Point shift = cells * (gray.cols / frame.size(View::k88).width);
  const cv::Rect whole({}, gray.size()), shared = whole & (whole + shift);
  cv::Mat1b shifted(gray.size(), 128);
  gray(shared - shift).copyTo(shifted(shared));
  Picture picture = Picture::FromMat(shifted);
  picture.geometry.source_size = frame.display_size();
  return {picture, frame.time()};
}

}  // namespace

PanTiltMotion MeasurePanTiltMotion(const Frame& earlier, const Frame& later) {
  constexpr int kGentleCells = 4;  // The other estimators follow this much by themselves.
  const std::optional<cv::Point> cells = BestWideShift(earlier.Gray(View::k88), later.Gray(View::k88));
  if (!cells) return {.abrupt = true};
  const cv::Size2d grid = later.size(View::k88), display = later.display_size();
  const Similarity rough{.shift = {cells->x * display.width / grid.width, cells->y * display.height / grid.height}};
  if (std::max(std::abs(cells->x), std::abs(cells->y)) <= kGentleCells) return {rough};
  const CameraMotion rest = EstimateCameraMotion(ShiftedByCells(earlier, *cells), later, MotionPrecision::kFine);
  return {rough.Then(rest.background), /*abrupt=*/true};
}

}  // namespace fovea
