#include "server/sessions/open_pipeline.h"

namespace fovea {
namespace {

// A job keeps its responder, so a still's pipeline lives as long as its job.
auto KeepingAlive(std::shared_ptr<Pipeline> pipeline, auto respond) {
  return [pipeline = std::move(pipeline), respond = std::move(respond)](auto&&... parts) {
    return respond(std::forward<decltype(parts)>(parts)...);
  };
}

}  // namespace

OpenPipeline::OpenPipeline(Maker make, bool stills)
    : make_(std::move(make)),
      stills_(stills),
      of_video_(std::make_shared<Pipeline>(make_(/*headless_still=*/false))),
      detail_(of_video_->detail()) {
  if (stills_) of_video_.reset();
}

std::shared_ptr<Pipeline> OpenPipeline::PipelineFor(const ReceivedFrame& received) const {
  if (!stills_) return of_video_;
  auto pipeline = std::make_shared<Pipeline>(make_(/*headless_still=*/!received.head));
  pipeline->ForgetEachFrame();
  return pipeline;
}

std::unique_ptr<Job> OpenPipeline::JobFor(ReceivedFrame received, RpcMetrics& metrics, Responder respond) {
  const std::shared_ptr<Pipeline> pipeline = PipelineFor(received);
  return MakePipelineJob(*pipeline, std::move(received), metrics, KeepingAlive(pipeline, std::move(respond)));
}

std::unique_ptr<Job> OpenPipeline::HoldingJobFor(ReceivedFrame received, RpcMetrics& metrics,
                                                 HoldingResponder respond) {
  const std::shared_ptr<Pipeline> pipeline = PipelineFor(received);
  return MakeHoldingJob(*pipeline, std::move(received), metrics, KeepingAlive(pipeline, std::move(respond)));
}

}  // namespace fovea
