#include "fovea/localize/log_polar.h"

#include <algorithm>
#include <numbers>

#include <opencv2/imgproc.hpp>

#include "src/localize/sampling.h"

namespace fovea {
namespace {

constexpr float kFullTurn = 2 * std::numbers::pi_v<float>;

}  // namespace

LogPolarSensor::LogPolarSensor(cv::Size size, float uniform_share)
    : size_(size),
      centre_(cv::Point2f(cv::Point(size.width - 1, size.height - 1)) / 2),
      uniform_radius_(std::max(1.F, std::clamp(uniform_share, kMinShare, kMaxShare) *
                                        static_cast<float>(std::max(size.width, size.height)))),
      wedges_(cvRound(kFullTurn * uniform_radius_)),  // Makes the periphery's receptors square.
      rings_(cvCeil(ToReceptor({0, 0}).y) + 1) {
  for (int wedge = 0; wedge < wedges_; ++wedge) {
    const float angle = kFullTurn * static_cast<float>(wedge) / static_cast<float>(wedges_);
    cosines_.push_back(std::cos(angle));
    sines_.push_back(std::sin(angle));
  }
  cv::Mat_<cv::Point2f> places(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) places(y, x) = ToReceptor(cv::Point(x, y));
  }
  cv::convertMaps(places, cv::noArray(), pixel_cells_, pixel_fractions_, CV_16SC2);
}

cv::Point2f LogPolarSensor::ToReceptor(cv::Point2f pixel) const {
  const cv::Point2f offset = pixel - centre_;
  const float radius = std::hypot(offset.x, offset.y), turns = std::atan2(offset.y, offset.x) / kFullTurn;
  return {(turns < 0 ? turns + 1 : turns) * static_cast<float>(wedges_),
          radius <= uniform_radius_ ? radius : uniform_radius_ * (1 + std::log(radius / uniform_radius_))};
}

cv::Point2f LogPolarSensor::ToPixel(cv::Point2f receptor) const {
  const float ring = receptor.y, angle = kFullTurn * receptor.x / static_cast<float>(wedges_);
  const float radius = ring <= uniform_radius_ ? ring : uniform_radius_ * std::exp(ring / uniform_radius_ - 1);
  return centre_ + radius * cv::Point2f(std::cos(angle), std::sin(angle));
}

float LogPolarSensor::Spacing(cv::Point2f pixel) const {
  return std::max(1.F, static_cast<float>(cv::norm(pixel - centre_)) / uniform_radius_);
}

cv::Mat1b LogPolarSensor::Sample(const cv::Mat1b& gray) const {
  const Pyramid pyramid = MakePyramid(gray);
  cv::Mat1b receptors(rings_, wedges_);
  std::vector<float> finer(wedges_), coarser(wedges_);
  for (int ring = 0; ring < rings_; ++ring) {
    const cv::Point2f first = ToPixel(cv::Point(0, ring));
    const localize::Pose circle{centre_, localize::Scaling(first.x - centre_.x)};
    // A receptor averages over its own size, which lies between the pixels of two octaves.
    const float level = std::min<float>(std::log2(Spacing(first)), kOctaves - 1);
    const int octave = std::min(static_cast<int>(level), kOctaves - 2);
    localize::OctavePose(pyramid, circle, octave).Sample({cosines_, sines_}, finer.data());
    localize::OctavePose(pyramid, circle, octave + 1).Sample({cosines_, sines_}, coarser.data());
    const float share = level - static_cast<float>(octave);
    for (int wedge = 0; wedge < wedges_; ++wedge) {
      receptors(ring, wedge) = cv::saturate_cast<uint8_t>(finer[wedge] + share * (coarser[wedge] - finer[wedge]));
    }
  }
  return receptors;
}

cv::Mat1b LogPolarSensor::Reconstruct(const cv::Mat1b& receptors) const {
  cv::Mat1b picture;
  cv::remap(receptors, picture, pixel_cells_, pixel_fractions_, cv::INTER_LINEAR, cv::BORDER_WRAP);
  return picture;
}

}  // namespace fovea
