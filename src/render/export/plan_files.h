// An edit plan in the formats of other programs. The plan must be valid.
#pragma once

#include <span>

#include "fovea/base/time.h"
#include "fovea/reframe/plan_file.h"
#include "src/base/pending_file.h"

namespace fovea {

struct ExportSource {
  std::filesystem::path file;  // Absolute.
  cv::Size output;
  int rate_numerator = 25, rate_denominator = 1;  // The video's usual frame rate.
  std::span<const Timestamp> times;               // Of every frame.
  bool has_sound = false;
};

// An OpenTimelineIO timeline.
absl::Status WriteOtio(const EditPlan& plan, const ExportSource& source, const ByteSink& sink);

// An MLT project, for melt, Kdenlive and Shotcut.
absl::Status WriteMlt(const EditPlan& plan, const ExportSource& source, const ByteSink& sink);

// A row for each frame and pane, in whole pixels.
absl::Status WritePanesCsv(const EditPlan& plan, const ExportSource& source, const ByteSink& sink);

}  // namespace fovea
