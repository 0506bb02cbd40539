#pragma once

#include "client/head/lens.h"

namespace fovea {

// A simulated camera, in front of a picture on a gray wall.
class Camera {
 public:
  static constexpr uint8_t kWallGray = 128;

  // The picture is scaled and cropped to WallSize().
  Camera(const HeadOptions& options, const cv::Mat3b& picture);

  // A little over two and a half views each way, at the camera's own resolution.
  static cv::Size WallSize(const HeadOptions& options) { return options.view * 13 / 5; }

  // Replaces the picture, as for the next frame of a video.
  void SetPicture(const cv::Mat3b& picture);
  const cv::Mat3b& wall() const { return wall_; }

  const Lens& lens() const { return lens_; }

  cv::Mat1b Capture(Pose pose, cv::RNG& random) const;
  cv::Mat3b CaptureInColor(Pose pose, cv::RNG& random) const;

  // Between directions and pixels of wall().
  cv::Point2d OnWall(cv::Vec3d direction) const;
  cv::Vec3d Towards(cv::Point2d wall_pixel) const;

 private:
  cv::Mat2f RemapTable(Pose pose) const;
  cv::Mat1s SomeNoise(cv::RNG& random) const;

  Lens lens_;
  cv::Size wall_size_;
  cv::Matx33d projection_;
  cv::Mat3b wall_;
  cv::Mat1b gray_wall_;
  cv::Mat2f rays_;   // Of each pixel at pose zero, with a z of 1.
  cv::Mat1s noise_;  // Larger than the view; each frame takes another part.
};

}  // namespace fovea
