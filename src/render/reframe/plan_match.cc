// Whether a plan that a user gives is for the source.
#include <cmath>

#include "fovea/base/status.h"
#include "src/render/fingerprint.h"
#include "src/render/reframe/reframe_job.h"

namespace fovea {

absl::Status CheckPlannedSize(const EditPlan& plan, int frame, cv::Size size) {
  const cv::Size planned = plan.SegmentAt(frame).picture;
  if (frame >= plan.source.frames || size == planned) return absl::OkStatus();
  return InvalidArgument(
      "the plan is for a picture of {}x{}, but frame {} is {}x{}; give the source that it was made from", planned.width,
      planned.height, frame, size.width, size.height);
}

absl::Status CheckPlannedSource(ReframeJob& job, std::span<const Timestamp> times) {
  constexpr double kRoundingSeconds = 0.002;
  const EditPlan& plan = *job.options.plan;
  if (std::ssize(times) != plan.source.frames) {
    return InvalidArgument("the plan is for {} frames, but it has {}{}; give the source that it was made from",
                           plan.source.frames, times.size(), job.ending.ok() ? "" : " that can be read");
  }
  if (!plan.source.fingerprint.empty() && plan.source.fingerprint != SourceFingerprint(job.input())) {
    job.Note("the plan was made from another file of the same size and length");
  }
  const auto is_mistimed = [&](const Segment& segment) {
    return std::abs(segment.first_seconds - Seconds(times[segment.frames.first])) > kRoundingSeconds ||
           std::abs(segment.last_seconds - Seconds(times[segment.frames.last])) > kRoundingSeconds;
  };
  if (const auto first = std::ranges::find_if(plan.segments, is_mistimed); first != plan.segments.end()) {
    const auto others = std::ranges::count_if(plan.segments, is_mistimed) - 1;
    job.Note(fmt::format(
        "segments[{}] says {:.3f} to {:.3f} s, but its frames are at {:.3f} to {:.3f} s{}; the frames decide",
        first - plan.segments.begin(), first->first_seconds, first->last_seconds, Seconds(times[first->frames.first]),
        Seconds(times[first->frames.last]), others > 0 ? fmt::format(" (and so with {} more)", others) : ""));
  }
  return absl::OkStatus();
}

}  // namespace fovea
