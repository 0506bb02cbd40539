// A video file is analysed once, or checked against its plan, and then read again for each video and for the posters.
#include "fovea/base/status.h"
#include "src/media/write/poster_source.h"
#include "src/reframe/plan_maker.h"
#include "src/render/fingerprint.h"
#include "src/render/reframe/densities_file.h"
#include "src/render/reframe/follow_check.h"
#include "src/render/reframe/reframe_job.h"

namespace fovea {
namespace {

class VideoReframing {
 public:
  explicit VideoReframing(ReframeJob& job) : job_(job), fingerprint_(SourceFingerprint(job.input())) {}

  absl::Status Run(std::unique_ptr<MediaReader> reader) {
    using enum ReframeOutput;
    const ReframeOptions& options = job_.options;
    info_ = reader->info();
    FOVEA_RETURN_IF_ERROR(job_.CheckOutputs());
    if (job_.Writes(kVideo)) FOVEA_RETURN_IF_ERROR(PassesOf(0, {}).Start());
    FOVEA_RETURN_IF_ERROR(options.plan ? MatchPlan(*reader) : Analyze(*reader));
    reader.reset();
    for (size_t target = 0; job_.Writes(kVideo) && target < options.targets.size(); ++target) {
      FOVEA_RETURN_IF_ERROR(Encode(target));
    }
    if (job_.Writes(kPoster)) FOVEA_RETURN_IF_ERROR(AddPosters());
    FOVEA_RETURN_IF_ERROR(job_.AddPlanFiles(info_, times_));
    if (job_.Writes(kPlan) && new_densities_) job_.AddFile(kDensitiesSuffix, new_densities_);
    return absl::OkStatus();
  }

 private:
  FilePasses PassesOf(size_t target, cv::Size size) const {
    TranscodeOptions video = job_.options.video;
    video.size = size;
    return {job_, job_.PathOf(job_.Suffix(target, ReframeOutput::kVideo)), video,
            densities_.empty() ? 0 : job_.options.strength};
  }

  absl::Status Analyze(MediaReader& reader) {
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(job_.PathOf(kDensitiesSuffix)));
    new_densities_ = std::make_shared<PendingFile>(std::move(file));
    densities_ = new_densities_->working_path();
    FOVEA_ASSIGN_OR_RETURN(DensitiesWriter densities, DensitiesWriter::Open(*new_densities_, fingerprint_));
    FollowCheck followed(job_.options.job.analyzer.scene);
    std::deque<PlanMaker> makers;
    while (makers.size() < job_.options.targets.size()) makers.emplace_back(job_.DirectorOf(makers.size()));

    job_.ending = job_.Analyze(reader, job_.SceneRequest(/*look_ahead=*/true), {}, [&](const FrameSaliency& frame) {
      job_.Report("analysing", info_, frame.time);
      times_.push_back(frame.time);
      followed.Add(*frame.scene);
      for (PlanMaker& maker : makers) maker.Add(*frame.scene);
      return densities.Add({frame.scene->gaze, frame.starts_shot});
    });
    FOVEA_RETURN_IF_ERROR(job_.CheckPass(std::ssize(times_), job_.ending));
    FOVEA_RETURN_IF_ERROR(followed.Finish());
    for (PlanMaker& maker : makers) job_.AddPlan(maker.Finish());
    return densities.Finish();
  }

  // Only decoding tells how many frames a file has.
  absl::Status MatchPlan(MediaReader& reader) {
    const EditPlan& plan = *job_.options.plan;
    absl::StatusOr<std::optional<TimedPicture>> next;
    while ((next = reader.Next()).ok() && next->has_value()) {
      const TimedPicture& timed = **next;
      job_.Report("checking", info_, timed.time);
      FOVEA_RETURN_IF_ERROR(
          CheckPlannedSize(plan, static_cast<int>(times_.size()), timed.picture.geometry.DisplaySize()));
      times_.push_back(timed.time);
    }
    job_.ending = next.status();
    FOVEA_RETURN_IF_ERROR(job_.CheckPass(std::ssize(times_), job_.ending));
    FOVEA_RETURN_IF_ERROR(CheckPlannedSource(job_, times_));
    while (job_.summary.targets.size() < job_.options.targets.size()) job_.AddPlan(plan);
    if (!job_.Writes(ReframeOutput::kVideo) || job_.options.strength == 0) return absl::OkStatus();
    const auto found = FindDensities(job_.options.plan_file, fingerprint_, plan.source.frames);
    if (!found.ok()) job_.Note(fmt::format("it is encoded evenly, since {}", Message(found.status())));
    densities_ = found.value_or("");
    return absl::OkStatus();
  }

  absl::Status Encode(size_t target) {
    const EditPlan& plan = job_.summary.targets[target].plan;
    FilePasses passes = PassesOf(target, job_.summary.targets[target].size);
    FOVEA_RETURN_IF_ERROR(passes.Start());
    int frame = 0;
    const auto add = [&](const KeptGaze& kept) {
      if (frame == std::ssize(times_))
        return absl::AbortedError("its densities changed while they were read; try again");
      const Segment& segment = plan.SegmentAt(frame);
      const FrameSaliency saliency = {times_[frame], segment.picture, {}, DensityOf(kept.gaze), kept.starts_shot};
      return passes.Add(saliency, {segment.PanesAt(frame++), plan.backdrop});
    };
    if (!densities_.empty()) FOVEA_RETURN_IF_ERROR(ReadDensities(densities_, fingerprint_, add));
    while (frame < std::ssize(times_)) FOVEA_RETURN_IF_ERROR(add({}));
    FOVEA_ASSIGN_OR_RETURN(EncodedVideo video, passes.Encode(job_.ending));
    job_.AddVideo(target, std::move(video));
    return absl::OkStatus();
  }

  absl::Status AddPosters() {
    const std::vector<ReframedTarget>& targets = job_.summary.targets;
    FOVEA_ASSIGN_OR_RETURN(const auto reader, PosterSource::Open(job_.input(), job_.Reading()));
    size_t posters = 0;
    for (int frame = 0; posters < targets.size(); ++frame) {
      FOVEA_ASSIGN_OR_RETURN(const std::optional<Timestamp> time, reader->Next());
      FOVEA_RETURN_IF_ERROR(job_.CheckNotStopped());
      if (!time) return absl::AbortedError("it changed while it was read; try again");
      job_.Report("finding the poster", info_, *time);
      for (size_t target = 0; target < targets.size(); ++target) {
        if (targets[target].plan.poster_frame != frame) continue;
        FOVEA_ASSIGN_OR_RETURN(const Picture picture, reader->Current());
        FOVEA_RETURN_IF_ERROR(job_.AddPicture(target, ReframeOutput::kPoster, picture, info_));
        ++posters;
      }
    }
    return absl::OkStatus();
  }

  ReframeJob& job_;
  const std::string fingerprint_;
  MediaInfo info_;
  std::vector<Timestamp> times_;
  std::shared_ptr<PendingFile> new_densities_;
  // Also the first encoding reads them from their file, so that a later one of the same plan gives the same video.
  std::filesystem::path densities_;
};

}  // namespace

absl::Status ReframeVideoFile(ReframeJob& job, std::unique_ptr<MediaReader> reader) {
  return VideoReframing(job).Run(std::move(reader));
}

}  // namespace fovea
