#include "src/motion/cut_check.h"

#include <algorithm>
#include <limits>

#include <opencv2/core.hpp>

#include "src/motion/black_bars.h"
#include "src/motion/patch_flow.h"

namespace fovea {
namespace {

constexpr int kReach = 5;  // Pixels of the smallest view: a pan of 6% of the picture from one frame to the next.

constexpr double kMinError = 0.75;  // Cuts measure 0.8 and more; the wildest camera moves reach 0.65.

// Black bars and their edges match from shot to shot, and would hide a cut. But a small light in the dark is not a
// picture between bars.
cv::Rect AreaToCompare(const cv::Mat1b& current, const cv::Mat1b& previous) {
  const cv::Rect lit = LitPart(current) | LitPart(previous), whole({}, current.size());
  const cv::Rect inside(lit.x + 1, lit.y + 1, lit.width - 2, lit.height - 2);
  return inside.width >= kBlockWidth && inside.height >= kBlockHeight && 8 * lit.area() >= whole.area() ? inside
                                                                                                        : whole;
}

// Normalises brightness and contrast, so that a flash or a fade is not a cut. The gain is limited, for the sake of
// noise.
cv::Mat1b EqualExposure(const cv::Mat1b& gray) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(gray, mean, deviation);
  const double gain = 40 / std::max(deviation[0], 10.0);
  cv::Mat1b result;
  gray.convertTo(result, CV_8U, gain, 128 - gain * mean[0]);
  return result;
}

// The inter-prediction error of the blocks, from their best matches nearby, over their intra error, from their own
// means.
double PredictionError(const cv::Mat1b& current, const cv::Mat1b& previous) {
  constexpr int kNoise = 2 * kBlockWidth * kBlockHeight;  // Keeps flat pictures from deciding by chance.
  const cv::Point margin(current.cols % kBlockWidth / 2, current.rows % kBlockHeight / 2);
  int from_previous = 0;
  int from_mean = 0;
  for (int top = margin.y; top + kBlockHeight <= current.rows; top += kBlockHeight) {
    for (int left = margin.x; left + kBlockWidth <= current.cols; left += kBlockWidth) {
      const PixelBlock block = BlockAt(current, {left, top});
      PixelBlock flat{};
      flat.fill(BlockDistance(block, flat) / (kBlockWidth * kBlockHeight));
      const int own = BlockDistance(block, flat) + kNoise;
      int best = std::numeric_limits<int>::max();
      for (int y = std::max(top - kReach, 0); y <= std::min(top + kReach, current.rows - kBlockHeight); ++y) {
        for (int x = std::max(left - kReach, 0); x <= std::min(left + kReach, current.cols - kBlockWidth); ++x) {
          best = std::min(best, BlockDistance(block, BlockAt(previous, {x, y})));
        }
      }
      from_previous += std::clamp(best - kNoise / 2, 0, own);
      from_mean += own;
    }
  }
  return static_cast<double>(from_previous) / from_mean;
}

}  // namespace

bool LooksLikeCut(const cv::Mat1b& previous, const cv::Mat1b& current) {
  constexpr int kClearChange = 10;
  const cv::Rect area = AreaToCompare(current, previous);
  const cv::Mat1b before = previous(area), after = current(area);
  // A flash brightens all of the picture, and its end darkens all of it.
  const int against =
      std::min(cv::countNonZero(after > before + kClearChange), cv::countNonZero(before > after + kClearChange));
  return 30 * against > area.area() && PredictionError(EqualExposure(after), EqualExposure(before)) > kMinError;
}

}  // namespace fovea
