#include "src/gaze/attention.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "src/frame/parabola.h"

namespace fovea {
namespace {

// As shares of the picture's longer side, which usually spans about 30 degrees of the viewer's field.
constexpr double kBlurSigma = 0.02;
constexpr double kInhibitionSigma = 0.08;

constexpr double kMemorySeconds = 0.1;
constexpr float kNegligibleShare = 0.05F;

// `cell` is no lower than its neighbours.
Peak Refine(const Map& map, cv::Point cell) {
  const auto [x, y] = cell;
  Peak peak{.place = cell, .height = map(cell)};
  if (x > 0 && x < map.cols - 1) peak.place.x += ParabolaPeak(map(y, x - 1), peak.height, map(y, x + 1));
  if (y > 0 && y < map.rows - 1) peak.place.y += ParabolaPeak(map(y - 1, x), peak.height, map(y + 1, x));
  return peak;
}

Peak HighestOf(const Map& map) {
  cv::Point cell;
  cv::minMaxLoc(map, nullptr, nullptr, nullptr, &cell);
  return Refine(map, cell);
}

std::vector<float> Bell(int length, double center, double sigma) {
  std::vector<float> bell(length);
  for (int i = 0; i < length; ++i) bell[i] = std::exp(static_cast<float>(-0.5 * std::pow((i - center) / sigma, 2)));
  return bell;
}

void Inhibit(Map& map, cv::Point2f place) {
  const double sigma = kInhibitionSigma * std::max(map.cols, map.rows);
  const std::vector<float> across = Bell(map.cols, place.x, sigma);
  const std::vector<float> down = Bell(map.rows, place.y, sigma);
  for (int y = 0; y < map.rows; ++y) {
    float* row = map[y];
    const float height = down[y];
#pragma omp simd
    for (size_t x = 0; x < across.size(); ++x) row[x] *= 1 - height * across[x];
  }
}

}  // namespace

void Attention::Add(const Map& density, double seconds) {
  Map blurred;
  cv::GaussianBlur(density, blurred, {}, kBlurSigma * std::max(density.cols, density.rows));
  const double kept = std::exp(-seconds / kMemorySeconds);
  if (!empty()) cv::addWeighted(map_, kept, blurred, 1 - kept, 0, blurred);
  map_ = blurred;
}

Peak Attention::Highest() const { return HighestOf(map_); }

float Attention::HeightWithin(cv::Rect cells) const {
  cells &= cv::Rect({}, map_.size());
  double height = 0;
  if (!cells.empty()) cv::minMaxIdx(map_(cells), nullptr, &height);
  return static_cast<float>(height);
}

void Attention::Shift(cv::Point2f cells) {
  if (!empty()) cv::warpAffine(map_.clone(), map_, cv::Matx23f(1, 0, cells.x, 0, 1, cells.y), map_.size());
}

Peak Attention::Uphill(cv::Point2f start) const {
  cv::Point cell(std::clamp(cvRound(start.x), 0, map_.cols - 1), std::clamp(cvRound(start.y), 0, map_.rows - 1));
  while (true) {
    cv::Point best = cell;
    for (int y = std::max(cell.y - 1, 0); y <= std::min(cell.y + 1, map_.rows - 1); ++y) {
      for (int x = std::max(cell.x - 1, 0); x <= std::min(cell.x + 1, map_.cols - 1); ++x) {
        if (map_(y, x) > map_(best)) best = {x, y};
      }
    }
    if (best == cell) return Refine(map_, cell);
    cell = best;
  }
}

std::vector<Peak> Attention::Scan(int count) const {
  std::vector<Peak> peaks;
  Map left = map_.clone();
  while (std::ssize(peaks) < count) {
    if (!peaks.empty()) Inhibit(left, peaks.back().place);
    const Peak peak = HighestOf(left);
    if (!peaks.empty() && peak.height < kNegligibleShare * peaks.front().height) break;
    peaks.push_back(peak);
  }
  return peaks;
}

}  // namespace fovea
