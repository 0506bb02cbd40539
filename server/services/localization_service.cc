#include "fovea/v1/localization_service.pb.h"
#include "fovea/wire/convert.h"
#include "server/sessions/frame_session.h"
#include "src/base/checkpoint.h"
#include "src/payload/model.h"
#include "src/payload/points.h"

namespace fovea {
namespace {

class MemorizeSession : public SessionOf<v1::MemorizeRequest> {
 public:
  explicit MemorizeSession(const SessionContext& context) : context_(context) {}

 private:
  InputOr Take(v1::MemorizeRequest request) override {
    return MakeInput([this, request = std::move(request)]() mutable -> absl::StatusOr<Jobs> {
      FOVEA_ASSIGN_OR_RETURN(const v1::MemorizeResponse response, Answer(request));
      return OneJob(MakeAnswerJob(response.SerializeAsString()));
    });
  }

  absl::StatusOr<Scene> LoadScene(v1::MemorizeRequest& request) const {
    FOVEA_ASSIGN_OR_RETURN(const auto frame, LoadFrame(std::move(*request.mutable_frame()), context_, kLocalizeDetail));
    if (!request.has_sensor()) return Scene(*frame);
    FOVEA_ASSIGN_OR_RETURN(const float share, FromProto(request.sensor()));
    return Scene(*frame, std::make_shared<const LogPolarSensor>(frame->DetailedGray(kLocalizeDetail).size(), share));
  }

  absl::StatusOr<v1::MemorizeResponse> Answer(v1::MemorizeRequest& request) const {
    FOVEA_ASSIGN_OR_RETURN(Catalogue* const catalogue, request.name().empty() ? nullptr : context_.changes.Get());
    FOVEA_RETURN_IF_ERROR(CheckPointCount(request.points_size(), context_.options.limits.points));
    FOVEA_ASSIGN_OR_RETURN(const Scene scene, LoadScene(request));
    v1::MemorizeResponse response;
    int blank = 0;
    for (const v1::MemorizeRequest::Point& asked : request.points()) {
      Checkpoint();
      const absl::StatusOr<RememberedPoint> point = Memorize(scene, {asked.x(), asked.y()});
      FOVEA_RETURN_IF_ERROR(WithContext(point.ok() ? CheckPointLabel(asked.label()) : point.status(),
                                        fmt::format("points[{}]", response.qualities_size())));
      *response.mutable_remembered()->add_points() = ToProto(*point, asked.label());
      v1::MemorizeResponse::Quality& quality = *response.add_qualities();
      quality.set_blank(point->blank());
      quality.set_texture(point->texture());
      blank += point->blank() ? 1 : 0;
    }
    if (catalogue == nullptr) return response;

    const std::string payload = response.remembered().SerializeAsString();
    const ModelCard card{
        .kind = std::string(kPointsKind),
        .summary = fmt::format("Memorised in a {}x{} picture. Points: {}, of which blank: {}.",
                               scene.display_size().width, scene.display_size().height, request.points_size(), blank)};
    FOVEA_ASSIGN_OR_RETURN(
        const Version version,
        catalogue->Add({.name = request.name(), .card = card, .payload = payload}, FromProto(request.guard())));
    *response.mutable_version() = ToProto(version);
    return response;
  }

  SessionContext context_;
};

class LocateSession : public FrameSession<v1::LocateRequest, v1::LocateResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::LocateRequest::Open& open, v1::StreamInfo& /*info*/) override {
    if (!open.distance_images().empty() && open.search().has_name()) {
      FOVEA_RETURN_IF_ERROR(context().changes.CheckMaySeePoints());
    }
    AnalyzerOptions options{.analyses = {"points"}};
    FOVEA_ASSIGN_OR_RETURN(options.points, FromProto(open.search()));
    options.points.distance_images.assign(open.distance_images().begin(), open.distance_images().end());
    return engine().Open(options, open.stills());
  }

  absl::Status Answer(v1::FrameStatus status, const Prediction* prediction, Answers& answers) override {
    v1::LocateResponse response;
    v1::FramePoints& answer = *response.mutable_points();
    *answer.mutable_frame() = std::move(status);
    if (prediction != nullptr) {
      for (const LocatedPoint& point : prediction->points) *answer.add_points() = ToProto(point);
      for (const Map& image : prediction->distance_images) *answer.add_distance_images() = DistanceImageToProto(image);
    }
    return Reply(response, answers);
  }
};

}  // namespace

std::vector<Route> LocalizationServiceRoutes() {
  return {RouteTo<v1::MemorizeRequest, MemorizeSession>(), RouteTo<v1::LocateRequest, LocateSession>()};
}

}  // namespace fovea
