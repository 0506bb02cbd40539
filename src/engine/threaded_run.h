#pragma once

#include "src/engine/engine.h"

namespace fovea {

// Makes the task for a picture, all but its `answer`. Called for one picture at a time, in order.
using FrameTaskMaker = std::function<FrameTask(const TimedPicture& timed)>;

// Analyzer::Run() on `threads` workers of its own, with the scheduler that the server uses. `source` must not throw.
absl::Status RunOnThreads(int threads, const RunOptions& options, const Analyzer::Source& source,
                          const FrameTaskMaker& make_task, const Analyzer::Sink& sink);

}  // namespace fovea
