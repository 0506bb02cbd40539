#include <cmath>

#include "fovea/base/status.h"
#include "src/render/export/plan_files.h"
#include "src/render/export/timeline.h"

namespace fovea {
namespace {

// The size is rounded by itself, so that it does not flicker during a pan.
cv::Rect WholePixels(const cv::Rect2d& source, cv::Size picture) {
  const int width = std::clamp(cvRound(source.width), 1, picture.width);
  const int height = std::clamp(cvRound(source.height), 1, picture.height);
  return {std::clamp(cvRound(source.x), 0, picture.width - width),
          std::clamp(cvRound(source.y), 0, picture.height - height), width, height};
}

}  // namespace

absl::Status WritePanesCsv(const EditPlan& plan, const ExportSource& source, const ByteSink& sink) {
  FOVEA_RETURN_IF_ERROR(CheckExportSource(plan, source));
  constexpr size_t kPieceBytes = 1 << 16;
  std::string rows = "frame,t,shot,layout,x,y,w,h,out_x,out_y,out_w,out_h\n";
  for (const Segment& segment : plan.segments) {
    for (int frame = segment.frames.first; frame <= segment.frames.last; ++frame) {
      for (const Pane& pane : segment.PanesAt(frame)) {
        const cv::Rect from = WholePixels(pane.source, segment.picture), to = OutputPixels(pane.output, source.output);
        fmt::format_to(std::back_inserter(rows), "{},{:.6f},{},{},{},{},{},{},{},{},{},{}\n", frame,
                       Seconds(source.times[frame]), segment.shot, LayoutWord(segment.layout), from.x, from.y,
                       from.width, from.height, to.x, to.y, to.width, to.height);
      }
      if (rows.size() >= kPieceBytes) FOVEA_RETURN_IF_ERROR(sink(std::exchange(rows, {})));
    }
  }
  return sink(rows);
}

}  // namespace fovea
