#include "src/motion/local_motion.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "src/motion/camera_motion.h"

namespace fovea {
namespace {

// Warps `earlier` to the camera of `later`; `back` takes a pixel of the later picture to the earlier one. What has just
// come into view is taken from `later`. A short run of pixels shares one shift, which is many times faster than
// cv::warpAffine and as good for the camera's small rotations.
cv::Mat1b CompensateCamera(const cv::Mat1b& earlier, const cv::Mat1b& later, const cv::Matx23f& back) {
  constexpr int kRun = 16;
  constexpr int kSteps = 16;  // Of a pixel, on each axis.
  cv::Mat1b result = later.clone();
  for (int y = 0; y < later.rows; ++y) {
    for (int run = 0; run < later.cols; run += kRun) {
      const int x = std::min(run, later.cols - kRun);
      const cv::Vec2f middle = back * cv::Vec3f(static_cast<float>(x) + (kRun - 1) / 2.F, static_cast<float>(y), 1);
      const int u = cvRound(kSteps * middle[0]) - kSteps * (kRun - 1) / 2, v = cvRound(kSteps * middle[1]);
      if (u < 0 || v < 0 || u > kSteps * (earlier.cols - kRun) || v > kSteps * (earlier.rows - 1)) continue;
      const uint16_t right = u % kSteps, below = v % kSteps, left = kSteps - right, above = kSteps - below;
      const uint8_t* upper = &earlier(v / kSteps, u / kSteps);
      const uint8_t* lower = below > 0 ? upper + earlier.step : upper;
      const int next = right > 0 ? 1 : 0;
      uint8_t* to = &result(y, x);
#pragma omp simd
      for (int i = 0; i < kRun; ++i) {
        const uint16_t top = left * upper[i] + right * upper[i + next];
        const uint16_t bottom = left * lower[i] + right * lower[i + next];
        to[i] = static_cast<uint16_t>(above * top + below * bottom + 128) >> 8;
      }
    }
  }
  return result;
}

template <typename Image>
Image HalfOf(const Image& image) {
  Image half;
  cv::resize(image, half, image.size() / 2, 0, 0, cv::INTER_AREA);
  return half;
}

Map InFloats(const cv::Mat1b& image) {
  Map floats;
  image.convertTo(floats, CV_32F);
  return floats;
}

Map Pooled(const Map& map, int side) {
  Map pooled;
  cv::sepFilter2D(map, pooled, CV_32F, Map(1, side, 1.F / side), Map(1, side, 1.F / side));
  return pooled;
}

// The derivatives of two pictures in x, y and time, less any change of exposure.
struct Derivatives {
  Map x, y, t;

  Derivatives(const cv::Mat1b& before, const cv::Mat1b& after)
      : x(after.size(), 0.F), y(after.size(), 0.F), t(after.size(), 0.F) {
    const auto exposure = static_cast<float>((cv::sum(after)[0] - cv::sum(before)[0]) / after.size().area());
    for (int row = 1; row + 1 < after.rows; ++row) {
      const uint8_t *a = before[row], *b = after[row];
      const auto line = static_cast<ptrdiff_t>(after.step);
      float *across = x[row], *down = y[row], *onward = t[row];
      const int end = after.cols - 1;
#pragma omp simd
      for (int i = 1; i < end; ++i) {
        across[i] = 0.25F * static_cast<float>(a[i + 1] + b[i + 1] - a[i - 1] - b[i - 1]);
        down[i] = 0.25F * static_cast<float>(a[i + line] + b[i + line] - a[i - line] - b[i - line]);
        onward[i] = static_cast<float>(b[i] - a[i]) - exposure;
      }
    }
  }
};

constexpr float kGradientFloor = 16;  // A squared gradient. Where there is less texture, motion is taken to be slight.

// Change over contrast. It ignores direction, and so also counts what flaps or deforms.
Map Speed(const Derivatives& gradients) {
  Map change, contrast, speed;
  cv::multiply(gradients.t, gradients.t, change);
  cv::multiply(gradients.x, gradients.x, contrast);
  cv::accumulateSquare(gradients.y, contrast);
  constexpr float kNoise = 0.5;
  cv::divide(cv::max(Pooled(HalfOf(change), 3) - kNoise, 0), Pooled(HalfOf(contrast), 3) + kGradientFloor, speed, 0.25);
  cv::sqrt(speed, speed);
  return speed;
}

// Backward flow: one Lucas-Kanade step, followed by the inverse of the camera's motion.
cv::Mat2f BackwardFlow(const Derivatives& gradients, const cv::Matx23f& back) {
  constexpr int kWindow = 5;
  constexpr float kFarthest = 2;
  const auto pooled = [](const Map& a, const Map& b) { return Pooled(Map(a.mul(b)), kWindow); };
  const Map xx = pooled(gradients.x, gradients.x), xy = pooled(gradients.x, gradients.y),
            yy = pooled(gradients.y, gradients.y);
  const Map xt = pooled(gradients.x, gradients.t), yt = pooled(gradients.y, gradients.t);
  cv::Mat2f origins(xx.size());
  const int columns = origins.cols;
  for (int y = 0; y < origins.rows; ++y) {
    const float *pxx = xx[y], *pxy = xy[y], *pyy = yy[y], *pxt = xt[y], *pyt = yt[y];
    float* to = origins.ptr<float>(y);
#pragma omp simd
    for (int x = 0; x < columns; ++x) {
      const float a = pxx[x] + kGradientFloor, b = pxy[x], c = pyy[x] + kGradientFloor, scale = 1 / (a * c - b * b);
      const float u = static_cast<float>(x) + std::clamp(scale * (c * pxt[x] - b * pyt[x]), -kFarthest, kFarthest);
      const float v = static_cast<float>(y) + std::clamp(scale * (a * pyt[x] - b * pxt[x]), -kFarthest, kFarthest);
      to[2 * x] = back(0, 0) * u + back(0, 1) * v + back(0, 2);
      to[2 * x + 1] = back(1, 0) * u + back(1, 1) * v + back(1, 2);
    }
  }
  return origins;
}

Map Change(const cv::Mat1b& before, const cv::Mat1b& after) {
  constexpr int kNoise = 2;
  cv::Mat1b difference;
  cv::absdiff(before, after, difference);
  cv::subtract(difference, kNoise, difference);
  return HalfOf(InFloats(HalfOf(difference)));
}

}  // namespace

LocalMotion MeasureLocalMotion(const Frame& earlier, const Frame& later) {
  const Similarity camera = EstimateCameraMotion(earlier, later).background;
  const auto back = [&](View view) {
    return cv::Matx23f(camera.Inverse().InView(later.size(view), later.display_size()));
  };
  const cv::Mat1b& after = later.Gray(View::k352);
  const cv::Mat1b before = CompensateCamera(earlier.Gray(View::k352), after, back(View::k352));
  const cv::Mat1b half_before = HalfOf(before), half_after = HalfOf(after);
  const cv::Point2f centre = cv::Point2f(later.size(View::k88)) / 2;
  return {.origin = BackwardFlow({HalfOf(half_before), HalfOf(half_after)}, back(View::k88)),
          .speed = Speed({half_before, half_after}),
          .change = Change(before, after),
          .pan = centre - cv::Point2f(back(View::k88) * cv::Vec3f(centre.x, centre.y, 1))};
}

}  // namespace fovea
