#pragma once

#include <functional>
#include <memory>

#include "fovea/gaze/pipeline.h"
#include "server/sessions/received_frame.h"
#include "src/runtime/job.h"

namespace fovea {

// Encodes the answer to a frame. `prediction` is null if the frame was skipped or bad. An error ends the call.
using Responder = std::function<absl::StatusOr<std::string>(v1::FrameStatus status, const Prediction* prediction)>;

// Takes one frame through the steps of a pipeline, which must outlive the job.
std::unique_ptr<Job> MakePipelineJob(Pipeline& pipeline, ReceivedFrame received, RpcMetrics& metrics,
                                     Responder respond);

// The same for a stream that holds its answers back: `respond` adds any number of them.
using HoldingResponder = std::function<absl::Status(v1::FrameStatus status, const Prediction* prediction, Answers&)>;
std::unique_ptr<Job> MakeHoldingJob(Pipeline& pipeline, ReceivedFrame received, RpcMetrics& metrics,
                                    HoldingResponder respond);

}  // namespace fovea
