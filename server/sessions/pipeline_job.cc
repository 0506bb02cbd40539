#include "server/sessions/pipeline_job.h"

#include "fovea/base/limits.h"
#include "fovea/base/status.h"
#include "fovea/payload/prediction.h"
#include "fovea/wire/saccade.h"

namespace fovea {
namespace {

// A stream of frames up to this size has room for a whole FrameWindow from its start, so it is not refused later on.
constexpr int64_t kSmallFrameBytes = 32 * kMebibyte;

// A frame past this size is no video, not even of 8K, so nothing is kept of it.
constexpr int64_t kLargestKeptFrameBytes = 256 * kMebibyte;

class PipelineJob : public Job {
 public:
  PipelineJob(Pipeline& pipeline, Arrival arrival, RpcMetrics& metrics, HoldingResponder respond)
      : pipeline_(pipeline), arrival_(std::move(arrival)), metrics_(metrics), respond_(std::move(respond)) {}

  void Prepare() override { frame_ = arrival_.Load(metrics_); }

  void Plan() override {
    std::optional<HeadState> head;
    if (arrival_.head && arrival_.head->has_position()) head = *FromProto(*arrival_.head);
    if (frame_) work_ = pipeline_.Plan(frame_, arrival_.dropped_before, head);
    if (arrival_.frame_bytes() > kLargestKeptFrameBytes) pipeline_.ForgetFrames();
  }

  int64_t state_bytes() const override {
    const int64_t frame = arrival_.frame_bytes();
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
    arrival_.status().set_reset(ToProto(prediction.reset));
    return respond_(std::move(arrival_.status()), frame_ ? &prediction : nullptr, answers);
  }

 private:
  Pipeline& pipeline_;
  Arrival arrival_;
  RpcMetrics& metrics_;
  HoldingResponder respond_;
  std::shared_ptr<const Frame> frame_;
  Pipeline::Work work_;
};

}  // namespace

std::unique_ptr<Job> MakePipelineJob(Pipeline& pipeline, Arrival arrival, RpcMetrics& metrics, Responder respond) {
  return MakeHoldingJob(
      pipeline, std::move(arrival), metrics,
      [respond = std::move(respond)](v1::FrameStatus status, const Prediction* prediction, Answers& answers) {
        FOVEA_ASSIGN_OR_RETURN(std::string answer, respond(std::move(status), prediction));
        answers.push_back(std::move(answer));
        return absl::OkStatus();
      });
}

std::unique_ptr<Job> MakeHoldingJob(Pipeline& pipeline, Arrival arrival, RpcMetrics& metrics,
                                    HoldingResponder respond) {
  return std::make_unique<PipelineJob>(pipeline, std::move(arrival), metrics, std::move(respond));
}

}  // namespace fovea
