#include "src/reframe/captions.h"

#include <algorithm>

namespace fovea::reframe {
namespace {

// As large as the picture around it if it fits.
DirectedPane CaptionPane(const cv::Rect2f& box, bool at_top, const Direction& over, const Remit& remit) {
  constexpr double kGapBeside = 0.02, kGapToEdge = 0.06;
  const cv::Rect source = cv::Rect(box) & cv::Rect({}, over.display_size);
  const cv::Rect2d safe = remit.SafeArea();
  const Pane& main = over.panes.front();
  const double shape = source.size().aspectRatio() / remit.options.aspect;
  const double width = std::min(
      {source.width * main.output.width / main.source.width, safe.width - 2 * kGapBeside, shape * safe.height / 4});
  const double height = width / shape, gap = kGapToEdge * safe.height;
  // At the bottom of a stack there is a mouth.
  const double seam = over.layout == Layout::kStack ? over.panes[1].output.y : 0;
  const double usual = seam > height / 2 ? std::min(seam - height / 2, 1 - height) : safe.br().y - gap - height;
  const cv::Rect2d output(safe.x + (safe.width - width) / 2, at_top ? safe.y + gap / 3 : usual, width, height);
  return {{source, output}, "caption", /*is_caption=*/true};
}

}  // namespace

CaptionBoxes CaptionsLeftOut(const Moment& moment, std::span<const Viewport> panes, cv::Size picture) {
  CaptionBoxes boxes;
  for (const Words& line : moment.lines) {
    if (NeedsOwnPane(line, panes)) boxes[2 * line.box.y > static_cast<float>(picture.height) ? 1 : 0] |= line.box;
  }
  return boxes;
}

void AddCaptionPanes(std::span<const CaptionedFrame> frames, const Remit& remit, std::span<Direction> directions) {
  constexpr double kFoundLateSeconds = 0.1, kLeastShare = 0.002;
  constexpr float kMostGrowth = 1.5F;
  for (const size_t band : {0, 1}) {
    for (size_t first = 0, end = 0; first < frames.size(); first = std::max(end, first + 1)) {
      cv::Rect2f box;
      for (end = first; end < frames.size() && !frames[end].boxes[band].empty(); ++end) {
        const float growth = frames[end].boxes[band].width / frames[first].boxes[band].width;
        if (end > first && (directions[end].starts_segment || std::max(growth, 1 / growth) > kMostGrowth)) break;
        box |= frames[end].boxes[band];
      }
      if (box.width < 2 || box.height < 2) continue;
      const auto has_line = [&](size_t frame) {
        return std::ranges::any_of(frames[frame].lines,
                                   [&](const SceneLine& line) { return ShareIn(line.box, box) > 0.5F; });
      };
      size_t from = first, to = end;
      while (from < to && !has_line(from)) ++from;
      while (from < to && !has_line(to - 1)) --to;
      if (from == to) continue;
      // Heads are near the top, so a caption goes there only if the bottom has another.
      const bool shares_frames = std::ranges::any_of(
          frames.subspan(first, to - first), [](const CaptionedFrame& frame) { return !frame.boxes[1].empty(); });
      const DirectedPane pane = CaptionPane(box, band == 0 && shares_frames, directions[from], remit);
      if (std::min(pane.output.width, pane.output.height) < kLeastShare) continue;
      for (size_t frame = first; frame < to; ++frame) {
        if (directions[frame].seconds >= directions[from].seconds - kFoundLateSeconds)
          directions[frame].panes.push_back(pane);
      }
    }
  }
}

}  // namespace fovea::reframe
