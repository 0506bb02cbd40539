#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "fovea/v1/gaze_service.pb.h"
#include "fovea/wire/prediction.h"
#include "fovea/wire/status.h"
#include "server/models/catalogue.h"
#include "server/models/face_models.h"
#include "server/sessions/frame_session.h"
#include "server/sessions/open_balls.h"
#include "server/sessions/open_crop.h"
#include "server/sessions/open_decision.h"
#include "server/sessions/open_points.h"
#include "server/sessions/pipeline_job.h"

namespace fovea {
namespace {

constexpr int kDefaultFixations = 5;
constexpr int kMaxFixations = 32;

// A pipeline set up as a client asked.
struct Predictor {
  std::string model;
  bool with_map;
  Pipeline pipeline;
  std::unique_ptr<OpenPoints> points;  // Null if none were asked for.
  std::string face_model;              // Empty if no faces were.
  std::string trajectory_model;        // Empty if no balls were asked for.
  ByteBudget::Lease balls_lease;
  std::unique_ptr<LiveCrop> crop;  // Null if none was asked for.
  std::string motor_map;           // Empty if none was named.

  static absl::StatusOr<std::unique_ptr<Predictor>> Create(const v1::PredictOptions& options,
                                                           const SessionContext& context, FaceUse use) {
    for (const int analysis : options.analyses()) {
      if (analysis != v1::ANALYSIS_UNSPECIFIED && v1::Analysis_IsValid(analysis)) continue;
      return InvalidArgument("analyses has the value {}, which this server does not offer", analysis);
    }
    if (options.max_fixations() > kMaxFixations) {
      return InvalidArgument("max_fixations is {}; the limit is {}", options.max_fixations(), kMaxFixations);
    }
    const auto wants = [&](v1::Analysis analysis) {
      if (analysis == v1::ANALYSIS_FIXATIONS && options.has_decision()) return true;
      return options.analyses().empty() || std::ranges::count(options.analyses(), analysis) > 0;
    };
    const int fixations = options.max_fixations() == 0 ? kDefaultFixations : static_cast<int>(options.max_fixations());
    FOVEA_ASSIGN_OR_RETURN(const NamedFusion model, context.catalogue.ResolveModel(options.model()));
    std::vector<Fusion> fusions;
    if (wants(v1::ANALYSIS_MAP) || wants(v1::ANALYSIS_FIXATIONS) || options.has_crop()) fusions.push_back(model.fusion);
    FOVEA_ASSIGN_OR_RETURN(DensityMaker densities, DensityMaker::Create(std::move(fusions)));
    auto predictor = std::make_unique<Predictor>(Predictor{
        model.name, wants(v1::ANALYSIS_MAP), {std::move(densities), wants(v1::ANALYSIS_FIXATIONS) ? fixations : 0}});
    if (options.has_remembered()) {
      FOVEA_ASSIGN_OR_RETURN(predictor->points, OpenPoints::Create(options.remembered(), context));
      predictor->pipeline.AddPoints(predictor->points->MakeFollower());
    }
    if (options.has_crop()) {
      FOVEA_RETURN_IF_ERROR(CheckCropOptions(options.crop()));
      predictor->crop = std::make_unique<LiveCrop>(options.crop(), use == FaceUse::kStill);
      predictor->pipeline.AddCropCues();
    }
    if (std::ranges::count(options.analyses(), v1::ANALYSIS_FACES) > 0 || options.has_crop()) {
      FOVEA_ASSIGN_OR_RETURN(OpenFaces faces, OpenFaces::Create(options.faces(), context.catalogue, use));
      predictor->face_model = faces.model;
      predictor->pipeline.AddFaces(std::move(faces.finder));
    }
    if (std::ranges::count(options.analyses(), v1::ANALYSIS_BALLS) > 0) {
      FOVEA_ASSIGN_OR_RETURN(OpenBalls balls, OpenBalls::Create(options.balls(), context));
      predictor->trajectory_model = balls.model;
      predictor->balls_lease = std::move(balls.lease);
      predictor->pipeline.AddBalls(std::move(balls.finder), std::move(balls.forecaster));
    }
    FOVEA_ASSIGN_OR_RETURN(predictor->motor_map,
                           OpenDecision(options.decision(), predictor->points ? predictor->points->size() : 0,
                                        context.catalogue, predictor->pipeline));
    predictor->Count(options, context.metrics);
    return predictor;
  }

  void Count(const v1::PredictOptions& options, RpcMetrics& metrics) const {
    const std::vector<int> defaults = {v1::ANALYSIS_MAP, v1::ANALYSIS_FIXATIONS};
    const std::vector<int> asked(options.analyses().begin(), options.analyses().end());
    for (const int analysis : asked.empty() ? defaults : asked) {
      metrics.RunsAnalysis(absl::AsciiStrToLower(absl::StripPrefix(v1::Analysis_Name(analysis), "ANALYSIS_")));
    }
    if (points) metrics.RunsAnalysis("points");
    if (crop) metrics.RunsAnalysis("crop");
    v1::StreamInfo listed;
    ListModels(listed);
    for (const std::string& version : listed.models()) metrics.UsesModel(version);
  }

  template <typename Message>
  void ListModels(Message& message) const {
    message.add_models(model);
    if (points && !points->model().empty()) message.add_models(points->model());
    if (!face_model.empty()) message.add_models(face_model);
    if (!trajectory_model.empty()) message.add_models(trajectory_model);
    if (!motor_map.empty()) message.add_models(motor_map);
  }

  template <typename Response>
  std::string Answer(v1::FrameStatus status, const Prediction* prediction) const {
    Response response;
    if (prediction != nullptr) *response.mutable_prediction() = ToProto(*prediction, with_map);
    if (prediction != nullptr && points)
      *response.mutable_prediction()->mutable_points() = points->ToProto(prediction->points);
    if (prediction != nullptr && crop)
      *response.mutable_prediction()->mutable_crop() = crop->Follow(status, *prediction);
    *response.mutable_prediction()->mutable_frame() = std::move(status);
    if constexpr (std::is_same_v<Response, v1::PredictImageResponse>) ListModels(response);
    return response.SerializeAsString();
  }
};

class PredictSession : public FrameSession<v1::PredictRequest, v1::PredictResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::PredictRequest::Open& open, v1::StreamInfo& info) override {
    FOVEA_ASSIGN_OR_RETURN(predictor_, Predictor::Create(open.options(), context(), FaceUse::kStream));
    predictor_->ListModels(info);
    NeedDetail(predictor_->pipeline.detail());
    return absl::OkStatus();
  }

  std::unique_ptr<Job> JobFor(Arrival arrival) override {
    return MakePipelineJob(predictor_->pipeline, std::move(arrival), context().metrics,
                           std::bind_front(&Predictor::Answer<v1::PredictResponse>, predictor_.get()));
  }

  std::unique_ptr<Predictor> predictor_;
};

class PredictImageSession : public SessionOf<v1::PredictImageRequest> {
 public:
  explicit PredictImageSession(const SessionContext& context) : context_(context) {}

 private:
  InputOr Take(v1::PredictImageRequest request) override {
    return MakeInput([this, request = std::move(request)]() mutable -> absl::StatusOr<Jobs> {
      if (request.options().has_decision() && !request.frame().has_head()) {
        request.mutable_options()->mutable_decision()->set_fixed_camera(true);
      }
      FOVEA_ASSIGN_OR_RETURN(predictor_, Predictor::Create(request.options(), context_, FaceUse::kStill));
      Arrival arrival = ArrivalOf(std::move(*request.mutable_frame()), context_, predictor_->pipeline.detail());
      return OneJob(MakePipelineJob(predictor_->pipeline, std::move(arrival), context_.metrics,
                                    std::bind_front(&PredictImageSession::Answer, this)));
    });
  }

  absl::StatusOr<std::string> Answer(v1::FrameStatus status, const Prediction* prediction) const {
    if (status.has_error()) return FromProto(status.error());
    return predictor_->Answer<v1::PredictImageResponse>(std::move(status), prediction);
  }

  SessionContext context_;
  std::unique_ptr<Predictor> predictor_;
};

}  // namespace

std::vector<Route> GazeServiceRoutes() {
  return {RouteTo<v1::PredictRequest, PredictSession>(), RouteTo<v1::PredictImageRequest, PredictImageSession>(),
          PlanCropRoute()};
}

}  // namespace fovea
