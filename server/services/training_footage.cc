#include "server/services/training_footage.h"

#include "src/engine/convert.h"

namespace fovea {

class TrainingFootage::FrameJob : public Job {
 public:
  FrameJob(TrainingFootage& footage, ReceivedFrame received, RpcMetrics& metrics, Learner learn)
      : footage_(footage), received_(std::move(received)), metrics_(metrics), learn_(std::move(learn)) {}

  void Prepare() override { frame_ = received_.Load(metrics_).frame; }

  void Plan() override {
    if (!frame_) return;
    FrameWork work = footage_.shots_.Plan(frame_);
    received_.status().set_reset(ToProto(work.prediction.reset));
    window_ = std::move(work.window);
  }

  void Measure() override {
    if (frame_) measured_ = footage_.finder_.Measure(window_);
  }

  absl::Status Update(Answers& answers) override {
    const FoundBalls found = frame_ ? footage_.finder_.Update(measured_) : FoundBalls();
    const Similarity to_scene = found.to_frame.Inverse();
    std::vector<BallSample> samples;
    for (const FoundBall& ball : found.balls) {
      const auto add = [&](const BallPosition& place) {
        samples.push_back(
            {ball.track, place.seconds, {place.at.x, place.at.y}, ball.radius * to_scene.zoom(), ball.look});
      };
      std::ranges::for_each(ball.earlier_positions, add);
      if (ball.seen && !found.repeat) add({found.seconds.value_or(measured_.seconds), to_scene(ball.centre)});
    }
    answers.push_back(learn_(std::move(received_.status()), samples));
    return absl::OkStatus();
  }

 private:
  TrainingFootage& footage_;
  ReceivedFrame received_;
  RpcMetrics& metrics_;
  Learner learn_;
  std::shared_ptr<const Frame> frame_;
  FrameWindow window_;
  BallFinder::Measured measured_;
};

std::unique_ptr<Job> TrainingFootage::JobFor(ReceivedFrame received, RpcMetrics& metrics, Learner learn) {
  return std::make_unique<FrameJob>(*this, std::move(received), metrics, std::move(learn));
}

}  // namespace fovea
