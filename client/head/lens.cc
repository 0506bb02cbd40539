#include "client/head/lens.h"

#include <cmath>
#include <numbers>

namespace fovea {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

cv::Matx22d PlaneRotation(double degrees) {
  const double cosine = std::cos(degrees * kDegree);
  const double sine = std::sin(degrees * kDegree);
  return {cosine, -sine, sine, cosine};
}

}  // namespace

Lens::Lens(const HeadOptions& options)
    : device_(options.Describe()),
      half_tangent_(std::tan(options.field_of_view / 2 * kDegree)),
      distortion_(options.distortion),
      roll_(PlaneRotation(options.roll)) {}

cv::Vec3d Lens::DirectionOf(cv::Point2d pixel, Pose pose) const {
  const Offset offset = device_.OffsetOf(pixel);
  const cv::Vec2d plane = roll_ * offset * (half_tangent_ * (1 + distortion_ * offset.dot(offset)));
  return Rotation(pose) * cv::Vec3d(plane[0], plane[1], 1);
}

cv::Point2d Lens::PixelOf(cv::Vec3d direction, Pose pose) const {
  const cv::Vec3d ray = Rotation(pose).t() * direction;
  const Offset pinhole = roll_.t() * cv::Vec2d(ray[0], ray[1]) / (std::max(ray[2], 0.1) * half_tangent_);
  const double bend = distortion_ * pinhole.dot(pinhole);
  double shrink = 1;  // Newton's method solves shrink + bend * shrink^3 = 1.
  for (int step = 0; step < 12; ++step) {
    shrink -= (shrink + bend * shrink * shrink * shrink - 1) / (1 + 3 * bend * shrink * shrink);
  }
  return device_.PixelOf(pinhole * shrink);
}

cv::Matx33d Lens::Rotation(Pose pose) {
  const cv::Matx22d pan = PlaneRotation(pose[kPan]);
  const cv::Matx22d tilt = PlaneRotation(pose[kTilt]);
  return cv::Matx33d(pan(0, 0), 0, pan(1, 0), 0, 1, 0, pan(0, 1), 0, pan(1, 1)) *
         cv::Matx33d(1, 0, 0, 0, tilt(0, 0), tilt(0, 1), 0, tilt(1, 0), tilt(1, 1));
}

}  // namespace fovea
