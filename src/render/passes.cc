#include "src/render/passes.h"

#include "fovea/base/status.h"

namespace fovea {

absl::StatusOr<EncodedVideo> EncodeInOnePass(FileJob& job, const std::filesystem::path& output, OnePass pass) {
  pass.setup.threads = job.budget().encoder_threads;
  pass.setup.reconnecting = job.Reconnecting();
  pass.setup.recording = true;
  FOVEA_ASSIGN_OR_RETURN(auto transcoder, Transcoder::Open(job.input(), job.Reading(), output, pass.video, pass.setup));
  const MediaInfo info = transcoder->reader().info();
  const StreamingOptions streaming = {
      .overload = job.OverloadOfStream(info),
      .keep_pictures = true,  // The transcoder keeps them anyway, and this bounds their memory.
      .on_skip = [&](Timestamp time) { transcoder->Skip(time); }};

  QpOffsetFilter offsets(pass.strength, /*look_ahead=*/false);
  int64_t skipped = 0;
  const auto encode = [&](FrameSaliency frame) {
    job.Report("encoding", info, frame.time);
    Composition shown = pass.show(frame);
    if (frame.skipped()) {
      transcoder->Skip(frame.time);
      ++skipped;
      return absl::OkStatus();
    }
    offsets.Add(std::move(frame), std::move(shown));
    return transcoder->Write(*offsets.Take());
  };
  absl::Status ending = job.Analyze(transcoder->reader(), pass.request, streaming, encode);
  absl::StatusOr<TranscodeSummary> summary = transcoder->Finish();
  if (!summary.ok()) return ending.ok() ? summary.status() : ending;
  if (skipped > 0) {
    summary->notes.push_back(fmt::format(
        "{} frames were left out to keep up; try a faster TranscodeOptions::preset or a smaller TranscodeOptions::size",
        skipped));
  }
  return EncodedVideo{std::move(transcoder), *std::move(summary), std::move(ending)};
}

absl::Status FilePasses::Start() {
  FOVEA_RETURN_IF_ERROR(Transcoder::Open(job_.input(), job_.Reading(), output_, video_).status());
  FOVEA_ASSIGN_OR_RETURN(QpOffsetSpool empty, QpOffsetSpool::Create(output_));
  spool_.emplace(std::move(empty));
  return absl::OkStatus();
}

absl::Status FilePasses::Add(FrameSaliency frame, Composition shown) {
  offsets_.Add(std::move(frame), std::move(shown));
  return SpoolReady();
}

absl::Status FilePasses::SpoolReady() {
  while (const std::optional<FrameRoi> roi = offsets_.Take()) FOVEA_RETURN_IF_ERROR(spool_->Add(*roi));
  return absl::OkStatus();
}

absl::StatusOr<EncodedVideo> FilePasses::Encode(const absl::Status& damage) {
  damage_ = damage;
  offsets_.End();
  FOVEA_RETURN_IF_ERROR(SpoolReady());
  if (video_.size.empty()) video_.size = spool_->UsualSize();
  if (video_.bitrate > 0) return EncodeAtBitrate(*this, video_.bitrate, output_.parent_path());
  return EncodePass("encoding", /*bitrate=*/0);
}

absl::StatusOr<EncodedVideo> FilePasses::EncodePass(std::string_view stage, int64_t bitrate,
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
  FOVEA_RETURN_IF_ERROR(job_.CheckNotStopped());
  FOVEA_RETURN_IF_ERROR(written);
  FOVEA_ASSIGN_OR_RETURN(TranscodeSummary summary, transcoder->Finish());
  return EncodedVideo{std::move(transcoder), std::move(summary), damage_};
}

// A partial result replaces nothing: the unfinished name may hold a recording, or be the input itself.
absl::Status KeepPartial(const absl::Status& ending, const EncodeOptions::Commit& commit,
                         const std::filesystem::path& output, bool grew_there) {
  const absl::Status cause = ending.ok() ? absl::CancelledError("interrupted") : ending;
  const std::filesystem::path name = UnfinishedPath(output);
  if (std::error_code ignored; !grew_there && exists(symlink_status(name, ignored))) {
    return Error(cause.code(), "{}; nothing was written, since {} exists", Message(cause), name.string());
  }
  if (!grew_there) FOVEA_RETURN_IF_ERROR(commit(name));
  return Error(cause.code(), "{}; what was encoded is in {}", Message(cause), name.string());
}

}  // namespace fovea
