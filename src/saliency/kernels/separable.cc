#include "src/saliency/kernels/separable.h"

#include <algorithm>

#include "src/saliency/kernels/planes.h"

namespace fovea::saliency {
namespace {

constexpr int kBlockRows = 4;  // The height of a tile of Multiply().

cv::Range WeighedInputs(const AxisWeights& weights) {
  cv::Range range(weights.cols, 0);
  for (int i = 0; i < weights.rows; ++i) {
    const float* row = weights[i];
    int start = 0;
    int end = weights.cols;
    while (start < range.start && row[start] == 0) ++start;
    while (end > range.end && row[end - 1] == 0) --end;
    range = {start, end};
  }
  return range.start < range.end ? range : cv::Range(0, 0);
}

}  // namespace

AxisFilter::AxisFilter(const AxisWeights& weights, Axis axis)
    : axis_(axis),
      outputs_(weights.rows),
      block_outputs_(std::min(outputs_, axis == Axis::kVertical ? kBlockRows : ProductLanes())) {
  for (int next = 0; next < outputs_; next += block_outputs_) {
    const int first = std::min(next, outputs_ - block_outputs_);  // The last block may overlap the one before.
    const AxisWeights rows = weights.rowRange(first, first + block_outputs_);
    const cv::Range inputs = WeighedInputs(rows);
    blocks_.push_back({.first_output = first, .first_input = inputs.start, .inputs = inputs.size()});
    const size_t start = weights_.size();
    weights_.resize(start + static_cast<size_t>(block_outputs_) * inputs.size());
    for (int i = 0; i < block_outputs_; ++i) {
      for (int k = 0; k < inputs.size(); ++k) {
        weights_[start + (axis == Axis::kVertical ? i * inputs.size() + k : k * block_outputs_ + i)] =
            rows(i, inputs.start + k);
      }
    }
  }
}

void AxisFilter::Apply(const Map& input, Map output) const {
  const Strided<const float> from = Reading(input);
  const Strided<float> to = Writing(output);
  const float* weights = weights_.data();
  for (const Block& block : blocks_) {
    if (axis_ == Axis::kVertical) {
      Multiply({weights, block.inputs}, {from[block.first_input], from.stride}, {to[block.first_output], to.stride},
               {block_outputs_, block.inputs, input.cols});
    } else {
      Multiply({from.data + block.first_input, from.stride}, {weights, block_outputs_},
               {to.data + block.first_output, to.stride}, {input.rows, block.inputs, block_outputs_});
    }
    weights += static_cast<ptrdiff_t>(block_outputs_) * block.inputs;
  }
}

SeparableFilter::SeparableFilter(const AxisWeights& vertical, const AxisWeights& horizontal)
    : vertical_(vertical, Axis::kVertical), horizontal_(horizontal, Axis::kHorizontal) {}

SeparableFilter SeparableFilter::Resizing(cv::Size from, cv::Size to, AxisWeights (*resize)(int, int)) {
  return {resize(from.height, to.height), resize(from.width, to.width)};
}

void SeparableFilter::Apply(const Map& input, Map output) const {
  const int down = vertical_.multiplications_per_line();
  const int across = horizontal_.multiplications_per_line();
  Scratch scratch;
  if (down * input.cols + across * output.rows <= across * input.rows + down * output.cols) {
    const Map between = scratch.Take(output.rows, input.cols);
    vertical_.Apply(input, between);
    horizontal_.Apply(between, output);
  } else {
    const Map between = scratch.Take(input.rows, output.cols);
    horizontal_.Apply(input, between);
    vertical_.Apply(between, output);
  }
}

}  // namespace fovea::saliency
