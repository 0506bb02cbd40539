#include "server/sessions/pipeline_job.h"

#include "fovea/base/limits.h"
#include "fovea/base/status.h"
#include "fovea/wire/saccade.h"
#include "src/payload/prediction.h"

namespace fovea {
namespace {

// A stream of frames up to this size has room for a whole FrameWindow from its start, so it is not refused later on.
constexpr int64_t kSmallFrameBytes = 32 * kMebibyte;

// A frame past this size is no video, not even of 8K, so nothing is kept of it.
constexpr int64_t kLargestKeptFrameBytes = 256 * kMebibyte;

class PipelineJob : public Job {
 public:
  PipelineJob(Pipeline& pipeline, ReceivedFrame received, RpcMetrics& metrics, HoldingResponder respond)
      : pipeline_(pipeline), received_(std::move(received)), metrics_(metrics), respond_(std::move(respond)) {}

  void Prepare() override { frame_ = received_.Load(metrics_); }

  void Plan() override {
    std::optional<HeadState> head;
    if (received_.head && received_.head->has_position()) head = *FromProto(*received_.head);
    if (frame_) work_ = pipeline_.Plan(frame_, received_.dropped_before, head);
    if (received_.frame_bytes() > kLargestKeptFrameBytes) pipeline_.ForgetFrames();
  }

  int64_t state_bytes() const override {
    const int64_t frame = received_.frame_bytes();
    if (!frame_ || pipeline_.forgets_each_frame()) return 0;
    if (frame > kLargestKeptFrameBytes) return pipeline_.ModelBytes();
    const size_t earlier = frame <= kSmallFrameBytes ? FrameWindow::kMaxEarlier : work_.window.earlier.size();
    return pipeline_.ModelBytes() + frame * static_cast<int64_t>(1 + earlier);
  }

  void Gather() override { work_.maps.Gather(); }

  void Measure() override {
    if (frame_) pipeline_.Measure(work_);
  }

  absl::Status Update(Answers& answers) override {
    const Prediction prediction = frame_ ? pipeline_.Update(std::move(work_)) : Prediction();
    received_.status().set_reset(ToProto(prediction.reset));
    return respond_(std::move(received_.status()), frame_ ? &prediction : nullptr, answers);
  }

 private:
  Pipeline& pipeline_;
  ReceivedFrame received_;
  RpcMetrics& metrics_;
  HoldingResponder respond_;
  std::shared_ptr<const Frame> frame_;
  Pipeline::Work work_;
};

}  // namespace

std::unique_ptr<Job> MakePipelineJob(Pipeline& pipeline, ReceivedFrame received, RpcMetrics& metrics,
                                     Responder respond) {
  return MakeHoldingJob(
      pipeline, std::move(received), metrics,
      [respond = std::move(respond)](v1::FrameStatus status, const Prediction* prediction, Answers& answers) {
        FOVEA_ASSIGN_OR_RETURN(std::string answer, respond(std::move(status), prediction));
        answers.push_back(std::move(answer));
        return absl::OkStatus();
      });
}

std::unique_ptr<Job> MakeHoldingJob(Pipeline& pipeline, ReceivedFrame received, RpcMetrics& metrics,
                                    HoldingResponder respond) {
  return std::make_unique<PipelineJob>(pipeline, std::move(received), metrics, std::move(respond));
}

}  // namespace fovea
