#include "fovea/base/status.h"
#include "fovea/reframe.h"
#include "src/reframe/framing.h"
#include "src/render/file_job.h"

namespace fovea {

absl::Status CropFileOptions::Validate() const {
  FOVEA_RETURN_IF_ERROR(CheckAspect(aspect));
  return job.analyzer.Validate();
}

absl::StatusOr<CropSummary> CropFile(const std::string& input, const CropFileOptions& options,
                                     const std::function<absl::Status(const CroppedFrame&)>& use) {
  FOVEA_RETURN_IF_ERROR(options.Validate());
  FileJob job(input, options.job);
  FOVEA_ASSIGN_OR_RETURN(const auto reader, OpenReconnecting(input, job.Reading(), job.Reconnecting()));
  const MediaInfo info = reader->info();
  const SaliencyRequest request = {.aspect = options.aspect, .look_ahead = info.still || !(options.live || info.live)};
  StreamingOptions streaming = {.overload = DefaultOverloadPolicy(input, info)};
  if (options.on_start) {
    streaming.on_first_picture = [&](const Picture& first) { return options.on_start(reader->info(), first.geometry); };
  }

  CropSummary summary;
  FrameSaliency last;  // That was not skipped.
  const absl::Status status = job.Analyze(*reader, request, streaming, [&](const FrameSaliency& frame) {
    job.Report("analysing", info, frame.time);
    const int64_t index = summary.frames++;
    summary.skipped += frame.skipped();
    if (!frame.skipped()) last = frame;
    return last.skipped() ? absl::OkStatus() : use({index, frame.time, last.display_size, last.window});
  });
  if (job.stopped() && IsStreamInput(input)) return summary;
  if (job.stopped()) return absl::CancelledError("interrupted");
  FOVEA_RETURN_IF_ERROR(status);
  if (last.skipped()) return InvalidArgument("it has no frames");
  return summary;
}

}  // namespace fovea
