#include "src/reframe/bar_vote.h"

#include <algorithm>
#include <vector>

namespace fovea::reframe {
namespace {

int VoteOnAxis(std::span<const BarReading> readings, int cv::Size::* axis, int current, int tolerance) {
  constexpr size_t kReadingsPerFind = 4;  // Dark frames and subtitles hide bars, so a minority is enough to find them.
  const auto allowed = [&](int bar) {
    const auto allows = [&](const BarReading& reading) { return reading.possible.*axis >= bar - tolerance; };
    return 2 * std::ranges::count_if(readings, allows) >= std::ssize(readings);
  };
  std::vector<int> finds;
  for (const BarReading& reading : readings) {
    if (reading.found.*axis > 0) finds.push_back(reading.found.*axis);
  }
  int found = 0;
  if (!finds.empty() && finds.size() * kReadingsPerFind >= readings.size()) {
    const auto median = finds.begin() + std::ssize(finds) / 2;
    std::ranges::nth_element(finds, median);
    if (allowed(*median)) found = *median;
  }
  return found <= current + tolerance && allowed(current) ? current : found;
}

}  // namespace

cv::Size VoteOnBars(std::span<const BarReading> readings, cv::Size current, cv::Size display_size) {
  const int tolerance = 1 + std::max(display_size.width, display_size.height) / 250;
  return {VoteOnAxis(readings, &cv::Size::width, current.width, tolerance),
          VoteOnAxis(readings, &cv::Size::height, current.height, tolerance)};
}

}  // namespace fovea::reframe
