#include "client/tools/feeding/each_source.h"

#include <algorithm>

#include "fovea/base/spare_threads.h"
#include "fovea/base/status.h"
#include "fovea/runtime/worker_pool.h"

namespace fovea {

bool ForEachSource(const std::vector<Source>& sources, const Workspace& workspace, bool encodes,
                   const SourceWork& work) {
  std::atomic<bool> all_done = true;
  std::atomic<size_t> finished = 0;
  const auto run = [&](const Source& source, ThreadPlan plan) {
    const absl::Status status = workspace.interrupted ? absl::CancelledError() : work(source, plan);
    if (!status.ok()) all_done = false;
    if (!status.message().empty()) {
      // The reader names its input itself.
      workspace.console.Complain(Message(status).starts_with(source.label + ":") ? status
                                                                                 : WithContext(status, source.label));
    }
    ++finished;
  };

  // A still has one frame, so stills run side by side. A video fills the threads by itself.
  {
    const int stills = static_cast<int>(std::ranges::count_if(sources, &Source::LooksLikeStill));
    const SpareThreads spare(std::min(workspace.threads, AvailableCores()) - stills);
    WorkerPool pool(std::min(workspace.threads, stills));
    for (const Source& source : sources) {
      if (!source.LooksLikeStill()) continue;
      pool.Post([&] {
        run(source, {.frames_at_once = 1});
        workspace.console.Progress(source.label, static_cast<double>(finished) / static_cast<double>(sources.size()),
                                   fmt::format("{} of {} inputs", finished.load(), sources.size()));
      });
    }
  }
  ThreadPlan plan = ThreadPlan::For(workspace.threads, AvailableCores());
  if (workspace.remote && (workspace.threads > 1 || !encodes)) plan.frames_at_once.reset();
  for (const Source& source : sources) {
    if (!source.LooksLikeStill()) run(source, plan);
  }
  return all_done;
}

}  // namespace fovea
