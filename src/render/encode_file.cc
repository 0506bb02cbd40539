#include <fmt/ranges.h>

#include "fovea/base/status.h"
#include "fovea/encode.h"
#include "src/reframe/framing.h"
#include "src/render/passes.h"

namespace fovea {
namespace {

absl::Status CheckVideoSize(cv::Size size, std::optional<double> aspect, const FrameLimits& limits) {
  if (size == cv::Size()) return absl::OkStatus();
  if (size.empty() || size.width % 2 != 0 || size.height % 2 != 0) {
    return InvalidArgument("TranscodeOptions::size is {}x{}, not an even width and height such as 1080x1920",
                           size.width, size.height);
  }
  FOVEA_RETURN_IF_ERROR(WithContext(limits.Check(size.width, size.height), "TranscodeOptions::size"));
  const double wider = aspect ? size.aspectRatio() / *aspect : 1;
  if (std::max(wider, 1 / wider) <= kUnseenStretch) return absl::OkStatus();
  return InvalidArgument("TranscodeOptions::size does not have the shape of EncodeOptions::aspect; {}x{} does",
                         2 * std::lround(size.height * *aspect / 2), size.height);
}

absl::StatusOr<EncodedVideo> RunPasses(FileJob& job, const std::filesystem::path& output,
                                       const EncodeOptions& options) {
  const auto show = [](const FrameSaliency& frame) { return Composition::PlainCut(frame.window); };
  const SaliencyRequest request = {
      .aspect = options.aspect, .look_ahead = !IsStreamInput(job.input()), .densities = true};
  if (!request.look_ahead) return EncodeInOnePass(job, output, {options.video, options.strength, request, show});

  FilePasses passes(job, output, options.video, options.strength);
  FOVEA_RETURN_IF_ERROR(passes.Start());
  FOVEA_ASSIGN_OR_RETURN(auto reader, MediaReader::Open(job.input(), job.Reading()));
  const MediaInfo info = reader->info();
  int64_t frames = 0;
  const absl::Status ending = job.Analyze(*reader, request, {}, [&](const FrameSaliency& frame) {
    job.Report("analysing", info, frame.time);
    ++frames;
    return passes.Add(frame, show(frame));
  });
  reader.reset();
  FOVEA_RETURN_IF_ERROR(job.CheckPass(frames, ending));
  return passes.Encode(ending);
}

}  // namespace

absl::Status EncodeOptions::Validate() const {
  if (aspect) FOVEA_RETURN_IF_ERROR(CheckAspect(*aspect));
  if (!(strength >= 0 && strength <= 2)) return InvalidArgument("strength is {}; it must be from 0 to 2", strength);
  if (!(video.crf >= 1 && video.crf <= 51)) return InvalidArgument("crf is {}; it must be from 1 to 51", video.crf);
  if (video.bitrate != 0 && (video.bitrate < 1000 || video.bitrate > 2'000'000'000)) {
    return InvalidArgument("bitrate is {}; it must be from 1000 to 2e9 bits a second, or 0", video.bitrate);
  }
  if (std::ranges::count(kEncoderPresets, video.preset) == 0) {
    return InvalidArgument("preset is '{}'; it must be one of {}", video.preset, fmt::join(kEncoderPresets, ", "));
  }
  FOVEA_RETURN_IF_ERROR(CheckVideoSize(video.size, aspect, job.reading.limits));
  return job.analyzer.Validate();
}

absl::StatusOr<EncodeSummary> EncodeFile(const std::string& input, const std::filesystem::path& output,
                                         const EncodeOptions& options) {
  FOVEA_RETURN_IF_ERROR(options.Validate());
  FOVEA_RETURN_IF_ERROR(CheckSparesInput(output, input));
  FileJob job(input, options.job);
  FOVEA_ASSIGN_OR_RETURN(const EncodedVideo video, RunPasses(job, output, options));

  const bool live = video.transcoder->reader().info().live;
  const bool cut_short = IsStreamInput(input) && !live && job.stopped();
  const EncodeSummary summary = {video.summary, live, video.ending.ok() && !cut_short};
  const EncodeOptions::Commit commit = std::bind_front(&Transcoder::Commit, video.transcoder.get());
  absl::Status status = video.ending;
  if (options.keep) {
    status.Update(options.keep(summary, commit));
  } else {
    status = summary.complete ? commit(output) : KeepPartial(video.ending, commit, output, IsStreamInput(input));
  }
  FOVEA_RETURN_IF_ERROR(status);
  return summary;
}

}  // namespace fovea
