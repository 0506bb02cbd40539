// A camera, a pipe or a URL is directed as it comes.
#include "fovea/base/status.h"
#include "src/reframe/live_director.h"
#include "src/reframe/plan_builder.h"
#include "src/render/reframe/follow_check.h"
#include "src/render/reframe/reframe_job.h"

namespace fovea {
namespace {

// Directs the first target, and writes down what it does.
class LiveReframing {
 public:
  explicit LiveReframing(ReframeJob& job)
      : job_(job),
        director_(job.DirectorOf(0)),
        builder_(job.DirectorOf(0)),
        followed_(job.options.job.analyzer.scene) {}

  int frames() const { return builder_.frames(); }

  Composition Show(FrameSaliency& frame) {
    if (frame.skipped() && frames() == 0) return {};
    times_.push_back(frame.time);
    const Direction direction =
        frame.skipped() ? Direction{.seconds = Seconds(frame.time)} : director_.Next(*frame.scene);
    builder_.Add(direction);
    if (frame.skipped()) return {};
    followed_.Add(*frame.scene);
    frame.density = DensityOf(frame.scene->gaze);
    return {{direction.panes.begin(), direction.panes.end()}, job_.options.director.backdrop};
  }

  // To fail now would lose what cannot be made again.
  absl::Status Finish(const MediaInfo& info, std::optional<EncodedVideo> video) {
    if (const absl::Status found = followed_.Finish(); !found.ok()) job_.Note(std::string(Message(found)));
    job_.summary.live = info.live;
    job_.AddPlan(builder_.Finish());
    if (video) job_.AddVideo(0, *std::move(video));
    return job_.AddPlanFiles(info, times_);
  }

 private:
  ReframeJob& job_;
  LiveDirector director_;
  PlanBuilder builder_;
  FollowCheck followed_;
  std::vector<Timestamp> times_;
};

absl::Status CheckForStream(const ReframeJob& job) {
  using enum ReframeOutput;
  constexpr const char* kCause = "a camera, a pipe or a URL is read only once";
  if (job.options.plan) return InvalidArgument("{}, so it cannot take ReframeOptions::plan; save it as a file", kCause);
  if (job.options.targets.size() > 1) {
    return InvalidArgument("{}, so it gives one aspect and size; ask for one, or save it as a file", kCause);
  }
  if (job.Writes(kOtio) || job.Writes(kMlt) || job.Writes(kPoster)) {
    return InvalidArgument("{}, so it gives no timeline or poster; change ReframeOptions::write, or save it as a file",
                           kCause);
  }
  return job.CheckOutputs();
}

absl::Status EncodeStream(ReframeJob& job) {
  const ReframeOptions& options = job.options;
  LiveReframing live(job);
  std::optional<Picture> still;
  OnePass pass = {options.video,
                  options.strength,
                  job.SceneRequest(/*look_ahead=*/false),
                  std::bind_front(&LiveReframing::Show, &live),
                  {.still = &still}};
  pass.video.size = options.targets.front().size;
  pass.setup.choose_size = [&](cv::Size source) { return DefaultVideoSize(source, job.DirectorOf(0).aspect); };
  absl::StatusOr<EncodedVideo> video = EncodeInOnePass(job, job.PathOf(job.Suffix(0, ReframeOutput::kVideo)), pass);
  if (still) return ReframeStill(job, *still);
  FOVEA_RETURN_IF_ERROR(video.status());
  const MediaInfo info = video->transcoder->reader().info();
  return live.Finish(info, *std::move(video));
}

}  // namespace

absl::Status ReframeStream(ReframeJob& job) {
  const absl::Status fit_for_video = CheckForStream(job);  // It may yet turn out to be a still.
  if (fit_for_video.ok() && job.Writes(ReframeOutput::kVideo)) return EncodeStream(job);

  FOVEA_ASSIGN_OR_RETURN(const auto reader, OpenReconnecting(job.input(), job.Reading(), job.Reconnecting()));
  const MediaInfo info = reader->info();
  if (info.still) return ReframeStill(job, *reader);
  FOVEA_RETURN_IF_ERROR(fit_for_video);
  LiveReframing live(job);
  const StreamingOptions streaming = {.overload = job.OverloadOfStream(info)};
  job.ending = job.Analyze(*reader, job.SceneRequest(/*look_ahead=*/false), streaming, [&](FrameSaliency frame) {
    job.Report("analysing", info, frame.time);
    live.Show(frame);
    return absl::OkStatus();
  });
  if (live.frames() == 0) return job.CheckPass(0, job.ending);
  return live.Finish(info, std::nullopt);
}

}  // namespace fovea
