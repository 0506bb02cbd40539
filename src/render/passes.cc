#include "src/render/passes.h"

#include "fovea/base/status.h"
#include "src/render/qp_offsets.h"

namespace fovea {
namespace {

absl::Status CheckNotStopped(const FileJob& job) {
  return job.stopped() ? absl::CancelledError("interrupted; nothing was written") : absl::OkStatus();
}

}  // namespace

absl::StatusOr<EncodedVideo> EncodeInOnePass(FileJob& job, const std::filesystem::path& output,
                                             const EncodeOptions& options) {
  const TranscodeSetup setup = {
      .threads = job.budget().encoder_threads, .reconnecting = job.Reconnecting(), .recording = true};
  FOVEA_ASSIGN_OR_RETURN(auto transcoder, Transcoder::Open(job.input(), job.Reading(), output, options.video, setup));
  const MediaInfo info = transcoder->reader().info();
  // What comes over HTTP may be a file, whose sender waits. A live one then drops what it must by itself.
  const bool can_wait = job.input().starts_with("http") || job.input().starts_with("ftp");
  const StreamingOptions streaming = {
      .overload = can_wait ? OverloadPolicy::kEveryFrame : DefaultOverloadPolicy(job.input(), info),
      .keep_pictures = true,  // The transcoder keeps them anyway, and this bounds their memory.
      .on_skip = [&](Timestamp time) { transcoder->Skip(time); }};

  QpOffsetFilter offsets(options.strength, /*look_ahead=*/false);
  int64_t skipped = 0;
  const auto encode = [&](FrameSaliency frame) {
    job.Report("encoding", info, frame.time);
    if (frame.skipped()) {
      transcoder->Skip(frame.time);
      ++skipped;
      return absl::OkStatus();
    }
    offsets.Add(std::move(frame));
    return transcoder->Write(*offsets.Take());
  };
  absl::Status ending =
      job.Analyze(transcoder->reader(), {.aspect = options.aspect, .densities = true}, streaming, encode);
  absl::StatusOr<TranscodeSummary> summary = transcoder->Finish();
  if (!summary.ok()) return ending.ok() ? summary.status() : ending;
  if (skipped > 0) {
    summary->notes.push_back(fmt::format(
        "{} frames were left out to keep up; try a faster TranscodeOptions::preset or a smaller TranscodeOptions::size",
        skipped));
  }
  return EncodedVideo{std::move(transcoder), *std::move(summary), std::move(ending)};
}

absl::Status FilePasses::Analyze() {
  // A track that cannot be kept is reported before any work.
  FOVEA_RETURN_IF_ERROR(Transcoder::Open(job_.input(), job_.Reading(), output_, video_).status());
  FOVEA_ASSIGN_OR_RETURN(QpOffsetSpool empty, QpOffsetSpool::Create(output_));
  QpOffsetSpool& spool = spool_.emplace(std::move(empty));
  FOVEA_ASSIGN_OR_RETURN(const auto reader, MediaReader::Open(job_.input(), job_.Reading()));
  const MediaInfo info = reader->info();

  QpOffsetFilter offsets(options_.strength, /*look_ahead=*/true);
  const auto spool_ready = [&] {
    while (const std::optional<FrameRoi> roi = offsets.Take()) FOVEA_RETURN_IF_ERROR(spool.Add(*roi));
    return absl::OkStatus();
  };
  const SaliencyRequest request = {.aspect = options_.aspect, .look_ahead = true, .densities = true};
  damage_ = job_.Analyze(*reader, request, {}, [&](FrameSaliency frame) {
    job_.Report("analysing", info, frame.time);
    offsets.Add(std::move(frame));
    return spool_ready();
  });
  offsets.End();
  FOVEA_RETURN_IF_ERROR(CheckNotStopped(job_));
  FOVEA_RETURN_IF_ERROR(spool_ready());
  if (!damage_.ok() && (spool.frames() == 0 || !absl::IsDataLoss(damage_))) return damage_;
  if (spool.frames() == 0) return InvalidArgument("it has no frames");
  if (video_.size.empty()) video_.size = spool.UsualSize();
  return absl::OkStatus();
}

absl::StatusOr<EncodedVideo> FilePasses::Encode(std::string_view stage, int64_t bitrate,
                                                const std::optional<RatePass>& pass) {
  video_.bitrate = bitrate;
  const TranscodeSetup setup = {
      .pass = pass, .frame_rate = spool_->FrameRate(), .threads = job_.budget().encoder_threads};
  FOVEA_ASSIGN_OR_RETURN(auto transcoder, Transcoder::Open(job_.input(), job_.Reading(), output_, video_, setup));
  MediaReader& reader = transcoder->reader();
  const absl::Status written = spool_->ForEach([&](const FrameRoi& roi) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, reader.Next());
    if (!timed || timed->time != roi.time) return absl::AbortedError("it changed while it was read; try again");
    job_.Report(stage, reader.info(), roi.time);
    return transcoder->Write(roi);
  });
  // Sound may go on after the last picture, and be cut short there.
  if (written.ok()) damage_.Update(reader.Next().status());
  FOVEA_RETURN_IF_ERROR(CheckNotStopped(job_));
  FOVEA_RETURN_IF_ERROR(written);
  FOVEA_ASSIGN_OR_RETURN(TranscodeSummary summary, transcoder->Finish());
  return EncodedVideo{std::move(transcoder), std::move(summary), damage_};
}

}  // namespace fovea
