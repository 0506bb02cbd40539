// What the layers of the rank-order network pass on. A layer takes a list of spikes in their order and gives another.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "src/face/rank_order.h"

namespace fovea::rank_order {

struct Spike {
  uint16_t x, y;
  uint8_t map;
  uint8_t latency;
};
using Spikes = std::vector<Spike>;

// In neurons: the mean of the distance between the eyes and of that from their middle to the mouth.
inline constexpr float kFaceSpan = 11;
float SpanOf(const Face& face);

std::array<cv::Point2f, RankOrderModel::kFeatures> FeaturesOf(const Face& face);

// The picture at the size that the network is to see, without aliasing.
cv::Mat1b AtScale(const cv::Mat1b& picture, cv::Point2f scale);

// ON cells are map 0 and OFF cells map 1. The greater a cell's contrast, the earlier it fires.
Spikes FireRetina(const cv::Mat1b& picture, int last_latency);

}  // namespace fovea::rank_order
