#include "src/media/compose/composition.h"

#include <algorithm>
#include <array>

#include <opencv2/imgproc.hpp>

#include "src/media/compose/lanczos.h"

namespace fovea {
namespace {

// The source's samples that show a part of the displayed picture.
cv::Rect2d SamplesOf(cv::Rect2d part, const SourcePlane& source) {
  const Geometry& geometry = source.geometry;
  cv::Size2d whole = geometry.DisplaySize();
  if (geometry.mirrored) part.x = whole.width - part.br().x;
  for (int turn = 0; turn < geometry.quarter_turns; ++turn) {  // Undoes the turn, anticlockwise.
    part = {part.y, whole.width - part.br().x, part.height, part.width};
    whole = {whole.height, whole.width};
  }
  const double across = geometry.source_size.width / whole.width, down = geometry.source_size.height / whole.height;
  const auto& [step, lead] = source.grid;
  return {(part.x * across + lead.x) / step.width, (part.y * down + lead.y) / step.height,
          part.width * across / step.width, part.height * down / step.height};
}

void DrawPart(const SourcePlane& source, const cv::Rect2d& part, cv::Mat target) {
  const int turns = source.geometry.quarter_turns;
  cv::Mat stored = turns % 2 == 0 ? target : cv::Mat(target.cols, target.rows, target.type());
  ResampleLanczos(source.samples, SamplesOf(part, source), source.highest, stored);
  constexpr std::array kRotations = {cv::ROTATE_90_CLOCKWISE, cv::ROTATE_180, cv::ROTATE_90_COUNTERCLOCKWISE};
  if (turns != 0) cv::rotate(stored, target, kRotations.at(turns - 1));
  if (source.geometry.mirrored) cv::flip(target, target, 1);
}

// Panes that overlap earlier ones are not counted, so it may miss a cover that needs them.
bool PanesFill(const Composition& shown, cv::Size output) {
  std::vector<cv::Rect> apart;
  int64_t area = 0;
  for (const Pane& pane : shown.panes) {
    const cv::Rect place = shown.PlaceOf(pane, output);
    if (std::ranges::any_of(apart, [&](const cv::Rect& other) { return !(other & place).empty(); })) continue;
    area += apart.emplace_back(place).area();
  }
  return area == output.area();
}

void DrawBlurred(const SourcePlane& source, const cv::Rect2d& pane, cv::Size output, cv::Mat target) {
  constexpr int kCells = 64;  // Along the longer side.
  constexpr double kBlurCells = 1.8;
  const double scale = std::min(pane.width / output.width, pane.height / output.height);
  const cv::Point2d extent = cv::Point2d(output.width, output.height) * scale;
  const double cell = 1.0 * std::max(output.width, output.height) / kCells;
  cv::Mat small(cvCeil(output.height / cell), cvCeil(output.width / cell), target.type());
  DrawPart(source, {(pane.tl() + pane.br() - extent) / 2, cv::Size2d(extent)}, small);
  small.convertTo(small, CV_32F, source.dimming, source.black * (1 - source.dimming));
  cv::GaussianBlur(small, small, {}, kBlurCells);
  small.convertTo(small, target.type());
  cv::resize(small, target, target.size(), 0, 0, cv::INTER_LINEAR);
}

}  // namespace

cv::Rect Composition::PlaceOf(const Pane& pane, cv::Size output) const {
  if (!is_plain_cut) return OutputPixels(pane.output, output);
  const double wider = pane.source.size().aspectRatio() / output.aspectRatio();
  const auto even = [](double length) { return std::max(2, 2 * cvRound(length / 2)); };
  cv::Size fitted = output;
  if (wider > kUnseenStretch) fitted.height = even(output.height / wider);
  if (wider < 1 / kUnseenStretch) fitted.width = even(output.width * wider);
  return {cv::Point((output.width - fitted.width) / 4, (output.height - fitted.height) / 4) * 2, fitted};
}

void DrawPanes(const SourcePlane& source, const Composition& shown, cv::Size output, const SampleGrid& grid,
               cv::Mat target) {
  if (!PanesFill(shown, output)) {
    if (shown.backdrop == Backdrop::kBlack) target = source.black;
    if (shown.backdrop == Backdrop::kBlur) DrawBlurred(source, shown.panes.front().source, output, target);
  }
  const cv::Size step = grid.step;
  for (const Pane& pane : shown.panes) {
    const cv::Rect place = shown.PlaceOf(pane, output);
    if (place.empty()) continue;
    const cv::Point2d lead(grid.lead.x * pane.source.width / place.width,
                           grid.lead.y * pane.source.height / place.height);
    DrawPart(
        source, pane.source - lead,
        target({place.x / step.width, place.y / step.height, place.width / step.width, place.height / step.height}));
  }
}

}  // namespace fovea
