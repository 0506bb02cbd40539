#pragma once

#include <functional>
#include <span>

#include "fovea/gaze/pipeline.h"
#include "server/sessions/received_frame.h"
#include "src/ball/ball_finder.h"
#include "src/runtime/job.h"

namespace fovea {

// Turns frames into samples for a trainer: the balls as they were measured, without the camera's motion.
class TrainingFootage {
 public:
  // Runs in order, and encodes the frame's answer.
  using Learner = std::function<std::string(v1::FrameStatus, std::span<const BallSample>)>;

  explicit TrainingFootage(const BallFinderOptions& options) : finder_(options) {}

  Detail detail() const { return finder_.detail(); }

  // This must outlive the job.
  std::unique_ptr<Job> JobFor(ReceivedFrame received, RpcMetrics& metrics, Learner learn);

 private:
  class FrameJob;

  Pipeline shots_;  // It only follows shots, so the finder sees what it sees in serving.
  BallFinder finder_;
};

}  // namespace fovea
