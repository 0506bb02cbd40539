#include "client/cli/input/each_source.h"

#include <algorithm>

#include "client/cli/input/still_batch.h"
#include "fovea/base/status.h"
#include "src/runtime/worker_pool.h"

namespace fovea {
namespace {

// Runs the work on sources, and reports how it goes. Thread-safe.
class SourceRunner {
 public:
  SourceRunner(const CommandContext& context, const SourceWork& work, size_t sources)
      : context_(context), work_(work), sources_(sources) {}

  bool all_done() const { return all_done_; }
  // Once one source's retries have timed out, the others do not each wait that long again.
  bool server_gone() const { return server_gone_; }
  size_t left_out() const { return left_out_; }

  void Run(const Source& source, ThreadBudget budget) {
    if (server_gone_) {
      ++left_out_;
      return;
    }
    Report(source, context_.interrupted ? absl::CancelledError() : work_(source, budget));
  }

  void RunStill(const Source& source) {
    Run(source, {.frames_at_once = 1});
    ShowProgress(source);
  }

  void RunBatch(StillBatch& batch, const PredictionWork& work) {
    for (auto& [source, prediction] : batch.Ask()) {
      if (prediction) {
        Report(*source, work.use(*source, *std::move(prediction)));
        ShowProgress(*source);
      } else {
        RunStill(*source);
      }
    }
  }

 private:
  void Report(const Source& source, const absl::Status& status) {
    if (!status.ok()) all_done_ = false;
    if (absl::IsUnavailable(status) && context_.remote && context_.connection.FailsToConnect()) server_gone_ = true;
    if (!status.message().empty()) {
      // The reader names its input itself.
      context_.console.Complain(Message(status).starts_with(source.label + ":") ? status
                                                                                : WithContext(status, source.label));
    }
    ++finished_;
  }

  void ShowProgress(const Source& source) {
    context_.console.Progress(source.label, static_cast<double>(finished_) / static_cast<double>(sources_),
                              fmt::format("{} of {} inputs", finished_.load(), sources_));
  }

  const CommandContext& context_;
  const SourceWork& work_;
  const size_t sources_;
  std::atomic<bool> all_done_ = true;
  std::atomic<bool> server_gone_ = false;
  std::atomic<size_t> finished_ = 0;
  std::atomic<size_t> left_out_ = 0;
};

// A still has one frame, so stills run side by side.
void RunStills(const std::vector<const Source*>& stills, const CommandContext& context, SourceRunner& runner,
               const PredictionWork* by_prediction) {
  const int count = static_cast<int>(stills.size());
  const size_t batch_size = std::min(stills.size() / context.threads, StillBatch::kMaxBatchStills);
  std::atomic<size_t> next = 0;
  const auto work_through_stills = [&] {
    std::optional<StillBatch> batch;
    if (by_prediction != nullptr && batch_size > 1) batch.emplace(by_prediction->call, context, batch_size);
    for (size_t i = next++; i < stills.size(); i = next++) {
      const bool may_gather = batch && !context.interrupted && !runner.server_gone();
      if (!may_gather || !batch->Add(*stills[i])) runner.RunStill(*stills[i]);
      if (batch && batch->full()) runner.RunBatch(*batch, *by_prediction);
    }
    if (batch) runner.RunBatch(*batch, *by_prediction);
  };
  WorkerPool pool(std::min(context.threads, count), context.threads / std::max(count, 1));
  for (int i = 0; i < pool.size(); ++i) pool.Post(work_through_stills);
}

}  // namespace

bool ForEachSource(const std::vector<Source>& sources, const CommandContext& context, bool encodes,
                   const SourceWork& work, const PredictionWork* by_prediction) {
  std::vector<const Source*> stills, others;
  for (const Source& source : sources) (source.LooksLikeStill() ? stills : others).push_back(&source);
  SourceRunner runner(context, work, sources.size());
  RunStills(stills, context, runner, by_prediction);
  if (context.interrupted && stills.size() > 1 && !runner.all_done()) {
    context.console.Complain(absl::CancelledError("interrupted; some stills were left out"));
  }

  // A video fills the threads by itself.
  ThreadBudget budget = ThreadBudget::For(context.threads, AvailableCores());
  if (context.remote && (context.threads > 1 || !encodes)) budget.frames_at_once.reset();
  for (const Source* source : others) runner.Run(*source, budget);
  if (runner.left_out() > 0) {
    context.console.Complain(Error(absl::StatusCode::kUnavailable,
                                   "the server is gone, so {} more of the inputs were left out", runner.left_out()));
  }
  return runner.all_done();
}

}  // namespace fovea
