#include "src/render/reframe/reframe_job.h"

#include "fovea/base/status.h"
#include "src/media/compose/compose_still.h"
#include "src/media/still/still_writer.h"
#include "src/render/fingerprint.h"
#include "src/render/reframe/densities_file.h"

namespace fovea {

std::string ReframeJob::Suffix(size_t target, ReframeOutput output) const {
  return SuffixOf(options, target, output, summary.still);
}

DirectorOptions ReframeJob::DirectorOf(size_t target) const {
  DirectorOptions director = options.director;
  director.aspect = AspectOf(options.targets[target], options);
  return director;
}

SaliencyRequest ReframeJob::SceneRequest(bool look_ahead) const {
  return {.look_ahead = look_ahead, .scenes = options.job.analyzer.scene};
}

absl::Status ReframeJob::CheckOutputs() const {
  for (size_t target = 0; target < options.targets.size(); ++target) {
    const cv::Size size = options.targets[target].size;
    if (!summary.still && Writes(ReframeOutput::kVideo) && (size.width % 2 != 0 || size.height % 2 != 0)) {
      return InvalidArgument("ReframeTarget::size is {}x{}, but a video needs an even width and height", size.width,
                             size.height);
    }
    if (options.keep) continue;
    for (const ReframeOutput output : OutputsOf(options, summary.still)) {
      const std::filesystem::path path = PathOf(Suffix(target, output));
      FOVEA_RETURN_IF_ERROR(CheckSparesInput(path, input()));
      if (std::error_code ignored; output == ReframeOutput::kPlan && exists(path, ignored)) {
        return Error(absl::StatusCode::kAlreadyExists,
                     "{} exists, and may have been edited; render it with ReframeOptions::plan, or remove it",
                     path.string());
      }
    }
  }
  return CheckSparesInput(PathOf(kDensitiesSuffix), input());
}

void ReframeJob::AddPlan(EditPlan plan) {
  if (!options.plan && !IsStreamInput(input())) plan.source.fingerprint = SourceFingerprint(input());
  cv::Size size = options.targets[summary.targets.size()].size;
  if (size.empty()) size = summary.still ? DefaultStillSize(plan) : DefaultVideoSize(plan.source.size, plan.aspect);
  summary.targets.push_back({size, std::move(plan)});
}

void ReframeJob::Note(const std::string& note) {
  if (std::ranges::count(summary.notes, note) == 0) summary.notes.push_back(note);
}

void ReframeJob::AddFile(const std::string& suffix, std::shared_ptr<PendingFile> file) {
  files.push_back({suffix, std::bind_front(&PendingFile::Commit, std::move(file))});
}

void ReframeJob::AddVideo(size_t target, EncodedVideo video) {
  summary.targets[target].bitrate = video.summary.bitrate;
  for (const std::string& note : video.summary.notes) Note(note);
  ending.Update(video.ending);
  files.push_back({Suffix(target, ReframeOutput::kVideo),
                   std::bind_front(&Transcoder::Commit, std::shared_ptr(std::move(video.transcoder)))});
}

absl::Status ReframeJob::AddWritten(size_t target, ReframeOutput output,
                                    const std::function<absl::Status(const ByteSink&)>& write) {
  if (!Writes(output)) return absl::OkStatus();
  const std::string suffix = Suffix(target, output);
  FOVEA_ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(PathOf(suffix)));
  FOVEA_RETURN_IF_ERROR(write(std::bind_front(&PendingFile::Append, &file)));
  AddFile(suffix, std::make_shared<PendingFile>(std::move(file)));
  return absl::OkStatus();
}

absl::Status ReframeJob::AddPicture(size_t target, ReframeOutput output, const Picture& picture,
                                    const MediaInfo& info) {
  const ReframedTarget& made = summary.targets[target];
  const int frame = made.plan.poster_frame;
  const Composition shown = {made.plan.SegmentAt(frame).PanesAt(frame), made.plan.backdrop};
  const bool keep_opacity = options.still.format != OutputFormat::kJpeg;
  return AddWritten(target, output, [&](const ByteSink& sink) {
    return WriteStill(ComposeStill(picture, info.icc_profile, shown, made.size, keep_opacity), options.still, sink);
  });
}

absl::Status ReframeJob::AddPlanFiles(const MediaInfo& info, std::span<const Timestamp> times) {
  std::error_code ignored;
  ExportSource source = {.file = std::filesystem::absolute(input(), ignored).lexically_normal(),
                         .times = times,
                         .has_sound = info.has_sound};
  if (info.frame_rate.first > 0) std::tie(source.rate_numerator, source.rate_denominator) = info.frame_rate;
  for (size_t target = 0; target < summary.targets.size(); ++target) {
    const EditPlan& plan = summary.targets[target].plan;
    source.output = summary.targets[target].size;
    FOVEA_RETURN_IF_ERROR(
        AddWritten(target, ReframeOutput::kPlan, [&](const ByteSink& sink) { return sink(ToJson(plan)); }));
    for (const auto& [output, write] : {std::pair(ReframeOutput::kPanes, &WritePanesCsv),
                                        {ReframeOutput::kOtio, &WriteOtio},
                                        {ReframeOutput::kMlt, &WriteMlt}}) {
      FOVEA_RETURN_IF_ERROR(AddWritten(target, output, std::bind_front(write, std::cref(plan), std::cref(source))));
    }
  }
  return absl::OkStatus();
}

}  // namespace fovea
