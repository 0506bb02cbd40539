#include "src/render/file_job.h"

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
  absl::Status status = source->Analyze(reader, request, streaming, sink);
  analysis_over_ = false;  // The passes that follow must read.
  return status;
}

void FileJob::Report(std::string_view stage, const MediaInfo& info, Timestamp time) const {
  if (options_.on_progress && !info.still) options_.on_progress({stage, time, ShareDone(info, time)});
}

}  // namespace fovea
