#include "client/cli/drawing/tint.h"

#include <algorithm>
#include <array>

#include <libyuv/planar_functions.h>
#include <libyuv/scale.h>
#include <opencv2/core.hpp>

namespace fovea {
namespace {

// Stretches rows of cells to a picture's width, and interpolates between them. Rows are asked for from the top down.
class RowStretcher {
 public:
  // One table gives all channels the same values.
  RowStretcher(const cv::Mat1b& levels, std::span<const cv::Mat> tables, int width, int channels)
      : levels_(levels), tables_(tables), cells_(levels.cols), separate_(3, width), rows_(3, width, CV_8UC(channels)) {}

  // The bytes in `range` of the row that lies `fraction` / 256 of the way from this one to the next.
  const uint8_t* Between(int row, int fraction, cv::Range range) {
    const int below = std::min(row + 1, levels_.rows - 1);
    uint8_t* const result = rows_.ptr(2);
    libyuv::InterpolatePlane(Stretched(row) + range.start, 0, Stretched(below) + range.start, 0, result, 0,
                             range.size(), 1, fraction);
    return result;
  }

 private:
  const uint8_t* Stretched(int row) {
    uint8_t* const result = rows_.ptr(row % 2);
    if (std::exchange(held_[row % 2], row) == row) return result;
    const int width = rows_.cols, last = static_cast<int>(tables_.size()) - 1;
    for (int i = 0; i <= last; ++i) {
      std::transform(levels_[row], levels_[row] + levels_.cols, cells_.begin(),
                     [table = tables_[i].data](uint8_t level) { return table[level]; });
      libyuv::ScalePlane(cells_.data(), 0, levels_.cols, 1, rows_.channels() == 1 ? result : separate_[i], 0, width, 1,
                         libyuv::kFilterLinear);
    }
    if (rows_.channels() == 3) {
      libyuv::MergeRGBPlane(separate_[0], 0, separate_[last / 2], 0, separate_[last], 0, result, 0, width, 1);
    }
    return result;
  }

  const cv::Mat1b& levels_;
  std::span<const cv::Mat> tables_;
  std::vector<uint8_t> cells_;
  cv::Mat1b separate_;
  cv::Mat rows_;  // The latest even one, the latest odd one, and the result.
  std::array<int, 2> held_ = {-1, -1};
};

}  // namespace

Tint::Tint(const cv::Mat1b& levels, const cv::Mat1b& opacities) : levels_(levels), opacities_(opacities) {
  const uint8_t* const opacity = opacities.data;
  for (int y = 0; y < levels.rows; ++y) {
    const uint8_t *row = levels[y], *below = levels[std::min(y + 1, levels.rows - 1)];
    const auto is_clear = [&](int x) { return (opacity[row[x]] | opacity[below[x]]) == 0; };
    int start = 0, end = levels.cols;
    while (start < end && is_clear(start)) ++start;
    while (start < end && is_clear(end - 1)) --end;
    visible_.emplace_back(start, end);
  }
}

void Tint::Apply(std::span<const cv::Mat> colors, cv::Mat& picture) const {
  ApplyToBand(colors, 0, picture.rows, picture);
}

void Tint::ApplyToBand(std::span<const cv::Mat> colors, int top, int height, cv::Mat& band) const {
  constexpr int kSpreadCells = 2;
  const int channels = band.channels();
  RowStretcher color(levels_, colors, band.cols, channels), opacity(levels_, {&opacities_, 1}, band.cols, channels);
  const auto byte_at = [&](int cell) {
    return channels * (std::clamp(cell, 0, levels_.cols) * band.cols / levels_.cols);
  };
  for (int y = 0; y < band.rows; ++y) {
    const int position = std::max(0, cvRound(256 * ((top + y + 0.5) * levels_.rows / height - 0.5)));
    const int row = position / 256, fraction = position % 256;
    if (visible_[row].empty()) continue;
    const cv::Range bytes(byte_at(visible_[row].start - kSpreadCells), byte_at(visible_[row].end + kSpreadCells));
    uint8_t* const pixels = band.ptr(y) + bytes.start;
    libyuv::BlendPlane(color.Between(row, fraction, bytes), 0, pixels, 0, opacity.Between(row, fraction, bytes), 0,
                       pixels, 0, bytes.size(), 1);
  }
}

}  // namespace fovea
