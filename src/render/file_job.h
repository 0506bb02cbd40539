#pragma once

#include <atomic>

#include "fovea/render/job_options.h"
#include "src/media/net/reconnect.h"
#include "src/render/saliency_source.h"
#include "src/render/thread_budget.h"

namespace fovea {

// One job's input, threads, predictions, progress and cancelling. The input and the options must outlive it.
class FileJob {
 public:
  FileJob(const std::string& input, const JobOptions& options);

  const std::string& input() const { return input_; }
  const ThreadBudget& budget() const { return budget_; }
  // It stays true, even if `should_stop` says so only once. Otherwise the part read so far would pass for the whole.
  bool stopped() const;
  absl::Status CheckNotStopped() const;
  // After a pass over a file that gave so many frames and then this status. A truncated file is no error yet.
  absl::Status CheckPass(int64_t frames, const absl::Status& ending) const;

  // For the reader that Analyze() gets, which it must be able to stop.
  ReaderOptions Reading() const;
  ReconnectOptions Reconnecting() const { return {options_.reconnect_seconds, options_.on_outage}; }

  // SaliencySource::Analyze() within the job's threads.
  absl::Status Analyze(MediaReader& reader, const SaliencyRequest& request, StreamingOptions streaming,
                       const SaliencySource::Sink& sink);

  // For the one pass of a stream that is being encoded or planned.
  OverloadPolicy OverloadOfStream(const MediaInfo& info) const;

  void Report(std::string_view stage, const MediaInfo& info, Timestamp time) const;

 private:
  const std::string& input_;
  const JobOptions& options_;
  ThreadBudget budget_;
  std::atomic<bool> analysis_over_ = false;
  mutable std::atomic<bool> stopped_ = false;
};

}  // namespace fovea
