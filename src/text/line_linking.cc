#include "src/text/line_linking.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace fovea {
namespace {

constexpr float kLikelySlice = 0.5F;

// How far two slices are from being of one line. Above 1, they are not.
float Mismatch(const LineSlice& a, const LineSlice& b) {
  const auto [low, tall] = std::minmax(a.height, b.height);
  return std::max(std::abs(a.middle - b.middle) / (0.2F * (low + tall)), (tall / low - 1) / 0.8F);
}

void MoveToward(LineSlice& slice, const LineSlice& other, float share) {
  for (const auto field : {&LineSlice::middle, &LineSlice::height, &LineSlice::left, &LineSlice::right})
    slice.*field = std::lerp(slice.*field, other.*field, share);
}

// One for each line: the likeliest, averaged with those that agree with it.
std::vector<LineSlice> DistinctSlices(std::vector<LineSlice> column) {
  std::ranges::stable_sort(column, std::greater(), &LineSlice::chance);
  std::vector<LineSlice> kept;
  std::vector<float> votes;
  for (const LineSlice& slice : column) {
    const auto same = std::ranges::find_if(kept, [&](const LineSlice& other) {
      return std::abs(other.middle - slice.middle) < 0.3F * (other.height + slice.height);
    });
    if (same == kept.end()) {
      kept.push_back(slice);
      votes.push_back(slice.chance);
    } else if (Mismatch(*same, slice) < 1) {
      MoveToward(*same, slice, slice.chance / (votes[same - kept.begin()] += slice.chance));
    }
  }
  return kept;
}

struct SliceChain {
  std::vector<LineSlice> slices;
  LineSlice recent;  // A running mean, which follows a tilt but not one stray slice.
};

float Quantile(std::span<const LineSlice> slices, float share, auto value) {
  std::vector<float> values;
  for (const LineSlice& slice : slices) values.push_back(value(slice));
  const auto at = values.begin() + std::lround(share * static_cast<float>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

void AddLineOf(std::span<const LineSlice> slices, float column_width, std::vector<LinkedLine>& lines) {
  // Doubtful slices bridge gaps, but at an end they are more often the background.
  while (!slices.empty() && slices.front().chance < kLikelySlice) slices = slices.subspan(1);
  while (!slices.empty() && slices.back().chance < kLikelySlice) slices = slices.first(slices.size() - 1);
  if (slices.empty()) return;
  const float height = Quantile(slices, 0.5F, [](const LineSlice& slice) { return slice.height; });
  const float top = Quantile(slices, 0.2F, [](const LineSlice& slice) { return slice.middle - slice.height / 2; });
  const float bottom = Quantile(slices, 0.8F, [](const LineSlice& slice) { return slice.middle + slice.height / 2; });
  const float left = slices.front().left, right = slices.back().right;
  if (right - left < 0.7F * height) return;
  float chances = 0;
  for (const LineSlice& slice : slices) chances += slice.chance;
  // A short line is weaker evidence, so each counts as if it had a little more that is no text.
  const float score = chances / (static_cast<float>(slices.size()) + 0.2F * height / column_width);
  lines.push_back({{left, top, right - left, bottom - top}, height, score});
}

}  // namespace

std::vector<LinkedLine> LinkSlices(std::vector<std::vector<LineSlice>> columns, float column_width) {
  std::vector<LinkedLine> lines;
  std::vector<SliceChain> open;
  for (std::vector<LineSlice>& column : columns) {
    if (column.empty()) continue;
    const float x = column.front().x;
    const auto ended = std::ranges::stable_partition(
        open, [&](const SliceChain& chain) { return x - chain.slices.back().x <= column_width + chain.recent.height; });
    for (const SliceChain& chain : ended) AddLineOf(chain.slices, column_width, lines);
    open.erase(ended.begin(), ended.end());

    for (const LineSlice& slice : DistinctSlices(std::move(column))) {
      const auto mismatch = [&](const SliceChain& chain) {
        return chain.slices.back().x < x ? Mismatch(chain.recent, slice) : 1;
      };
      const auto best = std::ranges::min_element(open, {}, mismatch);
      if (best == open.end() || mismatch(*best) >= 1) {
        open.push_back({{slice}, slice});
      } else {
        best->slices.push_back(slice);
        MoveToward(best->recent, slice, slice.chance / 2);
      }
    }
  }
  for (const SliceChain& chain : open) AddLineOf(chain.slices, column_width, lines);
  return lines;
}

}  // namespace fovea
