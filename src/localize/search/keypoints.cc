#include "src/localize/search/keypoints.h"

#include <algorithm>
#include <cstring>

#include <opencv2/imgproc.hpp>

#include "src/frame/parabola.h"

namespace fovea::localize {
namespace {

void HessianDeterminants(const cv::Mat1f& smooth, int y, int left, int count, float* determinants) {
  const float *above = smooth[y - 1] + left, *row = smooth[y] + left, *below = smooth[y + 1] + left;
#pragma omp simd
  for (int x = 0; x < count; ++x) {
    const float xx = row[x - 1] + row[x + 1] - 2 * row[x], yy = above[x] + below[x] - 2 * row[x];
    const float xy = (above[x - 1] + below[x + 1] - above[x + 1] - below[x - 1]) / 4;
    determinants[x] = xx * yy - xy * xy;
  }
}

// The three rows have a spare value at each end.
void MarkPeaks(const float* above, const float* row, const float* below, int count, uint8_t* marks) {
  constexpr float kFaintest = 0.02F;  // Fainter peaks are mostly noise.
  const auto larger = [](float a, float b) { return a > b ? a : b; };
#pragma omp simd
  for (int x = 0; x < count; ++x) {
    const float before = larger(larger(above[x], above[x + 1]), larger(above[x + 2], row[x]));
    const float after = larger(larger(below[x], below[x + 1]), larger(below[x + 2], row[x + 2]));
    marks[x] = row[x + 1] > larger(larger(before, after), kFaintest);
  }
}

}  // namespace

cv::Mat1f SmoothForKeypoints(const cv::Mat1f& image) {
  constexpr float kSigma = 1.5F;
  static const cv::Mat kernel = cv::getGaussianKernel(9, kSigma, CV_32F);
  cv::Mat1f smooth;
  cv::sepFilter2D(image, smooth, CV_32F, kernel, kernel, {-1, -1}, 0, cv::BORDER_REPLICATE);
  return smooth;
}

std::vector<Keypoint> DetectKeypoints(const cv::Mat1f& smooth, cv::Rect area) {
  std::vector<Keypoint> keypoints;
  area &= cv::Rect(2, 2, smooth.cols - 4, smooth.rows - 4);
  if (area.empty()) return keypoints;
  const int width = area.width + 2;
  std::vector<float> rows(3 * static_cast<size_t>(width));
  std::vector<uint8_t> marks(area.width);
  float *above = rows.data(), *row = above + width, *below = row + width;
  HessianDeterminants(smooth, area.y - 1, area.x - 1, width, above);
  HessianDeterminants(smooth, area.y, area.x - 1, width, row);
  for (int y = area.y; y < area.br().y; ++y) {
    HessianDeterminants(smooth, y + 1, area.x - 1, width, below);
    MarkPeaks(above, row, below, area.width, marks.data());
    const uint8_t *mark = marks.data(), *end = mark + marks.size();
    for (; (mark = static_cast<const uint8_t*>(std::memchr(mark, 1, end - mark))) != nullptr; ++mark) {
      const int i = static_cast<int>(mark - marks.data()) + 1, x = area.x + i - 1;
      const cv::Point2f offset(ParabolaPeak(row[i - 1], row[i], row[i + 1]), ParabolaPeak(above[i], row[i], below[i]));
      keypoints.push_back({.centre = cv::Point2f(cv::Point(x, y)) + offset,
                           .strength = row[i],
                           .bright = 2 * smooth(y, x) > smooth(y, x - 1) + smooth(y, x + 1)});
    }
    std::swap(above, row);
    std::swap(row, below);
  }
  return keypoints;
}

}  // namespace fovea::localize
