#pragma once

#include <vector>

#include <opencv2/core/mat.hpp>

namespace fovea {

// A sensor that looks at the centre of a picture through rings of receptors. Within the uniform radius the rings are a
// pixel apart; beyond it, their spacing and the receptors' size grow in proportion to the radius. Immutable.
class LogPolarSensor {
 public:
  static constexpr float kMinShare = 1.F / 32, kDefaultShare = 1.F / 8, kMaxShare = 1.F / 2;

  // For gray views of this size. `uniform_share` is the uniform radius over the longer side.
  explicit LogPolarSensor(cv::Size size, float uniform_share = kDefaultShare);

  cv::Size size() const { return size_; }

  // Between pixels and receptors, whose x is the wedge, clockwise from the right, and whose y is the ring.
  cv::Point2f ToReceptor(cv::Point2f pixel) const;
  cv::Point2f ToPixel(cv::Point2f receptor) const;

  // The distance between receptors around a pixel, in pixels; at least 1.
  float Spacing(cv::Point2f pixel) const;

  // The receptors' values for a picture of size(): a row for each ring, and a column for each wedge.
  cv::Mat1b Sample(const cv::Mat1b& gray) const;

  // The receptors' values laid out as a picture again: sharp in the middle, blurred towards the rim.
  cv::Mat1b Reconstruct(const cv::Mat1b& receptors) const;

 private:
  cv::Size size_;
  cv::Point2f centre_;
  float uniform_radius_;
  int wedges_;
  int rings_;
  std::vector<float> cosines_, sines_;     // Of each wedge.
  cv::Mat pixel_cells_, pixel_fractions_;  // Each pixel's place among the receptors, for cv::remap.
};

}  // namespace fovea
