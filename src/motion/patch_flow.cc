#include "src/motion/patch_flow.h"

#include <algorithm>
#include <array>
#include <limits>

#include <opencv2/core.hpp>

namespace fovea {
namespace {

constexpr int kPatchArea = kFlowPatch * kFlowPatch;
using Patch = std::array<int16_t, kPatchArea>;

Patch PatchAt(const cv::Mat1b& gray, cv::Point corner) {
  Patch patch;
  for (int y = 0; y < kFlowPatch; ++y) {
    std::array<uint8_t, kFlowPatch> row;  // A copy cannot alias the patch, so the loop is vectorised.
    std::copy_n(&gray(corner.y + y, corner.x), kFlowPatch, row.begin());
    for (int x = 0; x < kFlowPatch; ++x) patch[y * kFlowPatch + x] = row[x];
  }
  return patch;
}

int PatchDot(const Patch& a, const Patch& b) {
  int sum = 0;
  for (int i = 0; i < kPatchArea; ++i) sum += a[i] * b[i];
  return sum;
}

int PatchSum(const Patch& patch) {
  int sum = 0;
  for (const int16_t value : patch) sum += value;
  return sum;
}

// A patch's gradients in x and y, less their means.
class Gradients {
 public:
  Gradients(const cv::Mat1b& gray, cv::Point corner)
      : x_(Difference(gray, corner, {1, 0})),
        y_(Difference(gray, corner, {0, 1})),
        mean_(cv::Vec2d(PatchSum(x_), PatchSum(y_)) / kPatchArea) {}

  cv::Vec2d Dot(const Patch& patch) const {
    return 0.5 * (cv::Vec2d(PatchDot(x_, patch), PatchDot(y_, patch)) - mean_ * PatchSum(patch));
  }

  cv::Matx22d Tensor() const {
    const cv::Vec2d x = Dot(x_), y = Dot(y_);
    return 0.5 * cv::Matx22d(x[0], x[1], y[0], y[1]);
  }

 private:
  static Patch Difference(const cv::Mat1b& gray, cv::Point corner, cv::Point step) {
    const Patch ahead = PatchAt(gray, corner + step), behind = PatchAt(gray, corner - step);
    Patch difference;
    for (int i = 0; i < kPatchArea; ++i) difference[i] = static_cast<int16_t>(ahead[i] - behind[i]);
    return difference;
  }

  Patch x_;  // Both are twice the gradient.
  Patch y_;
  cv::Vec2d mean_;
};

bool HasMargin(const cv::Mat1b& gray, cv::Point corner, int before) {
  return corner.x >= before && corner.y >= before && corner.x + kFlowPatch < gray.cols &&
         corner.y + kFlowPatch < gray.rows;
}

}  // namespace

cv::Point MatchBlock(const cv::Mat1b& earlier, const cv::Mat1b& later, cv::Point corner, int reach) {
  constexpr int kCostOfAPixel = 8;  // Where matches are equally good, the shortest wins.
  const PixelBlock block = BlockAt(earlier, corner);
  cv::Point best;
  int least = std::numeric_limits<int>::max();
  for (int y = std::max(-reach, -corner.y); y <= std::min(reach, later.rows - kBlockHeight - corner.y); ++y) {
    for (int x = std::max(-reach, -corner.x); x <= std::min(reach, later.cols - kBlockWidth - corner.x); ++x) {
      const int cost =
          BlockDistance(block, BlockAt(later, corner + cv::Point(x, y))) + kCostOfAPixel * (std::abs(x) + std::abs(y));
      if (cost < least) least = cost, best = {x, y};
    }
  }
  return best;
}

std::optional<PatchFlow> TrackPatch(const cv::Mat1b& earlier, const cv::Mat1b& later, cv::Point corner,
                                    cv::Point2d guess) {
  constexpr double kNoiseEnergy = 1.0 * kPatchArea;  // Gradients of one gray level a pixel.
  constexpr int kSteps = 5;
  if (!HasMargin(earlier, corner, 1)) return std::nullopt;
  const Gradients gradients(earlier, corner);
  const cv::Matx22d tensor = gradients.Tensor();
  const double energy = cv::trace(tensor);
  if (energy < 2 * kNoiseEnergy) return std::nullopt;
  const cv::Matx22d inverse = (tensor + cv::Matx22d::eye() * (kNoiseEnergy / 4 + 0.01 * energy)).inv();
  const cv::Vec2d own = gradients.Dot(PatchAt(earlier, corner));

  // Interpolation is linear, so the products at four whole-pixel shifts serve every shift between them.
  std::optional<cv::Point> cell;
  std::array<cv::Vec2d, 4> products;
  cv::Point2d shift = guess;
  for (int step = 0; step < kSteps; ++step) {
    const cv::Point whole(cvFloor(shift.x), cvFloor(shift.y));
    if (cell != whole) {
      if (!HasMargin(later, corner + whole, 0)) return std::nullopt;
      for (int i = 0; i < 4; ++i) products[i] = gradients.Dot(PatchAt(later, corner + whole + cv::Point(i % 2, i / 2)));
      cell = whole;
    }
    const double u = shift.x - whole.x, v = shift.y - whole.y;
    const cv::Vec2d error =
        (1 - v) * ((1 - u) * products[0] + u * products[1]) + v * ((1 - u) * products[2] + u * products[3]) - own;
    const cv::Vec2d change = 0.8 * (inverse * error);  // Central differences understate the gradients of fine texture.
    shift -= cv::Point2d(change);
    if (change.dot(change) < 1e-4) break;
  }
  constexpr double kMiddle = (kFlowPatch - 1) / 2.0;
  return PatchFlow{cv::Point2d(corner) + cv::Point2d(kMiddle, kMiddle), shift,
                   tensor * (tensor + cv::Matx22d::eye() * (kNoiseEnergy + 0.05 * energy)).inv()};
}

}  // namespace fovea
