#include "src/reframe/bar_vote.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace fovea::reframe {
namespace {

int VoteOnSide(std::span<const BarReading> readings, int Bars::* side, int cv::Size::* axis, int current,
               int tolerance) {
  constexpr int kReadingsPerFind = 4;  // Dark frames and subtitles hide bars, so a minority is enough to find them.
  const auto allowed = [&](int bar) {
    const auto allows = [&](const BarReading& reading) { return reading.possible.*axis >= bar - tolerance; };
    return 2 * std::ranges::count_if(readings, allows) >= std::ssize(readings);
  };
  std::vector<int> finds;
  for (const BarReading& reading : readings) {
    if (reading.found.*side > 0) finds.push_back(reading.found.*side);
  }
  int found = 0;
  if (!finds.empty()) {
    std::ranges::nth_element(finds, finds.begin() + std::ssize(finds) / 2);
    const int median = finds[finds.size() / 2];
    // An edge that moves is part of the picture.
    const auto agreeing = std::ranges::count_if(finds, [&](int find) { return std::abs(find - median) <= tolerance; });
    if (agreeing * kReadingsPerFind >= std::ssize(readings) && allowed(median)) found = median;
  }
  return found <= current + tolerance && allowed(current) ? current : found;
}

}  // namespace

Bars VoteOnBars(std::span<const BarReading> readings, const Bars& current, cv::Size display_size) {
  const int tolerance = 1 + std::max(display_size.width, display_size.height) / 250;
  const auto vote = [&](int Bars::* side, int cv::Size::* axis) {
    return VoteOnSide(readings, side, axis, current.*side, tolerance);
  };
  return {vote(&Bars::left, &cv::Size::width), vote(&Bars::top, &cv::Size::height),
          vote(&Bars::right, &cv::Size::width), vote(&Bars::bottom, &cv::Size::height)};
}

}  // namespace fovea::reframe
