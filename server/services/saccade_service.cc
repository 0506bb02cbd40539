#include "fovea/base/status.h"
#include "fovea/wire/convert.h"
#include "server/frames/frame_intake.h"
#include "server/sessions/session.h"
#include "src/payload/model.h"
#include "src/payload/points.h"
#include "src/saccade/calibration_vision.h"
#include "src/wire/motor_map.h"

namespace fovea {
namespace {

// What the two streams of SaccadeService share: a private map that can be queried and stored.
class MapHolder {
 public:
  virtual ~MapHolder() = default;

 protected:
  absl::StatusOr<v1::MapAnswers> Answer(const v1::MapQuery& query) const;
  absl::StatusOr<v1::ModelVersion> Store(const v1::StoreMap& store, Catalogue& catalogue) const;

 private:
  virtual const MotorMap& map() const = 0;
  virtual const Device& limits() const { return map().device; }
  virtual bool is_trained() const { return true; }
  // The name that the stream was opened with, and its version if the map comes from one.
  virtual VersionId origin() const = 0;
  virtual ModelCard Card() const = 0;  // But for the kind.
};

// A stream that takes `open` first, and gives one reply to each request. All its work is done in order.
template <typename Request, typename Response>
class SaccadeSession : public SessionOf<Request>, public MapHolder {
 public:
  explicit SaccadeSession(const SessionContext& context) : context_(context) {}

 protected:
  const SessionContext& context() const { return context_; }

  // Unless it is OK, the stream ends with this status in place of the current reply.
  void EndUnlessOk(absl::Status status) { ending_ = std::move(status); }

 private:
  virtual int64_t StateBytes() const { return kStoredModelBytes; }
  // An error ends the stream.
  virtual absl::Status Open(const typename Request::Open& open, Response& response) = 0;
  // The request that is the RPC's own. An error is its reply.
  virtual absl::Status Step(Request& request, Response& response) = 0;

  InputOr Take(Request request) override {
    if (request.step_case() == Request::STEP_NOT_SET || request.has_open() == std::exchange(opened_, true)) {
      return InvalidArgument("a stream takes one `open` first, and then any requests but `open`");
    }
    return MakeInput([this, request = std::move(request)]() mutable {
      return OneJob(MakeJob([this, request = std::move(request)](Answers& answers) mutable {
        Response response;
        if (request.has_open()) {
          FOVEA_ASSIGN_OR_RETURN(lease_, Reserve(context_.budget, StateBytes(), "a motor map"));
          FOVEA_RETURN_IF_ERROR(Open(request.open(), response));
        } else if (const absl::Status status = Serve(request, response); !status.ok()) {
          *response.mutable_error() = ToProto(status);
        }
        if (ending_.ok()) answers.push_back(response.SerializeAsString());
        return ending_;
      }));
    });
  }

  absl::Status Serve(Request& request, Response& response) {
    if (request.has_query()) {
      FOVEA_ASSIGN_OR_RETURN(*response.mutable_answers(), Answer(request.query()));
    } else if (request.has_store()) {
      FOVEA_ASSIGN_OR_RETURN(Catalogue* const catalogue, context_.changes.Get());
      FOVEA_ASSIGN_OR_RETURN(*response.mutable_stored(), Store(request.store(), *catalogue));
    } else {
      return Step(request, response);
    }
    return absl::OkStatus();
  }

  SessionContext context_;
  ByteBudget::Lease lease_;
  bool opened_ = false;
  absl::Status ending_;
};

absl::StatusOr<v1::MapAnswers> MapHolder::Answer(const v1::MapQuery& query) const {
  constexpr int kMaxCases = 10'000;
  if (query.cases_size() > kMaxCases) {
    return ResourceExhausted("the query has {} cases; the limit is {}", query.cases_size(), kMaxCases);
  }
  v1::MapAnswers answers;
  for (const v1::MapQuery::Case& asked : query.cases()) {
    const cv::Point2d pixel(asked.target().x(), asked.target().y());
    const Motion position = FromProto(asked.position());
    FOVEA_RETURN_IF_ERROR(limits().CheckInView(pixel));
    FOVEA_RETURN_IF_ERROR(CheckPosition(position));
    *answers.add_moves() = ToProto(limits().Limit(map().Command(pixel, position), position));
  }
  return answers;
}

absl::StatusOr<v1::ModelVersion> MapHolder::Store(const v1::StoreMap& store, Catalogue& catalogue) const {
  const VersionId opened = origin();
  const std::string payload = ToProto(map()).SerializeAsString();
  NewVersion addition{.name = store.name().empty() ? opened.name : store.name(),
                      .card = Card(),
                      .payload = payload,
                      .keep_default = store.keep_default()};
  if (addition.name.empty()) return InvalidArgument("the map has no name; give one in `open` or in `store`");
  if (!is_trained()) {
    return absl::FailedPreconditionError(
        "the map has learned nothing yet, so it was not stored; calibrate for more runs");
  }
  addition.card.kind = kMotorMapKind;
  if (addition.name == opened.name) addition.parent = opened.number;
  FOVEA_ASSIGN_OR_RETURN(const Version version, catalogue.Add(addition, FromProto(store.guard())));
  return ToProto(version);
}

class CommandSession : public SaccadeSession<v1::CommandRequest, v1::CommandResponse> {
 public:
  using SaccadeSession::SaccadeSession;

 private:
  absl::Status Open(const v1::CommandRequest::Open& open, v1::CommandResponse& response) override {
    std::optional<Device> device;
    if (open.has_device()) {
      FOVEA_ASSIGN_OR_RETURN(device, FromProto(open.device()));
    }
    FOVEA_ASSIGN_OR_RETURN(auto opened, ModelLoader(context().catalogue).LoadMotorMap(open.map(), device));
    context().metrics.RunsAnalysis(kSaccadesMetric);
    origin_ = opened.id;
    context().metrics.UsesModel(origin_.ToString());
    controller_.emplace(std::move(opened.model));
    response.mutable_opened()->set_map(origin_.ToString());
    *response.mutable_opened()->mutable_device() = ToProto(controller_->device());
    return absl::OkStatus();
  }

  absl::Status Step(v1::CommandRequest& request, v1::CommandResponse& response) override {
    FOVEA_ASSIGN_OR_RETURN(const Observation observation, FromProto(request.observation()));
    FOVEA_ASSIGN_OR_RETURN(const SaccadeDecision decision, controller_->Decide(observation));
    if (decision.learning) ++outcomes_[*decision.learning];
    *response.mutable_decision() = ToProto(decision);
    return absl::OkStatus();
  }

  const MotorMap& map() const override { return controller_->map(); }
  const Device& limits() const override { return controller_->device(); }
  VersionId origin() const override { return origin_; }

  ModelCard Card() const override {
    return {.summary =
                fmt::format("{} after use: {} landings learned, {} rejected, {} changes of the motors",
                            origin_.ToString(), outcomes_.at(LearningOutcome::kLearned),
                            outcomes_.at(LearningOutcome::kRejected), outcomes_.at(LearningOutcome::kMotorsChanged))};
  }

  VersionId origin_;
  std::optional<SaccadeController> controller_;
  std::map<LearningOutcome, int64_t> outcomes_ = {
      {LearningOutcome::kLearned, 0}, {LearningOutcome::kRejected, 0}, {LearningOutcome::kMotorsChanged, 0}};
};

class CalibrateSession : public SaccadeSession<v1::CalibrateRequest, v1::CalibrateResponse> {
 public:
  using SaccadeSession::SaccadeSession;

 private:
  absl::Status Open(const v1::CalibrateRequest::Open& open, v1::CalibrateResponse& response) override {
    FOVEA_ASSIGN_OR_RETURN(const Device device, FromProto(open.device()));
    FOVEA_ASSIGN_OR_RETURN(const CalibrationOptions options, FromProto(open));
    if (!open.name().empty()) {
      FOVEA_ASSIGN_OR_RETURN(Catalogue* const catalogue, context().changes.Get());
      FOVEA_RETURN_IF_ERROR(catalogue->CheckCanAdd(open.name(), kMotorMapKind));
    }
    FOVEA_ASSIGN_OR_RETURN(calibration_, Calibration::Create(device, options));
    FOVEA_ASSIGN_OR_RETURN(const float share, FromProto(open.sensor()));
    vision_.emplace(open.has_sensor() ? std::optional(share) : std::nullopt, open.seed());
    name_ = open.name();
    method_ = fmt::format("at most {} corrective saccades a run, a {} sensor, seed {}", options.max_corrective,
                          open.has_sensor() ? "log-polar" : "uniform", open.seed());
    *response.mutable_opened() = StreamInfoOf(context(), kLocalizeDetail);
    return absl::OkStatus();
  }

  absl::Status Step(v1::CalibrateRequest& request, v1::CalibrateResponse& response) override {
    v1::CalibrateRequest::Look& look = *request.mutable_look();
    FOVEA_ASSIGN_OR_RETURN(const HeadState head, FromProto(look.head()));
    const double seconds = look.frame().time_seconds();
    FOVEA_ASSIGN_OR_RETURN(const bool settled, map().device.HasSettled(head, moves_, seconds));
    if (settled) {
      FOVEA_ASSIGN_OR_RETURN(const std::shared_ptr<const Frame> frame, LoadView(std::move(*look.mutable_frame())));
      const absl::StatusOr<Motion> move = vision_->ProcessFrame(*frame, head.position, *calibration_);
      EndUnlessOk(move.status());
      if (move.ok()) *response.mutable_lead()->mutable_move() = MoveToProto(moves_.Add(seconds), *move);
    } else {
      context().metrics.CountFrame(FrameOutcome::kSkipped);
    }
    *response.mutable_lead()->mutable_progress() = ToProto(calibration_->progress());
    return absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<const Frame>> LoadView(v1::Frame sent) const {
    FOVEA_ASSIGN_OR_RETURN(const auto frame, LoadFrame(std::move(sent), context(), kLocalizeDetail));
    const cv::Size size = frame->display_size();
    if (size == map().device.view) return frame;
    return InvalidArgument("the frame is displayed at {}x{}, but the device's view is {}x{}", size.width, size.height,
                           map().device.view.width, map().device.view.height);
  }

  const MotorMap& map() const override { return calibration_->map(); }
  int64_t StateBytes() const override { return kStoredModelBytes + 3 * kMebibyte; }  // With the sensor and the target.
  bool is_trained() const override { return calibration_->is_trained(); }
  VersionId origin() const override { return {name_}; }

  ModelCard Card() const override {
    const CalibrationProgress progress = calibration_->progress();
    return {.summary = fmt::format("calibrated in {} runs, of which {} lost their target\n{}\n"
                                   "the scores are of the latest 50 runs, as seen in the frames",
                                   progress.runs, progress.lost, method_),
            .scores = {{"direct_percent", progress.direct_percent}, {"mean_error_px", progress.mean_error_pixels}}};
  }

  std::string name_;
  std::string method_;
  std::optional<Calibration> calibration_;
  std::optional<CalibrationVision> vision_;
  IssuedMoves moves_;
};

}  // namespace

std::vector<Route> SaccadeServiceRoutes() {
  return {RouteTo<v1::CommandRequest, CommandSession>(), RouteTo<v1::CalibrateRequest, CalibrateSession>()};
}

}  // namespace fovea
