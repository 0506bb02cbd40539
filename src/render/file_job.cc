#include "src/render/file_job.h"

#include "fovea/base/status.h"
#include "src/runtime/worker_pool.h"

namespace fovea {

FileJob::FileJob(const std::string& input, const JobOptions& options) : input_(input), options_(options) {
  const int threads = options.analyzer.threads > 0 ? options.analyzer.threads : AvailableCores();
  budget_ = ThreadBudget::For(threads, AvailableCores());
  // A file's passes run one after the other, so the encoder can have the analysis's threads.
  if (!IsStreamInput(input)) budget_.encoder_threads = std::max(1, threads - (budget_.decoder_threads - 1));
}

bool FileJob::stopped() const {
  if (options_.reading.should_stop && options_.reading.should_stop()) stopped_ = true;
  return stopped_;
}

absl::Status FileJob::CheckNotStopped() const {
  return stopped() ? absl::CancelledError("interrupted; nothing was written") : absl::OkStatus();
}

absl::Status FileJob::CheckPass(int64_t frames, const absl::Status& ending) const {
  FOVEA_RETURN_IF_ERROR(CheckNotStopped());
  if (!ending.ok() && (frames == 0 || !absl::IsDataLoss(ending))) return ending;
  return frames == 0 ? InvalidArgument("it has no frames") : absl::OkStatus();
}

ReaderOptions FileJob::Reading() const {
  ReaderOptions reading = options_.reading;
  reading.threads = budget_.decoder_threads;
  reading.should_stop = [this] { return analysis_over_ || stopped(); };
  return reading;
}

absl::Status FileJob::Analyze(MediaReader& reader, const SaliencyRequest& request, StreamingOptions streaming,
                              const SaliencySource::Sink& sink) {
  streaming.frames_at_once = budget_.frames_at_once;
  streaming.stop_reading = [this] { analysis_over_ = true; };
  const auto source = options_.source ? options_.source : MakeAnalyzerSource(options_.analyzer);
  absl::Status status = source->Analyze(reader, request, streaming, [&](FrameSaliency frame) {
    if (request.scenes && !frame.skipped() && !frame.scene) return absl::InternalError("the analysis gave no scene");
    return sink(std::move(frame));
  });
  analysis_over_ = false;  // The passes that follow must read.
  return status;
}

OverloadPolicy FileJob::OverloadOfStream(const MediaInfo& info) const {
  // What comes over HTTP may be a file, whose sender waits. A live one then drops what it must by itself.
  const bool can_wait = input_.starts_with("http") || input_.starts_with("ftp");
  return can_wait ? OverloadPolicy::kEveryFrame : DefaultOverloadPolicy(input_, info);
}

void FileJob::Report(std::string_view stage, const MediaInfo& info, Timestamp time) const {
  if (options_.on_progress && !info.still) options_.on_progress({stage, time, ShareDone(info, time)});
}

}  // namespace fovea
