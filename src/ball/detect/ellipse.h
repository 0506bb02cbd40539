#pragma once

#include <algorithm>
#include <cmath>

#include <opencv2/core/types.hpp>

namespace fovea {

// A ball's outline: a circle, stretched by motion blur or squashed by a bounce.
struct Ellipse {
  cv::Point2f centre;
  float radius = 0;  // The short half-axis.
  float length = 0;  // The long one.
  cv::Point2f axis{1, 0};

  // Both use coordinates in which the outline is the unit circle.
  cv::Point2f At(cv::Point2f unit) const {
    return centre + axis * (unit.x * length) + cv::Point2f(-axis.y, axis.x) * (unit.y * radius);
  }
  float SquaredNorm(cv::Point2f point) const {
    const cv::Point2f offset = point - centre;
    const float along = offset.dot(axis) / length, across = (axis.x * offset.y - axis.y * offset.x) / radius;
    return along * along + across * across;
  }

  float area() const { return static_cast<float>(CV_PI) * radius * length; }
  // About the share of the exposure for which a ball covers the middle of its streak.
  float Opacity() const { return std::clamp(1.2F * radius / length, 0.4F, 1.F); }
  Ellipse Grown(float pixels) const { return {centre, radius + pixels, length + pixels, axis}; }
  cv::Rect Bounds(cv::Size picture) const {
    const cv::Point2f half(std::hypot(length * axis.x, radius * axis.y), std::hypot(length * axis.y, radius * axis.x));
    return cv::Rect(cv::Point(centre - half), cv::Point(centre + half) + cv::Point(1, 1)) & cv::Rect({}, picture);
  }
};

// Fits an ellipse to weighted pixels by their image moments.
class EllipseMoments {
 public:
  void Add(cv::Point p, float weight) {
    const double x = weight * static_cast<double>(p.x), y = weight * static_cast<double>(p.y);
    total_ += weight, x_ += x, y_ += y, xx_ += x * p.x, xy_ += x * p.y, yy_ += y * p.y;
  }

  float total() const { return static_cast<float>(total_); }

  // The total must be positive. Each pixel stands for a square of this side.
  Ellipse Fit(int side) const {
    const double x = x_ / total_, y = y_ / total_, own = side * side / 12.0;
    const double xx = xx_ / total_ - x * x + own, xy = xy_ / total_ - x * y, yy = yy_ / total_ - y * y + own;
    const double mean = (xx + yy) / 2, spread = std::hypot((xx - yy) / 2, xy), angle = std::atan2(2 * xy, xx - yy) / 2;
    return {cv::Point2d(x, y), static_cast<float>(2 * std::sqrt(std::max(mean - spread, own))),
            static_cast<float>(2 * std::sqrt(mean + spread)), cv::Point2d(std::cos(angle), std::sin(angle))};
  }

 private:
  double total_ = 0, x_ = 0, y_ = 0, xx_ = 0, xy_ = 0, yy_ = 0;
};

// Calls `visit` for every `step`th pixel of every `step`th row.
template <typename Visit>
void ForPixels(cv::Rect area, int step, const Visit& visit) {
  for (int y = area.y; y < area.br().y; y += step) {
    for (int x = area.x; x < area.br().x; x += step) visit(cv::Point(x, y));
  }
}

// The step that leaves at least `samples` along `length`.
inline int StepFor(float length, float samples) { return std::max(1, static_cast<int>(length / samples)); }

}  // namespace fovea
