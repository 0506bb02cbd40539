#include "src/motion/camera_motion.h"

#include <algorithm>
#include <vector>

#include <opencv2/core.hpp>

#include "src/motion/patch_flow.h"

namespace fovea {
namespace {

using Flows = std::vector<PatchFlow>;  // In displayed pixels.

cv::Point2d Times(cv::Point2d a, cv::Point2d b) { return {a.x * b.x, a.y * b.y}; }

cv::Point2d PixelOfView(cv::Size view, cv::Size display) {
  return {1.0 * display.width / view.width, 1.0 * display.height / view.height};
}

void AddFlow(const Frame& earlier, const Frame& later, View view, cv::Point corner, cv::Point2d guess, Flows& flows) {
  std::optional<PatchFlow> flow = TrackPatch(earlier.Gray(view), later.Gray(view), corner, guess);
  if (!flow) return;
  const cv::Point2d pixel = PixelOfView(later.size(view), later.display_size()), half(0.5, 0.5);
  flows.push_back({Times(flow->centre + half, pixel) - half, Times(flow->shift, pixel), flow->certainty});
}

// Block matching on the smallest view, refined as two patches of the next.
Flows CoarseFlows(const Frame& earlier, const Frame& later) {
  constexpr int kSearchReach = 7;
  const cv::Size size = later.size(View::k88), inner = size - cv::Size(2, 2);
  const cv::Point margin(1 + inner.width % kBlockWidth / 2, 1 + inner.height % kBlockHeight / 2);
  Flows flows;
  for (int top = margin.y; top + kBlockHeight < size.height; top += kBlockHeight) {
    for (int left = margin.x; left + kBlockWidth < size.width; left += kBlockWidth) {
      const cv::Point guess = 2 * MatchBlock(earlier.Gray(View::k88), later.Gray(View::k88), {left, top}, kSearchReach);
      for (const int x : {2 * left, 2 * left + kFlowPatch})
        AddFlow(earlier, later, View::k176, {x, 2 * top}, guess, flows);
    }
  }
  return flows;
}

Flows FineFlows(const Frame& earlier, const Frame& later, const Similarity& coarse) {
  constexpr int kSpacing = 28;
  const cv::Size size = later.size(View::k352);
  const cv::Matx23d moved = coarse.InView(size, later.display_size()) - cv::Matx23d::eye();
  Flows flows;
  for (int top = 4; top + kFlowPatch < size.height; top += kSpacing) {
    for (int left = 4; left + kFlowPatch < size.width; left += kSpacing) {
      const cv::Vec2d guess = moved * cv::Vec3d(left + kFlowPatch / 2.0, top + kFlowPatch / 2.0, 1);
      AddFlow(earlier, later, View::k352, {left, top}, guess, flows);
    }
  }
  return flows;
}

// From 1 for a patch that moves exactly so, to 0 for one that misses by `tolerance` or more.
double Agreement(const PatchFlow& flow, const Similarity& motion, double tolerance) {
  const cv::Point2d residual = motion(flow.centre) - flow.centre - flow.shift;
  const cv::Matx22d& c = flow.certainty;
  const double squared =
      c(0, 0) * residual.x * residual.x + 2 * c(0, 1) * residual.x * residual.y + c(1, 1) * residual.y * residual.y;
  const double closeness = std::max(0.0, 1 - squared / (tolerance * tolerance));
  return closeness * closeness;
}

double Support(const Flows& flows, const Similarity& motion, double tolerance) {
  double support = 0;
  for (const PatchFlow& flow : flows) support += Agreement(flow, motion, tolerance);
  return support;
}

Similarity Through(const PatchFlow& a, const PatchFlow& b) {
  const cv::Point2d before = b.centre - a.centre, after = before + b.shift - a.shift;
  Similarity motion{cv::Point2d(before.dot(after), before.cross(after)) / before.dot(before), {}};
  motion.shift = a.centre + a.shift - motion.Vector(a.centre);
  return motion;
}

// As RANSAC: tries no motion, the shifts of single patches, and the motions through pairs. The simpler wins a near tie.
Similarity BestSupported(const Flows& flows, double tolerance) {
  constexpr size_t kTrials = 20;
  Similarity best;
  double most = Support(flows, best, tolerance);
  const auto consider = [&](const Similarity& motion, double discount) {
    const double support = discount * Support(flows, motion, tolerance);
    if (support > most) most = support, best = motion;
  };
  const size_t count = flows.size();
  for (size_t i = 0; i < count; i += 1 + count / kTrials) {
    consider({.shift = flows[i].shift}, 0.9);
    consider(Through(flows[i], flows[(i + count / 3 + i % (count / 3)) % count]), 0.75);
  }
  return best;
}

// Iteratively reweighted least squares. What is unobservable, as along parallel edges, is regularised towards no
// motion.
Similarity RefineMotion(const Flows& flows, Similarity motion, double tolerance, cv::Size display) {
  constexpr int kRounds = 3;
  constexpr double kRegularization = 0.01;
  const cv::Point2d middle(display.width / 2.0, display.height / 2.0);
  const double unit = std::max(middle.x, middle.y);
  for (int round = 0; round < kRounds; ++round) {
    cv::Matx44d normal = cv::Matx44d::eye() * kRegularization;
    cv::Vec4d right;
    for (const PatchFlow& flow : flows) {
      const double weight = Agreement(flow, motion, tolerance);
      if (weight == 0) continue;
      const cv::Point2d p = (flow.centre - middle) / unit;
      const cv::Matx<double, 2, 4> jacobian(p.x, -p.y, 1, 0, p.y, p.x, 0, 1);
      const cv::Matx<double, 4, 2> weighted = jacobian.t() * (flow.certainty * weight);
      normal += weighted * jacobian;
      right += weighted * cv::Vec2d(flow.shift);
    }
    const cv::Vec4d x = normal.solve(right, cv::DECOMP_CHOLESKY);
    motion.linear = {1 + x[0] / unit, x[1] / unit};
    motion.shift = middle + cv::Point2d(x[2], x[3]) - motion.Vector(middle);
  }
  return motion;
}

// If the inliers are all close together, they are an object in front of a plain wall.
bool SpansThePicture(const Flows& flows, const Similarity& motion, double tolerance, cv::Size display) {
  constexpr double kMinPatches = 4;
  constexpr double kMinSpread = 0.12;  // A standard deviation, as a share of the longer side.
  double total = 0, squares = 0;
  cv::Point2d sum;
  for (const PatchFlow& flow : flows) {
    const double weight = Agreement(flow, motion, tolerance);
    total += weight, sum += weight * flow.centre, squares += weight * flow.centre.dot(flow.centre);
  }
  const double least = kMinSpread * std::max(display.width, display.height);
  return total >= kMinPatches && (squares - sum.dot(sum) / total) / total >= least * least;
}

}  // namespace

Similarity Similarity::Inverse() const {
  Similarity inverse{cv::Point2d(linear.x, -linear.y) / linear.dot(linear), {}};
  inverse.shift = -inverse.Vector(shift);
  return inverse;
}

cv::Matx23d Similarity::InView(cv::Size view_size, cv::Size display_size) const {
  const cv::Point2d pixel = PixelOfView(view_size, display_size);
  const cv::Point2d origin = (pixel - cv::Point2d(1, 1)) / 2, moved = (*this)(origin)-origin;
  return {linear.x,
          -linear.y * pixel.y / pixel.x,
          moved.x / pixel.x,  //
          linear.y * pixel.x / pixel.y,
          linear.x,
          moved.y / pixel.y};
}

CameraMotion EstimateCameraMotion(const Frame& earlier, const Frame& later, MotionPrecision precision) {
  const cv::Size display = later.display_size();
  const double tolerance = 1.2 * std::max(display.width, display.height) / kViewLongSide;
  const Flows flows = CoarseFlows(earlier, later);
  if (flows.size() < 3) return {};
  Similarity motion = RefineMotion(flows, BestSupported(flows, tolerance), tolerance, display);
  if (!SpansThePicture(flows, motion, 2 * tolerance, display)) return {};
  const double confidence = Support(flows, motion, 2 * tolerance) / static_cast<double>(flows.size());
  if (precision == MotionPrecision::kFine) {
    const Flows fine = FineFlows(earlier, later, motion);
    if (SpansThePicture(fine, motion, tolerance / 2, display))
      motion = RefineMotion(fine, motion, tolerance / 2, display);
  }
  return {motion, confidence};
}

}  // namespace fovea
