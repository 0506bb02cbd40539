#include <algorithm>
#include <cmath>
#include <numeric>

#include <opencv2/imgproc.hpp>

#include "src/face/spiking/layers.h"

namespace fovea::rank_order {
namespace {

// Centre minus surround, with local gain control: a face in the shade fires as early as one in the sun.
cv::Mat1f RetinalContrast(const cv::Mat1b& picture) {
  constexpr float kDarkLevel = 20;
  constexpr double kSurroundSigma = 1.1;
  constexpr int kGainSide = 9;
  constexpr float kNoise = 0.025F;  // Keeps the gain from blowing up a blank wall.
  static const cv::Mat1f logarithms = [] {
    cv::Mat1f table(1, 256);
    for (int level = 0; level < table.cols; ++level) table(level) = std::log(static_cast<float>(level) + kDarkLevel);
    return table;
  }();
  cv::Mat contrast;
  cv::Mat nearby;
  cv::LUT(picture, logarithms, contrast);
  cv::GaussianBlur(contrast, nearby, {7, 7}, kSurroundSigma);
  contrast -= nearby;
  cv::blur(cv::abs(contrast), nearby, {kGainSide, kGainSide});
  nearby += kNoise;
  cv::divide(contrast, nearby, contrast);
  return contrast;
}

}  // namespace

float SpanOf(const Face& face) {
  const cv::Point2f between_eyes = (face.left_eye + face.right_eye) / 2;
  return static_cast<float>(cv::norm(face.right_eye - face.left_eye) + cv::norm(face.mouth - between_eyes)) / 2;
}

std::array<cv::Point2f, RankOrderModel::kFeatures> FeaturesOf(const Face& face) {
  return {face.left_eye, face.right_eye, face.mouth};
}

cv::Mat1b AtScale(const cv::Mat1b& picture, cv::Point2f scale) {
  const cv::Size size(std::max(1, cvRound(scale.x * static_cast<float>(picture.cols))),
                      std::max(1, cvRound(scale.y * static_cast<float>(picture.rows))));
  if (size == picture.size()) return picture;
  cv::Mat1b scaled;
  cv::resize(picture, scaled, size, 0, 0, scale.x < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
  return scaled;
}

Spikes FireRetina(const cv::Mat1b& picture, int last_latency) {
  const cv::Mat1f contrast = RetinalContrast(picture);
  cv::Mat1b latencies;
  cv::divide(255, cv::abs(contrast) + 1, latencies, CV_8U);

  // Every cell is written, and kept only if it fires in time: a branch would be mispredicted half of the time.
  Spikes unordered(picture.total() + 1);
  size_t count = 0;
  for (int y = 0; y < picture.rows; ++y) {
    const uint8_t* latency = latencies[y];
    const float* sign = contrast[y];
    for (int x = 0, width = picture.cols; x < width; ++x) {
      unordered[count] = {static_cast<uint16_t>(x), static_cast<uint16_t>(y), static_cast<uint8_t>(sign[x] < 0),
                          latency[x]};
      count += latency[x] <= last_latency ? 1 : 0;
    }
  }
  unordered.resize(count);

  std::array<uint32_t, 256> starts{};
  for (const Spike& spike : unordered) ++starts[spike.latency];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  Spikes spikes(count);
  for (const Spike& spike : unordered) spikes[starts[spike.latency]++] = spike;
  return spikes;
}

}  // namespace fovea::rank_order
