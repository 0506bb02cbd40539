#include "src/text/learned_text.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <opencv2/imgproc.hpp>

#include "src/base/checkpoint.h"

namespace fovea {
namespace {

// As in training/text/design.py.
constexpr int kBlock = 4;
constexpr int kCellWidth = 8, kCellHeight = 4;
constexpr float kUnitPixels = 16;
struct CellOutput {
  float logit, below, log_height, to_left, to_right;
};

constexpr float kMinLogit = -1;  // About one in four.

// One size of the picture shows lines of up to about 40 pixels. Halved, it adds those that were near that limit.
constexpr float kLowestOnCoarseLevels = 12;
constexpr int kLeastSideToHalve = 60;

// A tall picture is searched in bands, which bounds the memory.
constexpr int kBandRows = 768, kBandMargin = 64;

// Each square of pixels becomes the channels of one. Beyond the picture it is black, like the bars of a film.
void FillWithBlocks(const cv::Mat1b& picture, cv::Mat& input) {
  input.reshape(1).setTo(0);
  for (int y = 0; y < picture.rows; ++y) {
    const uint8_t* from = picture[y];
    uint8_t* to = input.ptr(y / kBlock) + y % kBlock * kBlock;
    for (int blocks = picture.cols / kBlock; blocks > 0; --blocks, from += kBlock, to += kBlock * kBlock)
      std::memcpy(to, from, kBlock);
    std::copy_n(from, picture.cols % kBlock, to);
  }
}

LineSlice SliceAt(const CellOutput& output, cv::Point2f centre) {
  return {.x = centre.x,
          .middle = centre.y + kUnitPixels * output.below,
          .height = kUnitPixels * std::exp(std::clamp(output.log_height, -2.F, 2.F)),
          .left = centre.x - kUnitPixels * output.to_left,
          .right = centre.x + kUnitPixels * output.to_right,
          .chance = 1 / (1 + std::exp(-output.logit))};
}

// Where boxes overlap, the longer and surer one is the line, and the other a part of it or its view at another size.
std::vector<TextLine> WithoutDoubles(std::vector<TextLine> candidates) {
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const TextLine& line) { return line.score * line.score * std::sqrt(line.box.width); });
  std::vector<TextLine> lines;
  for (const TextLine& line : candidates) {
    const auto is_double = [&](const TextLine& kept) {
      return std::max(ShareInside(line.box, kept.box), ShareInside(kept.box, line.box)) > 0.5F;
    };
    if (lines.size() < kMaxTextLines && std::ranges::none_of(lines, is_double)) lines.push_back(line);
  }
  std::ranges::stable_sort(lines, std::greater(), &TextLine::score);
  return lines;
}

}  // namespace

std::vector<LinkedLine> LearnedTextDetector::LinesAtOneSize(const cv::Mat1b& picture) const {
  std::vector<std::vector<LineSlice>> columns(cv::divUp(picture.cols, kCellWidth));
  for (int start = 0; start < picture.rows; start += kBandRows) {
    Checkpoint();
    const int top = std::max(0, start - kBandMargin), end = std::min(start + kBandRows, picture.rows);
    const cv::Mat1b band = picture.rowRange(top, std::min(end + kBandMargin, picture.rows));
    // Few sizes, since the network is compiled for each.
    const cv::Size blocks = cv::Size(cv::divUp(band.cols, 16), cv::divUp(band.rows, 16)) * (16 / kBlock);
    const auto fill = [&](cv::Mat& input) { FillWithBlocks(band, input); };
    const cv::Mat outputs = network_.Run(blocks, fill, nn::Precision::kInt8).front();
    for (int y = start; y < end; y += kCellHeight) {
      // An output holds two cells, one above the other.
      const int row = (y - top) / kCellHeight;
      const CellOutput* cell = outputs.ptr<CellOutput>(row / 2) + row % 2;
      for (int column = 0; column < std::ssize(columns); ++column, cell += 2) {
        if (cell->logit < kMinLogit) continue;
        columns[column].push_back(SliceAt(*cell, cv::Point(column * kCellWidth + kCellWidth / 2, y + kCellHeight / 2)));
      }
    }
  }
  return LinkSlices(std::move(columns), kCellWidth);
}

std::vector<TextLine> LearnedTextDetector::Detect(const cv::Mat1b& picture, float min_score) const {
  const cv::Rect2f whole({}, cv::Size2f(picture.size()));
  std::vector<TextLine> candidates;
  cv::Mat1b level = picture;
  for (float scale = 1;; scale *= 2) {
    for (const LinkedLine& line : LinesAtOneSize(level)) {
      const cv::Rect2f box = cv::Rect2f(line.box.tl() * scale, line.box.br() * scale) & whole;
      if (line.score >= min_score && !box.empty() && (scale == 1 || line.height >= kLowestOnCoarseLevels))
        candidates.push_back({.box = box, .score = line.score});
    }
    if (std::min(level.cols, level.rows) < kLeastSideToHalve) return WithoutDoubles(std::move(candidates));
    // Without an odd last row or column, which OpenCV does far faster.
    cv::Mat1b half;
    cv::resize(level(cv::Rect({}, level.size() / 2 * 2)), half, level.size() / 2, 0, 0, cv::INTER_AREA);
    level = half;
  }
}

const LearnedTextDetector& LearnedText(int version) {
  static const PerVersion<LearnedTextDetector> detectors(kLearnedTextName, [](const VersionFiles& files) {
    return LearnedTextDetector(nn::Weights::Parse(files.at(0)).value());
  });
  return detectors.Get(version);
}

}  // namespace fovea
