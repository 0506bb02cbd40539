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
  if (IsStreamInput(job.input())) return EncodeInOnePass(job, output, options);
  FilePasses passes(job, output, options);
  FOVEA_RETURN_IF_ERROR(passes.Analyze());
  if (options.video.bitrate > 0) return EncodeAtBitrate(passes, options.video.bitrate, output.parent_path());
  return passes.Encode("encoding", /*bitrate=*/0);
}

// A partial result replaces nothing: the unfinished name may hold a recording, or be the input itself.
absl::Status KeepPartial(const EncodedVideo& video, const std::filesystem::path& output, bool grew_there) {
  const absl::Status cause = video.ending.ok() ? absl::CancelledError("interrupted") : video.ending;
  const std::filesystem::path name = UnfinishedPath(output);
  if (std::error_code ignored; !grew_there && exists(symlink_status(name, ignored))) {
    return Error(cause.code(), "{}; nothing was written, since {} exists", Message(cause), name.string());
  }
  if (!grew_there) FOVEA_RETURN_IF_ERROR(video.transcoder->Commit(name));
  return Error(cause.code(), "{}; what was encoded is in {}", Message(cause), name.string());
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
  absl::Status status = video.ending;
  if (options.keep) {
    status.Update(options.keep(summary, std::bind_front(&Transcoder::Commit, video.transcoder.get())));
  } else {
    status = summary.complete ? video.transcoder->Commit() : KeepPartial(video, output, IsStreamInput(input));
  }
  FOVEA_RETURN_IF_ERROR(status);
  return summary;
}

}  // namespace fovea
