// Affine sampling of a pyramid.
#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include <opencv2/core.hpp>

#include "fovea/localize/pyramid.h"
#include "src/localize/kernels.h"

namespace fovea::localize {

// An affine frame on a picture: its (u, v) is the pixel centre + axes * (u, v) of the finest octave.
struct Pose {
  cv::Point2f centre;
  cv::Matx22f axes = cv::Matx22f::eye();

  cv::Point2f operator()(cv::Point2f own) const { return centre + axes * own; }
  float scale() const { return std::sqrt(std::abs(static_cast<float>(cv::determinant(axes)))); }
  cv::Matx23f matrix() const { return {axes(0, 0), axes(0, 1), centre.x, axes(1, 0), axes(1, 1), centre.y}; }
};

inline cv::Matx22f Scaling(float scale) { return {scale, 0, 0, scale}; }
inline cv::Matx22f Rotation(cv::Point2f direction) { return {direction.x, -direction.y, direction.y, direction.x}; }

// Owns the points of a PointList.
struct Grid {
  // Unit steps about the origin, row by row.
  static Grid Square(int side);

  PointList points() const { return {x, y}; }

  std::vector<float> x, y;
};

// An image of `size` whose pixel (x, y) is that of `image` at (x, y) * scale.
template <typename Pixel>
cv::Mat1f SampleRaster(const cv::Mat_<Pixel>& image, float scale, cv::Size size) {
  std::vector<float> columns(size.width);
  std::iota(columns.begin(), columns.end(), 0.F);
  cv::Mat1f raster(size);
  for (int y = 0; y < size.height; ++y) {
    SampleAt(image, {scale, 0, 0, 0, 0, scale * static_cast<float>(y)}, {columns, columns}, raster[y]);
  }
  return raster;
}

// The octave whose pixels are nearest in size to `scale`.
int OctaveFor(float scale);

// A pose on one octave, by default the one that suits its scale.
struct OctavePose {
  OctavePose(const Pyramid& pyramid, const Pose& pose);
  OctavePose(const Pyramid& pyramid, const Pose& pose, int octave);

  void Sample(PointList points, float* values) const { SampleAt(pixels, own.matrix(), points, values); }

  // Zeroes the weights of the points that lie off the pixels.
  void MaskOutside(PointList points, float* weights) const;

  const cv::Mat1b& pixels;
  Pose own;  // On `pixels`.
};

}  // namespace fovea::localize
