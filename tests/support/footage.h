// Real pictures for tests and benchmarks, from the sample that scripts/build unpacks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <opencv2/core/mat.hpp>

namespace fovea {

// "cockatoo.mp4" (1280x720, 280 frames, with sound), "realshort.mp4", "astronaut.png" or "chelsea.png".
std::string SamplePath(std::string_view name);

// Up to `count` frames of a clip or still, `step` frames apart, decoded and stretched to `size` by the ffmpeg program.
std::vector<cv::Mat3b> DecodeWithFfmpeg(const std::string& path, cv::Size size, int count, int step = 1);

// Pearson's correlation of two single-channel matrices of one size.
double Correlation(const cv::Mat& a, const cv::Mat& b);

}  // namespace fovea
