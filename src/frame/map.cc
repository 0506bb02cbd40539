#include "fovea/frame/map.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

namespace fovea {

Map UnitRange(const Map& map) {
  double low = 0;
  double high = 0;
  cv::minMaxIdx(map, &low, &high);
  if (high - low <= 1e-6 * std::max(std::abs(low), std::abs(high))) return Map::zeros(map.size());
  Map result;
  cv::subtract(map, low, result);  // In two steps, so that the minimum becomes exactly 0.
  result.convertTo(result, CV_32F, 1 / (high - low));
  return result;
}

Map ToDensity(const Map& map) {
  const double sum = cv::sum(map)[0];
  if (sum <= 0) return {map.size(), 1.F / static_cast<float>(map.total())};
  Map result;
  map.convertTo(result, CV_32F, 1 / sum);
  return result;
}

Map Resample(const Map& map, cv::Size size) {
  if (map.size() == size) return map;
  const bool shrinking = size.width <= map.cols && size.height <= map.rows;
  Map result;
  cv::resize(map, result, size, 0, 0, shrinking ? cv::INTER_AREA : cv::INTER_LINEAR);
  return result;
}

}  // namespace fovea
