#include "client/head/camera.h"

#include <opencv2/imgproc.hpp>

#include "src/saccade/random.h"

namespace fovea {
namespace {

constexpr int kNoiseMargin = 64;

}  // namespace

Camera::Camera(const HeadOptions& options, const cv::Mat3b& picture)
    : lens_(options),
      wall_size_(WallSize(options)),
      projection_(lens_.focal_pixels(), 0, (wall_size_.width - 1) / 2.0, 0, lens_.focal_pixels(),
                  (wall_size_.height - 1) / 2.0, 0, 0, 1),
      rays_(options.view),
      noise_(options.view + cv::Size(kNoiseMargin, kNoiseMargin)) {
  for (int y = 0; y < rays_.rows; ++y) {
    for (int x = 0; x < rays_.cols; ++x) rays_(y, x) = cv::Vec2d(lens_.DirectionOf(cv::Point(x, y), {}).val);
  }
  SeededRandom(0, 0).fill(noise_, cv::RNG::NORMAL, 0, options.pixel_noise);
  SetPicture(picture);
}

void Camera::SetPicture(const cv::Mat3b& picture) {
  const double scale = std::max(1.0 * wall_size_.width / picture.cols, 1.0 * wall_size_.height / picture.rows);
  const cv::Size part(std::clamp(cvRound(wall_size_.width / scale), 1, picture.cols),
                      std::clamp(cvRound(wall_size_.height / scale), 1, picture.rows));
  cv::resize(picture(cv::Rect(cv::Point(picture.size() - part) / 2, part)), wall_, wall_size_, 0, 0,
             scale < 1 ? cv::INTER_AREA : cv::INTER_CUBIC);
  cv::cvtColor(wall_, gray_wall_, cv::COLOR_BGR2GRAY);
}

cv::Mat2f Camera::RemapTable(Pose pose) const {
  const cv::Matx33f to_wall = projection_ * Lens::Rotation(pose);
  cv::Mat2f places(rays_.size());
  const auto* ray = rays_.ptr<float>();
  auto* place = places.ptr<float>();
  const size_t count = 2 * rays_.total();
#pragma omp simd
  for (size_t i = 0; i < count; i += 2) {
    // A ray that points away from the wall lands far outside the picture.
    const float depth = std::max(to_wall(2, 0) * ray[i] + to_wall(2, 1) * ray[i + 1] + to_wall(2, 2), 0.02F);
    place[i] = (to_wall(0, 0) * ray[i] + to_wall(0, 1) * ray[i + 1] + to_wall(0, 2)) / depth;
    place[i + 1] = (to_wall(1, 0) * ray[i] + to_wall(1, 1) * ray[i + 1] + to_wall(1, 2)) / depth;
  }
  return places;
}

cv::Mat1s Camera::SomeNoise(cv::RNG& random) const {
  const cv::Point corner{random.uniform(0, kNoiseMargin), random.uniform(0, kNoiseMargin)};
  return noise_(cv::Rect(corner, rays_.size()));
}

cv::Mat1b Camera::Capture(Pose pose, cv::RNG& random) const {
  cv::Mat1b image;
  cv::remap(gray_wall_, image, RemapTable(pose), cv::noArray(), cv::INTER_LINEAR, cv::BORDER_CONSTANT, kWallGray);
  cv::add(image, SomeNoise(random), image, cv::noArray(), CV_8U);
  return image;
}

cv::Mat3b Camera::CaptureInColor(Pose pose, cv::RNG& random) const {
  cv::Mat3b image;
  cv::remap(wall_, image, RemapTable(pose), cv::noArray(), cv::INTER_LINEAR, cv::BORDER_CONSTANT,
            cv::Scalar::all(kWallGray));
  cv::Mat noise;
  cv::merge(std::vector<cv::Mat>(3, SomeNoise(random)), noise);
  cv::add(image, noise, image, cv::noArray(), CV_8U);
  return image;
}

cv::Point2d Camera::OnWall(cv::Vec3d direction) const {
  const cv::Vec3d pixel = projection_ * direction;
  return cv::Point2d(pixel[0], pixel[1]) / std::max(pixel[2], 0.02);
}

cv::Vec3d Camera::Towards(cv::Point2d wall_pixel) const {
  return projection_.inv() * cv::Vec3d(wall_pixel.x, wall_pixel.y, 1);
}

}  // namespace fovea
