#include <deque>
#include <utility>

#include "server/sessions/session.h"
#include "src/base/checkpoint.h"
#include "src/payload/edit_plan.h"
#include "src/payload/scene.h"
#include "src/reframe/plan_maker.h"

namespace fovea {
namespace {

// Each part stays well below the 4 MiB that gRPC's clients take by default.
void ReplyInParts(size_t index, v1::EditPlan plan, Answers& answers) {
  google::protobuf::RepeatedPtrField<v1::Segment> segments;
  segments.Swap(plan.mutable_segments());
  for (auto segment = segments.begin(); segment != segments.end();) {
    v1::PlanEditResponse response;
    response.mutable_part()->set_index(index);
    v1::EditPlan& part = *response.mutable_part()->mutable_plan() = std::exchange(plan, {});
    for (size_t bytes = 0; segment != segments.end() && bytes < kMebibyte; ++segment) {
      bytes += segment->ByteSizeLong();
      *part.add_segments() = std::move(*segment);
    }
    answers.push_back(response.SerializeAsString());
  }
}

// All its work is done in order.
class PlanEditSession : public SessionOf<v1::PlanEditRequest> {
 public:
  explicit PlanEditSession(const SessionContext& context) : context_(context) {}

  InputOr End() override {
    if (!opened_) return nullptr;
    return InTurn([this](Answers& answers) { return Finish(answers); });
  }

 private:
  static constexpr int kMaxPlans = 16, kMaxBatch = 256, kMaxFrames = 100'000'000;

  static InputOr InTurn(UpdateStep step) {
    return MakeInput([step = std::move(step)]() mutable { return OneJob(MakeJob(std::move(step))); });
  }

  InputOr Take(v1::PlanEditRequest request) override {
    if (request.step_case() == request.STEP_NOT_SET || request.has_open() == std::exchange(opened_, true)) {
      return InvalidArgument("the stream takes one `open` first, and then `scenes`");
    }
    if (const int count = request.scenes().scenes_size(); count > kMaxBatch) {
      return InvalidArgument("the message has {} scenes; send at most {} at a time", count, kMaxBatch);
    }
    return InTurn([this, request = std::move(request)](Answers& answers) {
      v1::PlanEditResponse response;
      if (request.has_open()) {
        FOVEA_RETURN_IF_ERROR(Open(request.open()));
        response.mutable_opened();
      } else {
        for (const std::string& scene : request.scenes().scenes()) FOVEA_RETURN_IF_ERROR(TakeScene(scene));
        response.set_taken(frames_);
      }
      return Reply(response, answers);
    });
  }

  absl::Status Open(const v1::PlanEditRequest::Open& open) {
    if (open.plans().empty() || open.plans_size() > kMaxPlans) {
      return InvalidArgument("`open` asks for {} plans; give from 1 to {} aspects", open.plans_size(), kMaxPlans);
    }
    for (const v1::DirectorOptions& message : open.plans()) {
      const absl::StatusOr<DirectorOptions> options = FromProto(message);
      FOVEA_RETURN_IF_ERROR(WithContext(options.status(), fmt::format("plans[{}]", options_.size())));
      options_.push_back(*options);
      if (!open.still()) makers_.emplace_back(*options);
    }
    is_still_ = open.still();
    first_bytes_ = MakersBytes();
    return ReserveUpTo(first_bytes_);
  }

  absl::Status TakeScene(const std::string& bytes) {
    if (is_still_ && frames_ == 1) return InvalidArgument("a still has one scene; open a stream for each");
    if (frames_ == kMaxFrames) return ResourceExhausted("a plan has at most {} frames; split the video", kMaxFrames);
    const int frame = frames_++;
    if (bytes.empty()) {
      context_.metrics.CountFrame(FrameOutcome::kSkipped);
      return first_scene_ ? Direct(std::nullopt) : absl::OkStatus();
    }
    const absl::StatusOr<CropScene> scene = ParseScene(bytes);
    context_.metrics.CountFrame(scene.ok() ? FrameOutcome::kAnalysed : FrameOutcome::kBad);
    if (!scene.ok()) return WithContext(scene.status(), fmt::format("frame {}", frame));
    FOVEA_RETURN_IF_ERROR(Direct(*scene));
    if (first_scene_) return absl::OkStatus();
    // The first picture also stands for the frames before it.
    first_scene_ = *scene;
    for (int missed = 0; missed < frame; ++missed) FOVEA_RETURN_IF_ERROR(Direct(std::nullopt));
    return absl::OkStatus();
  }

  absl::Status Direct(const std::optional<CropScene>& scene) {
    Checkpoint();
    for (PlanMaker& maker : makers_) maker.Add(scene);
    return ReserveUpTo(MakersBytes());
  }

  absl::Status Finish(Answers& answers) {
    if (!first_scene_) {
      return InvalidArgument(
          "none of the {} frames had a scene; ask Predict for ANALYSIS_SCENE, and send each "
          "Prediction.scene",
          frames_);
    }
    constexpr int kCopies = 5;  // A plan as messages takes up to four times its own size.
    if (!is_still_) {
      FOVEA_RETURN_IF_ERROR(
          ReserveUpTo(MakersBytes() + kCopies * (MakersBytes() - first_bytes_) / std::ssize(makers_)));
    }
    for (size_t i = 0; i < options_.size(); ++i) {
      Checkpoint();
      ReplyInParts(i, ToProto(is_still_ ? PlanStill(*first_scene_, options_[i]) : makers_[i].Finish()), answers);
    }
    return absl::OkStatus();
  }

  int64_t MakersBytes() const {
    int64_t bytes = 0;
    for (const PlanMaker& maker : makers_) bytes += maker.bytes();
    return bytes;
  }

  absl::Status ReserveUpTo(int64_t bytes) {
    if (bytes <= reserved_) return absl::OkStatus();
    const int64_t more = bytes - reserved_ + kMebibyte;
    FOVEA_ASSIGN_OR_RETURN(leases_.emplace_back(),
                           Reserve(context_.budget, more, reserved_ == 0 ? "planning an edit" : "the rest of the plan",
                                   makers_.size() > 1 ? "plan fewer aspects at once" : ""));
    reserved_ += more;
    return absl::OkStatus();
  }

  SessionContext context_;
  bool opened_ = false;  // The network thread's.
  std::vector<ByteBudget::Lease> leases_;
  int64_t reserved_ = 0, first_bytes_ = 0;
  bool is_still_ = false;
  std::vector<DirectorOptions> options_;
  std::deque<PlanMaker> makers_;  // None for a still.
  std::optional<CropScene> first_scene_;
  int frames_ = 0;
};

}  // namespace

std::vector<Route> ReframeServiceRoutes() { return {RouteTo<v1::PlanEditRequest, PlanEditSession>()}; }

}  // namespace fovea
