#include "tests/saliency/reference/steps.h"

#include <cmath>

#include "tests/saliency/reference/reference.h"
#include "tests/support/footage.h"

namespace fovea::reference {

Planes Split(const cv::Mat3b& image, double scale) {
  cv::Mat values;
  image.convertTo(values, CV_64F, scale);
  Planes planes;
  for (int c = 0; c < 3; ++c) cv::extractChannel(values, planes[c], c);
  return planes;
}

Planes Lab8(const cv::Mat3b& bgr) {
  cv::Mat3b lab;
  cv::cvtColor(bgr, lab, cv::COLOR_BGR2Lab);
  return Split(lab);
}

double Max(const Plane& plane) { return *std::max_element(plane.begin(), plane.end()); }

bool IsFlat(const Plane& plane) { return Max(plane) + Max(-plane) < 1e-9; }

Plane Unit(const Plane& plane) {
  if (IsFlat(plane)) return Plane::zeros(plane.size());
  const double low = -Max(-plane);
  return (plane - low) / (Max(plane) - low);
}

Plane Power(const Plane& plane, double exponent) {
  Plane result = plane.clone();
  for (double& value : result) value = std::pow(std::max(value, 0.0), exponent);
  return result;
}

Plane Resize(const Plane& plane, cv::Size size) {
  Plane across;
  Plane result;
  cv::resize(plane, across, {size.width, plane.rows}, 0, 0,
             size.width < plane.cols ? cv::INTER_AREA : cv::INTER_LINEAR);
  cv::resize(across, result, size, 0, 0, size.height < plane.rows ? cv::INTER_AREA : cv::INTER_LINEAR);
  return result;
}

double MeanOver(const Plane& integral, cv::Rect area) {
  const cv::Point end = area.br();
  return (integral(end) - integral(area.y, end.x) - integral(end.y, area.x) + integral(area.tl())) / area.area();
}

Plane AttendToFoci(const Plane& map, double threshold) {
  cv::Mat1f distance;
  cv::distanceTransform(map <= threshold, distance, cv::DIST_L2, cv::DIST_MASK_PRECISE);
  return map.mul(1 - Unit(Plane(distance)));
}

int Mirror(int index, int length) {
  while (index < 0 || index >= length) index = index < 0 ? -1 - index : 2 * length - 1 - index;
  return index;
}

double Likeness(const cv::Mat1f& map, const cv::Mat1d& expected) {
  cv::Mat1f enlarged;
  cv::resize(map, enlarged, expected.size(), 0, 0, cv::INTER_LINEAR);
  return Correlation(enlarged, expected);
}

}  // namespace fovea::reference
