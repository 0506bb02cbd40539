#pragma once

#include <functional>
#include <memory>

#include "server/sessions/pipeline_job.h"

namespace fovea {

// What a call's frames go through: one pipeline for a video, and a new one for each still.
class OpenPipeline {
 public:
  // Makes a pipeline that has seen no frame, from models that are already loaded. `headless_still` is true for a still
  // that comes without the state of a pan-tilt head.
  using Maker = std::function<Pipeline(bool headless_still)>;

  OpenPipeline(Maker make, bool stills);

  bool stills() const { return stills_; }
  Detail detail() const { return detail_; }

  // As MakePipelineJob() and MakeHoldingJob(). This must outlive the job.
  std::unique_ptr<Job> JobFor(ReceivedFrame received, RpcMetrics& metrics, Responder respond);
  std::unique_ptr<Job> HoldingJobFor(ReceivedFrame received, RpcMetrics& metrics, HoldingResponder respond);

 private:
  std::shared_ptr<Pipeline> PipelineFor(const ReceivedFrame& received) const;

  Maker make_;
  bool stills_;
  std::shared_ptr<Pipeline> of_video_;
  Detail detail_;
};

}  // namespace fovea
