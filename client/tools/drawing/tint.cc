#include "client/tools/drawing/tint.h"

#include <algorithm>
#include <array>

#include <libyuv/planar_functions.h>
#include <libyuv/scale.h>
#include <opencv2/core.hpp>

#include "fovea/base/spare_threads.h"

namespace fovea {
namespace {

// Stretches rows of cells to a picture's width, and interpolates between them. Rows are asked for from the top down.
class RowStretcher {
 public:
  // One matrix of cells gives all channels the same values.
  RowStretcher(std::span<const cv::Mat> cells, int width, int channels)
      : cells_(cells), separate_(3, width), rows_(3, width, CV_8UC(channels)) {}

  // The bytes in `range` of the row that lies `fraction` / 256 of the way from this one to the next.
  const uint8_t* Between(int row, int fraction, cv::Range range) {
    const int below = std::min(row + 1, cells_[0].rows - 1);
    uint8_t* const result = rows_.ptr(2);
    libyuv::InterpolatePlane(Stretched(row) + range.start, 0, Stretched(below) + range.start, 0, result, 0,
                             range.size(), 1, fraction);
    return result;
  }

 private:
  const uint8_t* Stretched(int row) {
    uint8_t* const result = rows_.ptr(row % 2);
    if (std::exchange(held_[row % 2], row) == row) return result;
    const int width = rows_.cols, last = static_cast<int>(cells_.size()) - 1;
    for (int i = 0; i <= last; ++i) {
      libyuv::ScalePlane(cells_[i].ptr(row), 0, cells_[i].cols, 1, rows_.channels() == 1 ? result : separate_[i], 0,
                         width, 1, libyuv::kFilterLinear);
    }
    if (rows_.channels() == 3) {
      libyuv::MergeRGBPlane(separate_[0], 0, separate_[last / 2], 0, separate_[last], 0, result, 0, width, 1);
    }
    return result;
  }

  std::span<const cv::Mat> cells_;
  cv::Mat1b separate_;
  cv::Mat rows_;  // The latest even one, the latest odd one, and the result.
  std::array<int, 2> held_ = {-1, -1};
};

}  // namespace

Tint::Tint(const cv::Mat1b& levels, const cv::Mat1b& opacities) : levels_(levels) {
  cv::LUT(levels, opacities, opacity_);
  for (int y = 0; y < opacity_.rows; ++y) {
    const uint8_t *row = opacity_.ptr(y), *below = opacity_.ptr(std::min(y + 1, opacity_.rows - 1));
    cv::Range& cells = visible_.emplace_back(0, opacity_.cols);
    while (!cells.empty() && (row[cells.start] | below[cells.start]) == 0) ++cells.start;
    while (!cells.empty() && (row[cells.end - 1] | below[cells.end - 1]) == 0) --cells.end;
  }
}

void Tint::Apply(std::span<const cv::Mat> colors, cv::Mat& picture) const {
  constexpr int kBandRows = 512;
  std::vector<cv::Mat> cells(colors.size());
  for (size_t i = 0; i < colors.size(); ++i) cv::LUT(levels_, colors[i], cells[i]);
  ShareWork(cv::divUp(picture.rows, kBandRows), [&](int band) {
    ApplyToRows(cells, {band * kBandRows, std::min((band + 1) * kBandRows, picture.rows)}, picture);
  });
}

void Tint::ApplyToRows(std::span<const cv::Mat> colors, cv::Range rows, cv::Mat& picture) const {
  constexpr int kSpreadCells = 2;
  const int channels = picture.channels();
  RowStretcher color(colors, picture.cols, channels), opacity({&opacity_, 1}, picture.cols, channels);
  const auto byte_at = [&](int cell) {
    return channels * (std::clamp(cell, 0, levels_.cols) * picture.cols / levels_.cols);
  };
  for (int y = rows.start; y < rows.end; ++y) {
    const int position = std::max(0, cvRound(256 * ((y + 0.5) * levels_.rows / picture.rows - 0.5)));
    const int row = position / 256, fraction = position % 256;
    if (visible_[row].empty()) continue;
    const cv::Range bytes(byte_at(visible_[row].start - kSpreadCells), byte_at(visible_[row].end + kSpreadCells));
    uint8_t* const pixels = picture.ptr(y) + bytes.start;
    libyuv::BlendPlane(color.Between(row, fraction, bytes), 0, pixels, 0, opacity.Between(row, fraction, bytes), 0,
                       pixels, 0, bytes.size(), 1);
  }
}

}  // namespace fovea
