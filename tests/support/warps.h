// The sample's pictures under warps that are known exactly.
#pragma once

#include <opencv2/imgproc.hpp>

#include "tests/support/footage.h"

namespace fovea {

inline cv::Mat1b GraySample(std::string_view name, cv::Size size) {
  cv::Mat1b gray;
  cv::cvtColor(DecodeWithFfmpeg(SamplePath(name), size, 1).at(0), gray, cv::COLOR_BGR2GRAY);
  return gray;
}

inline const cv::Mat1b& Astronaut() {
  static const cv::Mat1b gray = GraySample("astronaut.png", {512, 512});
  return gray;
}

// About the astronaut's centre: squeeze along x, turn anticlockwise, zoom, and shift.
struct KnownWarp {
  double degrees = 0;
  double zoom = 1;
  double squeeze = 1;
  cv::Point2d shift;

  cv::Matx23d matrix() const {
    const cv::Matx23d turn = cv::getRotationMatrix2D_({255.5, 255.5}, degrees, zoom);
    return turn * cv::Matx33d(squeeze, 0, 255.5 * (1 - squeeze), 0, 1, 0, 0, 0, 1) +
           cv::Matx23d(0, 0, shift.x, 0, 0, shift.y);
  }

  cv::Point2f operator()(cv::Point2f point) const { return cv::Point2d(matrix() * cv::Vec3d(point.x, point.y, 1)); }

  cv::Mat1b operator()(const cv::Mat1b& gray) const {
    cv::Mat1b smooth = gray.clone(), warped;
    if (zoom < 1) cv::GaussianBlur(gray, smooth, {}, 0.4 / zoom);
    cv::warpAffine(smooth, warped, matrix(), gray.size(), cv::INTER_CUBIC, cv::BORDER_CONSTANT, 128);
    return warped;
  }
};

// An eye, the mouth, the badge, the name tag, the shuttle's window and the collar.
inline const std::vector<cv::Point2f> kAstronautPoints = {{204, 101}, {225, 145}, {165, 355},
                                                          {303, 352}, {396, 104}, {262, 270}};

}  // namespace fovea
