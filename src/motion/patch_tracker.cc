#include "src/motion/patch_tracker.h"

#include <algorithm>
#include <array>
#include <utility>

#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

constexpr int kPatchRadius = 12;
constexpr float kNoiseError = 12 * 12;  // The mean square by which one thing differs from frame to frame, at least.

cv::Mat3f PixelsAround(const cv::Mat3b& picture, cv::Point2f middle, int radius) {
  cv::Mat3f pixels;
  cv::getRectSubPix(picture, {2 * radius + 1, 2 * radius + 1}, middle, pixels, CV_32F);
  return pixels;
}

// A pixel counts by how near the middle it is, and by how much more common its colour is there than further out.
cv::Mat3f WeightsOfSubject(const cv::Mat3b& picture, cv::Point2f middle) {
  constexpr int kReach = 3 * kPatchRadius;
  const cv::Mat3f pixels = PixelsAround(picture, middle, kReach);
  const auto bin = [&](int x, int y) {
    const cv::Vec3b color = pixels(y + kReach, x + kReach);
    return color[0] / 32 * 64 + color[1] / 32 * 8 + color[2] / 32;
  };
  const auto nearness = [](int x, int y, float sigma) {
    return std::exp(static_cast<float>(x * x + y * y) / (-2 * sigma * sigma));
  };
  std::array<float, 512> inner{}, outer{};
  for (int y = -kReach; y <= kReach; ++y) {
    for (int x = -kReach; x <= kReach; ++x) {
      inner[bin(x, y)] += nearness(x, y, kPatchRadius / 3.0F);
      outer[bin(x, y)] += std::max(std::abs(x), std::abs(y)) > 2 * kPatchRadius ? 0.1F : 0;
    }
  }
  cv::Mat3f weights(2 * kPatchRadius + 1, 2 * kPatchRadius + 1);
  for (int y = -kPatchRadius; y <= kPatchRadius; ++y) {
    for (int x = -kPatchRadius; x <= kPatchRadius; ++x) {
      const float own = inner[bin(x, y)] / (inner[bin(x, y)] + outer[bin(x, y)] + 0.1F);
      weights(y + kPatchRadius, x + kPatchRadius) = cv::Vec3f::all((own + 0.02F) * nearness(x, y, 0.6F * kPatchRadius));
    }
  }
  return weights / (3 * cv::sum(weights)[0]);
}

}  // namespace

PatchTracker::PatchTracker(const cv::Mat3b& picture, cv::Point2f point, double seconds)
    : place_(point),
      seconds_(seconds),
      looks_(PixelsAround(picture, point, kPatchRadius)),
      weights_(WeightsOfSubject(picture, point)),
      usual_error_(2 * kNoiseError) {}

void PatchTracker::Follow(const cv::Mat3b& picture, double seconds) {
  constexpr float kErrorWhenHidden = 3;  // Times the usual one.
  constexpr double kLongestSearchSeconds = 3, kReachASecond = 40, kLearningSeconds = 0.4;
  const double step = std::clamp(seconds - std::exchange(seconds_, seconds), 1e-3, 0.25);
  const auto inside = [&](cv::Point2f point) {
    return cv::Point2f(std::clamp(point.x, 0.0F, static_cast<float>(picture.cols - 1)),
                       std::clamp(point.y, 0.0F, static_cast<float>(picture.rows - 1)));
  };
  const cv::Point2f expected = inside(place_ + velocity_ * step);
  const int reach = kPatchRadius + cvRound(kReachASecond * std::min(hidden_seconds_, 0.75));
  cv::Mat1f errors;
  cv::Mat3f roots;
  cv::sqrt(weights_, roots);
  cv::matchTemplate(PixelsAround(picture, expected, kPatchRadius + reach), looks_, errors, cv::TM_SQDIFF, roots);
  // Between places that look alike, the nearer wins.
  for (auto error = errors.begin(); error != errors.end(); ++error) {
    const cv::Point shift = error.pos() - cv::Point(reach, reach);
    *error += usual_error_ / 2 * static_cast<float>(shift.ddot(shift) / (reach * reach));
  }
  double least = 0;
  cv::Point best;
  cv::minMaxLoc(errors, &least, nullptr, &best);

  // What stays changed for long has changed its looks.
  if (least > kErrorWhenHidden * usual_error_ * (1 + std::pow(hidden_seconds_ / kLongestSearchSeconds, 2) * 4)) {
    hidden_seconds_ += step;
    place_ = expected;
    velocity_ *= std::exp(-step / kLongestSearchSeconds);
    return;
  }
  const cv::Point2f found = inside(expected + cv::Point2f(best - cv::Point(reach, reach)));
  const auto rate = static_cast<float>(1 - std::exp(-step / kLearningSeconds));
  if (std::exchange(hidden_seconds_, 0) == 0) velocity_ += ((found - place_) / step - velocity_) * rate;
  place_ = found;
  usual_error_ = std::max(std::lerp(usual_error_, static_cast<float>(least), rate), kNoiseError);
  Learn(picture, rate);
}

void PatchTracker::Learn(const cv::Mat3b& picture, float rate) {
  cv::accumulateWeighted(PixelsAround(picture, place_, kPatchRadius), looks_, rate);
  cv::accumulateWeighted(WeightsOfSubject(picture, place_), weights_, rate / 2);
}

cv::Rect2f PatchTracker::box() const {
  const cv::Point2f half(kPatchRadius, kPatchRadius);
  return {place_ - half, place_ + half};
}

}  // namespace fovea
