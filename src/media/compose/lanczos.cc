#include "src/media/compose/lanczos.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <opencv2/core.hpp>

namespace fovea {
namespace {

constexpr int kLobes = 3;
constexpr int kLanes = 16;  // This many results are summed side by side.
using Lanes = std::array<float, kLanes>;

double LanczosAt(double distance) {
  const double angle = std::numbers::pi * distance;
  if (std::abs(distance) < 1e-9) return 1;
  return std::abs(distance) < kLobes ? kLobes * std::sin(angle) * std::sin(angle / kLobes) / (angle * angle) : 0;
}

// The weights along one axis.
struct LanczosTaps {
  LanczosTaps(double start, double length, int samples, int results) : firsts(results) {
    used.start = std::clamp(cvRound(start), 0, samples - 1);
    used.end = std::clamp(cvRound(start + length), used.start + 1, samples);
    const double step = length / results, width = std::max(step, 1.0);
    const int reach = cvCeil(kLobes * width);
    weights = cv::Mat1f::zeros(results, std::min(2 * reach, used.size()));
    for (int i = 0; i < results; ++i) {
      const double centre = start + (i + 0.5) * step - 0.5 - used.start;
      const int lowest = cvFloor(centre) - reach + 1;
      firsts[i] = std::clamp(lowest, 0, used.size() - weights.cols);
      double sum = 0;
      for (int at = lowest; at < lowest + 2 * reach; ++at) {
        const double weight = LanczosAt((at - centre) / width);
        weights(i, std::clamp(at, 0, used.size() - 1) - firsts[i]) += static_cast<float>(weight);
        sum += weight;
      }
      for (int tap = 0; tap < weights.cols; ++tap) weights(i, tap) /= static_cast<float>(sum);
    }
  }

  // One result of each of kLanes lines. A line's samples are `stride` apart, and the lines start side by side.
  Lanes Apply(int result, const float* lines, size_t stride) const {
    Lanes sums = {};
    const float* sample = lines + firsts[result] * stride;
    for (const float *weight = weights[result], *end = weight + weights.cols; weight < end;
         ++weight, sample += stride) {
#pragma GCC unroll kLanes
      for (int lane = 0; lane < kLanes; ++lane) sums[lane] += *weight * sample[lane];
    }
    return sums;
  }

  cv::Range used;           // The samples that count.
  std::vector<int> firsts;  // Of each result, from the first of those.
  cv::Mat1f weights;        // A row for each result.
};

template <typename Sample>
cv::Mat1f ResampleAcross(const cv::Mat_<Sample>& cut, const LanczosTaps& taps) {
  const int width = taps.weights.rows;
  cv::Mat1f result(static_cast<int>(cv::alignSize(cut.rows, kLanes)), static_cast<int>(cv::alignSize(width, kLanes)));
  result.colRange(width, result.cols) = 0;
  cv::Mat1f band = cv::Mat1f::zeros(cut.cols, kLanes);  // Rows of the cut, transposed.
  const size_t stride = result.cols;
  for (int top = 0; top < cut.rows; top += kLanes) {
    for (int lane = 0; lane < std::min(kLanes, cut.rows - top); ++lane) {
      float* to = band[0] + lane;
      for (const Sample *from = cut[top + lane], *end = from + cut.cols; from < end; to += kLanes) *to = *from++;
    }
    for (int x = 0; x < width; ++x) {
      const Lanes sums = taps.Apply(x, band[0], kLanes);
      float* const to = result[top] + x;
#pragma GCC unroll kLanes
      for (int lane = 0; lane < kLanes; ++lane) to[lane * stride] = sums[lane];
    }
  }
  return result;
}

}  // namespace

void ResampleLanczos(const cv::Mat& plane, const cv::Rect2d& part, float highest, cv::Mat target) {
  const LanczosTaps across(part.x, part.width, plane.cols, target.cols);
  const LanczosTaps down(part.y, part.height, plane.rows, target.rows);
  const cv::Mat cut = plane(down.used, across.used);
  const bool deep = plane.depth() != CV_8U;
  const cv::Mat1f wide = deep ? ResampleAcross<uint16_t>(cut, across) : ResampleAcross<uint8_t>(cut, across);
  cv::Mat1f line(1, wide.cols);
  for (int y = 0; y < target.rows; ++y) {
    for (int x = 0; x < wide.cols; x += kLanes) std::ranges::copy(down.Apply(y, wide[0] + x, wide.cols), line[0] + x);
    if (deep) cv::min(line, highest, line);
    line.colRange(0, target.cols).convertTo(target.row(y), target.type());
  }
}

}  // namespace fovea
