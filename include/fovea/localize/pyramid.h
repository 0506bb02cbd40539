#pragma once

#include <array>

#include <opencv2/core/mat.hpp>

namespace fovea {

inline constexpr int kOctaves = 5;

// One level of a Gaussian pyramid, or a part of it. Pixel (x, y) of a whole octave n lies on pixel (x, y) * 2^n of the
// picture.
struct Octave {
  cv::Mat1b pixels;  // At least 2x2.
  cv::Point origin;  // Where they start in the whole octave.
};

// The finest octave first.
using Pyramid = std::array<Octave, kOctaves>;

// Shares the pixels of `gray`, unless it is so small that it has to be padded.
Pyramid MakePyramid(const cv::Mat1b& gray);

// What lies within `radius` pixels of each octave around a pixel of the picture. It shares the pyramid's pixels.
Pyramid Surroundings(const Pyramid& pyramid, cv::Point2f pixel, int radius);

}  // namespace fovea
