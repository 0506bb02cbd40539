#include "fovea/base/status.h"
#include "src/reframe/plan_maker.h"
#include "src/render/reframe/follow_check.h"
#include "src/render/reframe/reframe_job.h"

namespace fovea {
namespace {

class DecodedStill : public MediaReader {
 public:
  explicit DecodedStill(const Picture& picture) : unread_(TimedPicture{picture}) {}

  const MediaInfo& info() const override { return info_; }
  absl::StatusOr<std::optional<TimedPicture>> Next() override { return std::exchange(unread_, std::nullopt); }

 private:
  const MediaInfo info_ = {.still = true};
  std::optional<TimedPicture> unread_;
};

absl::Status PlanThumbnails(ReframeJob& job, MediaReader& still) {
  FollowCheck followed(job.options.job.analyzer.scene);
  const auto plan = [&](const FrameSaliency& frame) {
    followed.Add(*frame.scene);
    for (size_t i = 0; i < job.options.targets.size(); ++i) job.AddPlan(PlanStill(*frame.scene, job.DirectorOf(i)));
    return followed.Finish();
  };
  const absl::Status status = job.Analyze(still, job.SceneRequest(/*look_ahead=*/true), {}, plan);
  FOVEA_RETURN_IF_ERROR(job.CheckPass(std::ssize(job.summary.targets), status));
  return status;
}

}  // namespace

absl::Status ReframeStill(ReframeJob& job, const Picture& picture) {
  constexpr std::array kTimes = {Timestamp()};
  const ReframeOptions& options = job.options;
  job.summary.still = true;
  FOVEA_RETURN_IF_ERROR(job.CheckOutputs());
  DecodedStill still(picture);
  if (options.plan) {
    FOVEA_RETURN_IF_ERROR(CheckPlannedSource(job, kTimes));
    FOVEA_RETURN_IF_ERROR(CheckPlannedSize(*options.plan, 0, picture.geometry.DisplaySize()));
    while (job.summary.targets.size() < options.targets.size()) job.AddPlan(*options.plan);
  } else {
    FOVEA_RETURN_IF_ERROR(PlanThumbnails(job, still));
  }
  if (options.write.contains(ReframeOutput::kOtio) || options.write.contains(ReframeOutput::kMlt)) {
    job.Note("it is a still, so it gets no timeline");
  }
  for (size_t target = 0; target < options.targets.size(); ++target) {
    FOVEA_RETURN_IF_ERROR(job.AddPicture(target, ReframeOutput::kVideo, picture, still.info()));
  }
  return job.AddPlanFiles(still.info(), kTimes);
}

absl::Status ReframeStill(ReframeJob& job, MediaReader& reader) {
  FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> only, reader.Next());
  return only ? ReframeStill(job, only->picture) : job.CheckPass(0, absl::OkStatus());
}

}  // namespace fovea
