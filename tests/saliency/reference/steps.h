// Steps that several references take.
#pragma once

#include <array>

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace fovea::reference {

using Plane = cv::Mat1d;
using Planes = std::array<Plane, 3>;

Planes Split(const cv::Mat3b& image, double scale = 1);
Planes Lab8(const cv::Mat3b& bgr);

double Max(const Plane& plane);
bool IsFlat(const Plane& plane);
Plane Unit(const Plane& plane);
Plane Power(const Plane& plane, double exponent);

// By area when shrinking, else bilinear.
Plane Resize(const Plane& plane, cv::Size size);

// The mean over a rectangle, from the plane's integral image.
double MeanOver(const Plane& integral, cv::Rect area);

// Fades the map with the distance from the nearest cell above the threshold.
Plane AttendToFoci(const Plane& map, double threshold);

// Reflects an index into [0, length), repeating the edge sample.
int Mirror(int index, int length);

}  // namespace fovea::reference
