#include "src/saliency/learned/learned_density.h"

#include <cmath>

#include <opencv2/imgproc.hpp>

namespace fovea::saliency {
namespace {

// Between those of the datasets, as in training/gaze/viewing.py.
constexpr float kCenterPull = 1.5;
constexpr double kGazeScatter = 0.011;  // A share of the square root of the area.

// The video network has learned its datasets' pull. On a dataset that it has not seen, this much more does best.
constexpr float kMorePullOnVideo = 0.7F;

constexpr double kStrayShare = 0.004;  // Of the gaze, which lands anywhere.

float SquaredFromCenter(int cell, int cells, float extent) {
  const float distance = static_cast<float>(2 * cell + 1 - cells) / extent;
  return distance * distance;
}

}  // namespace

Map WithVideoAnswer(const Map& logits, const cv::Mat& answer, double share) {
  cv::Mat2f fine;
  cv::resize(answer, fine, answer.size() * 2);
  Map result(logits.size());
  const auto weight = static_cast<float>(share);
  for (int y = 0; y < logits.rows; ++y) {
    for (int x = 0; x < logits.cols; ++x)
      result(y, x) = logits(y, x) + weight * (fine(y, x)[0] * logits(y, x) + fine(y, x)[1]);
  }
  return result;
}

Map LearnedSaliency(const Map& logits, double video_share, cv::Rect inside, cv::Size2f extent, cv::Size size) {
  const float pull = kCenterPull + kMorePullOnVideo * static_cast<float>(video_share);
  Map pulled(logits.size());
  for (int y = 0; y < logits.rows; ++y) {
    const float down = SquaredFromCenter(y, logits.rows, extent.height);
    const float* from = logits[y];
    float* to = pulled[y];
    for (int x = 0, columns = logits.cols; x < columns; ++x)
      to[x] = from[x] - pull * (down + SquaredFromCenter(x, columns, extent.width));
  }
  double peak = 0;
  cv::minMaxIdx(pulled, nullptr, &peak);
  cv::exp(pulled - peak, pulled);

  Map map = Map::zeros(size);
  cv::GaussianBlur(pulled, map(inside), {5, 5}, kGazeScatter * std::sqrt(extent.area()));
  const double floor = kStrayShare * cv::mean(map)[0];
  peak = cv::norm(map, cv::NORM_INF) + floor;
  map.convertTo(map, CV_32F, 1 / peak, floor / peak);
  return cv::min(map, 1);
}

}  // namespace fovea::saliency
