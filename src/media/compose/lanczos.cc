#include "src/media/compose/lanczos.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <opencv2/core/utility.hpp>

#include "src/media/compose/lanczos_kernels.h"

namespace fovea {
namespace {

constexpr int kLobes = 3;
constexpr int kStepsInLobe = 1024;

const auto& LanczosTable() {
  static const auto table = [] {
    std::array<float, kLobes * kStepsInLobe + 1> values = {1};
    for (size_t i = 1; i + 1 < values.size(); ++i) {
      const double angle = std::numbers::pi * static_cast<double>(i) / kStepsInLobe;
      values[i] = static_cast<float>(kLobes * std::sin(angle) * std::sin(angle / kLobes) / (angle * angle));
    }
    return values;
  }();
  return table;
}

// The weights along one axis.
struct LanczosTaps {
  LanczosTaps(double start, double length, int samples, int results) : firsts(results) {
    used.start = std::clamp(cvRound(start), 0, samples - 1);
    used.end = std::clamp(cvRound(start + length), used.start + 1, samples);
    const double step = length / results, width = std::max(step, 1.0);
    const int reach = cvCeil(kLobes * width);
    const auto& table = LanczosTable();
    weights = cv::Mat1f::zeros(results, std::min(2 * reach, used.size()));
    for (int i = 0; i < results; ++i) {
      const double centre = start + (i + 0.5) * step - 0.5 - used.start;
      const int lowest = cvFloor(centre) - reach + 1;
      firsts[i] = std::clamp(lowest, 0, used.size() - weights.cols);
      const std::span<float> row(weights[i], weights.cols);
      float sum = 0;
      for (int at = lowest; at < lowest + 2 * reach; ++at) {
        const float weight = table[cvRound(std::min<double>(std::abs(at - centre) / width, kLobes) * kStepsInLobe)];
        row[std::clamp(at, 0, used.size() - 1) - firsts[i]] += weight;
        sum += weight;
      }
      for (float& weight : row) weight /= sum;
    }
  }

  cv::Range used;           // The samples that count.
  std::vector<int> firsts;  // Of each result, from the first of those.
  cv::Mat1f weights;        // A row for each result.
};

// Past the last row, the band repeats that one.
template <typename Sample>
void TurnBand(const cv::Mat& cut, int top, cv::Mat1f& band) {
  std::array<const Sample*, kLanczosBand> rows;
  for (int i = 0; i < kLanczosBand; ++i) rows[i] = cut.ptr<Sample>(std::min(top + i, cut.rows - 1));
  float* to = band[0];
  for (int x = 0, width = cut.cols; x < width; ++x) {
#pragma GCC unroll 16
    for (const Sample* row : rows) *to++ = row[x];
  }
}

// Rows are resampled across as they are needed, into a ring that stays in the cache.
template <typename Sample>
void ResampleCut(const cv::Mat& cut, const LanczosTaps& across, const LanczosTaps& down, float highest,
                 cv::Mat& target) {
  const int taps = down.weights.cols, width = static_cast<int>(cv::alignSize(target.cols, 2 * kLanczosBand));
  cv::Mat1f ring = cv::Mat1f::zeros(static_cast<int>(cv::alignSize(taps, kLanczosBand)) + kLanczosBand, width);
  cv::Mat1f band(cut.cols, kLanczosBand);
  std::vector<const float*> rows(taps);
  std::vector<Sample> line(width);
  for (int y = 0, ready = 0; y < target.rows; ++y) {
    for (; ready < down.firsts[y] + taps; ready += kLanczosBand) {
      TurnBand<Sample>(cut, ready, band);
      const int top = ready % ring.rows;
      WeighAcross(band, across.firsts, across.weights, ring.rowRange(top, top + kLanczosBand));
    }
    for (int tap = 0; tap < taps; ++tap) rows[tap] = ring[(down.firsts[y] + tap) % ring.rows];
    WeighDown(rows, down.weights[y], width, highest, line.data());
    std::copy_n(line.data(), target.cols, target.ptr<Sample>(y));
  }
}

}  // namespace

void ResampleLanczos(const cv::Mat& plane, const cv::Rect2d& part, float highest, cv::Mat target) {
  const LanczosTaps across(part.x, part.width, plane.cols, target.cols);
  const LanczosTaps down(part.y, part.height, plane.rows, target.rows);
  const auto resample = plane.depth() == CV_8U ? ResampleCut<uint8_t> : ResampleCut<uint16_t>;
  resample(plane(down.used, across.used), across, down, highest, target);
}

}  // namespace fovea
