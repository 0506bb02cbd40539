#include "src/motion/local_motion.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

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

// The mean over a square, with mirrored edges. On maps this small, OpenCV's filters spend most of their time starting.
template <int kSide>
Map Pooled(const Map& map) {
  constexpr int kReach = kSide / 2;
  const auto mirrored = [](int index, int count) {
    return cv::borderInterpolate(index, count, cv::BORDER_REFLECT_101);
  };
  const int columns = map.cols;
  Map pooled(map.size());
  std::vector<float> padded(columns + 2 * kReach);
  float* const means = padded.data() + kReach;
  for (int y = 0; y < map.rows; ++y) {
    std::array<const float*, kSide> rows{};
    for (int i = 0; i < kSide; ++i) rows[i] = map[mirrored(y + i - kReach, map.rows)];
    const auto write_means = [&](float* to) {
#pragma omp simd
      for (int x = 0; x < columns; ++x) {
        float sum = rows[0][x];
#pragma GCC unroll 4
        for (int i = 1; i < kSide; ++i) sum += rows[i][x];
        to[x] = sum * (1.F / kSide);
      }
    };
    write_means(means);
    for (int i = 1; i <= kReach; ++i) {
      means[-i] = means[mirrored(-i, columns)];
      means[columns - 1 + i] = means[mirrored(columns - 1 + i, columns)];
    }
    for (int i = 0; i < kSide; ++i) rows[i] = &padded[i];
    write_means(pooled[y]);
  }
  return pooled;
}

// The derivatives of two pictures in x, y and time, less any change of exposure.
struct Derivatives {
  Map x, y, t;

  Derivatives(const cv::Mat1b& before, const cv::Mat1b& after)
      : x(Map::zeros(after.size())), y(Map::zeros(after.size())), t(Map::zeros(after.size())) {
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

Map Product(const Map& a, const Map& b) {
  Map product;
  cv::multiply(a, b, product);
  return product;
}

Map Squared(const Map& map) { return Product(map, map); }

// Change over contrast, in cells, from their squares in pixels of View::k176. It ignores direction, and so also counts
// what flaps or deforms.
Map Speed(const Map& change, const Map& contrast) {
  constexpr float kNoise = 0.5;
  Map speed(change.size());
  const float *changes = change[0], *contrasts = contrast[0];
  float* const speeds = speed[0];
  const auto count = static_cast<int>(speed.total());
#pragma omp simd
  for (int i = 0; i < count; ++i)
    speeds[i] = std::sqrt(0.25F * std::max(changes[i] - kNoise, 0.F) / (contrasts[i] + kGradientFloor));
  return speed;
}

// For each cell, the squared change that is left once it has moved by its shift. `gradients` are twice as fine.
Map Unexplained(const Derivatives& gradients, const cv::Mat2f& shifts) {
  Map result(shifts.size(), 0.F);
  for (int y = 0; y < gradients.t.rows; ++y) {
    const float *across = gradients.x[y], *down = gradients.y[y], *onward = gradients.t[y];
    const auto* shift = shifts.ptr<float>(y / 2);
    float* const to = result[y / 2];
    const int columns = result.cols;
#pragma omp simd
    for (int x = 0; x < columns; ++x) {
      const float u = 2 * shift[2 * x], v = 2 * shift[2 * x + 1];
      const float left = onward[2 * x] - u * across[2 * x] - v * down[2 * x];
      const float right = onward[2 * x + 1] - u * across[2 * x + 1] - v * down[2 * x + 1];
      to[x] += 0.25F * (left * left + right * right);
    }
  }
  return result;
}

// Which explains a cell better: that it moves with the background, or that it stays in its place on the screen. Each
// argument is the squared change that is left under one of them.
Map Held(const Map& with_background, const Map& on_screen) {
  constexpr float kNoise = 4;
  Map held;
  cv::divide(with_background - on_screen, with_background + on_screen + kNoise, held);
  return held;
}

// Backward flow, apart from the camera's motion: one Lucas-Kanade step.
cv::Mat2f LocalShifts(const Derivatives& gradients) {
  constexpr int kWindow = 5;
  constexpr float kFarthest = 2;
  const auto pooled = [](const Map& a, const Map& b) { return Pooled<kWindow>(Product(a, b)); };
  const Map xx = pooled(gradients.x, gradients.x), xy = pooled(gradients.x, gradients.y),
            yy = pooled(gradients.y, gradients.y);
  const Map xt = pooled(gradients.x, gradients.t), yt = pooled(gradients.y, gradients.t);
  cv::Mat2f shifts(xx.size());
  const int columns = shifts.cols;
  for (int y = 0; y < shifts.rows; ++y) {
    const float *pxx = xx[y], *pxy = xy[y], *pyy = yy[y], *pxt = xt[y], *pyt = yt[y];
    auto* to = shifts.ptr<float>(y);
#pragma omp simd
    for (int x = 0; x < columns; ++x) {
      const float a = pxx[x] + kGradientFloor, b = pxy[x], c = pyy[x] + kGradientFloor, scale = 1 / (a * c - b * b);
      to[2 * x] = std::clamp(scale * (c * pxt[x] - b * pyt[x]), -kFarthest, kFarthest);
      to[2 * x + 1] = std::clamp(scale * (a * pyt[x] - b * pxt[x]), -kFarthest, kFarthest);
    }
  }
  return shifts;
}

// Each cell's shift, followed by the inverse of the camera's motion.
cv::Mat2f Origins(const cv::Mat2f& shifts, const cv::Matx23f& back) {
  cv::Mat2f origins(shifts.size());
  const int columns = origins.cols;
  for (int y = 0; y < origins.rows; ++y) {
    const auto* shift = shifts.ptr<float>(y);
    auto* to = origins.ptr<float>(y);
#pragma omp simd
    for (int x = 0; x < columns; ++x) {
      const float u = static_cast<float>(x) + shift[2 * x], v = static_cast<float>(y) + shift[2 * x + 1];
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
  const Derivatives fine(half_before, half_after), coarse(HalfOf(half_before), HalfOf(half_after));
  const cv::Mat2f shifts = LocalShifts(coarse);
  Map fine_contrast = Squared(fine.x);
  cv::accumulateSquare(fine.y, fine_contrast);
  const Map contrast = HalfOf(fine_contrast), pooled_contrast = Pooled<3>(contrast);
  const Map screen_change = Pooled<3>(Squared(Derivatives(earlier.Gray(View::k88), later.Gray(View::k88)).t));
  const cv::Point2f centre = cv::Point2f(later.size(View::k88)) / 2;
  return {.origin = Origins(shifts, back(View::k88)),
          .speed = Speed(Pooled<3>(HalfOf(Squared(fine.t))), pooled_contrast),
          .change = Change(before, after),
          .strain = Speed(Unexplained(fine, shifts), contrast),
          .screen_speed = Speed(screen_change, pooled_contrast),
          .held = Held(Pooled<3>(Squared(coarse.t)), screen_change),
          .pan = centre - cv::Point2f(back(View::k88) * cv::Vec3f(centre.x, centre.y, 1))};
}

}  // namespace fovea
