#include "client/cli/reframe/job_setup.h"

#include "client/cli/input/open_input.h"
#include "client/cli/input/stream_frames.h"
#include "fovea/client/client.h"
#include "fovea/client/crop_stream.h"
#include "fovea/wire/convert.h"
#include "src/engine/convert.h"
#include "src/payload/scene.h"

namespace fovea {
namespace {

const v1::CropWindow& WindowOf(const v1::FrameCrop& answer) { return answer.window(); }
const v1::CropWindow& WindowOf(const v1::Prediction& answer) { return answer.crop(); }

template <typename Answer>
absl::StatusOr<FrameSaliency> SaliencyOfAnswer(Timestamp time, const Answer& answer) {
  const v1::FrameStatus& status = answer.frame();
  FOVEA_RETURN_IF_ERROR(FromProto(status.error()));
  FrameSaliency frame = {.time = time};
  if (status.skipped()) return frame;
  frame.display_size = {static_cast<int>(status.width()), static_cast<int>(status.height())};
  frame.window = FromProto(WindowOf(answer));
  if (frame.window.empty()) frame.window = {{}, frame.display_size};
  frame.starts_shot = status.reset() != v1::RESET_UNSPECIFIED;
  if constexpr (requires { answer.scene(); }) {
    if (!answer.scene().empty()) {
      FOVEA_ASSIGN_OR_RETURN(CropScene scene, ParseScene(answer.scene()));
      frame.scene = std::make_shared<CropScene>(std::move(scene));
    }
  }
  if (answer.has_map()) {
    FOVEA_ASSIGN_OR_RETURN(frame.density, FromProto(answer.map()));
  }
  return frame;
}

template <typename Stream>
absl::Status AnalyzeThrough(absl::StatusOr<std::unique_ptr<Stream>> stream, MediaReader& reader,
                            const StreamingOptions& streaming, const SaliencySource::Sink& sink) {
  FOVEA_RETURN_IF_ERROR(stream.status());
  const StreamingResult result =
      StreamFrames(reader, **stream, streaming, [&](const TimedPicture& timed, auto& answer) {
        FOVEA_ASSIGN_OR_RETURN(FrameSaliency frame, SaliencyOfAnswer(timed.time, answer));
        return sink(std::move(frame));
      });
  return result.answers.ok() ? result.source : result.answers;
}

v1::SceneOptions SceneOptionsToProto(const SceneOptions& options) {
  v1::SceneOptions proto;
  for (const Subject& subject : options.follow) {
    if (const auto* face = std::get_if<uint32_t>(&subject)) proto.add_follow()->set_face(*face);
    if (const auto* at = std::get_if<PointAtTime>(&subject)) {
      v1::Subject::Point& point = *proto.add_follow()->mutable_point();
      point.set_x(at->point.x);
      point.set_y(at->point.y);
      point.set_seconds(at->seconds);
    }
  }
  return proto;
}

class ServerSource : public SaliencySource {
 public:
  ServerSource(v1::SaliencyModel model, v1::FaceOptions faces, const CommandContext& context)
      : model_(std::move(model)), faces_(std::move(faces)), context_(context) {}

  absl::Status Check(const SaliencyRequest& request) const override {
    return OpenPredict(request, OverloadPolicy::kEveryFrame, /*stills=*/false).status();
  }

  absl::Status Analyze(MediaReader& reader, const SaliencyRequest& request, const StreamingOptions& given,
                       const Sink& sink) const override {
    StreamingOptions streaming = given;
    // The server's work takes no thread here. Only a single thread must still alternate with an encoder.
    if (context_.threads > 1 || !request.densities) streaming.frames_at_once.reset();
    if (!request.aspect || !request.look_ahead) {
      return AnalyzeThrough(OpenPredict(request, streaming.overload, reader.info().still), reader, streaming, sink);
    }
    v1::PlanCropRequest::Open open;
    open.mutable_crop()->set_aspect(*request.aspect);
    *open.mutable_model() = model_;
    *open.mutable_faces() = faces_;
    open.set_maps(request.densities);
    open.set_stills(reader.info().still);
    streaming.frames_at_once.reset();  // Answers trail by a shot.
    return AnalyzeThrough(CropStream::Open(context_.connection, open), reader, streaming, sink);
  }

 private:
  absl::StatusOr<std::unique_ptr<PredictStream>> OpenPredict(const SaliencyRequest& request, OverloadPolicy overload,
                                                             bool stills) const {
    v1::PredictRequest::Open open;
    v1::PredictOptions& options = *open.mutable_options();
    options.add_analyses(request.scenes      ? v1::ANALYSIS_SCENE
                         : request.densities ? v1::ANALYSIS_MAP
                                             : v1::ANALYSIS_FACES);
    if (request.scenes) *options.mutable_scene() = SceneOptionsToProto(*request.scenes);
    if (request.aspect) options.mutable_crop()->set_aspect(*request.aspect);
    *options.mutable_model() = model_;
    *options.mutable_faces() = faces_;
    open.set_stills(stills);
    open.set_overload(OverloadFor(overload));
    return PredictStream::Open(context_.connection, open);
  }

  const v1::SaliencyModel model_;
  const v1::FaceOptions faces_;
  const CommandContext& context_;
};

}  // namespace

absl::StatusOr<JobOptions> MakeJobOptions(const v1::SaliencyModel& model, const v1::FaceOptions& faces,
                                          const std::optional<SaliencyRequest>& request,
                                          const CommandContext& context) {
  JobOptions options = {.analyzer = {.threads = context.threads},
                        .reading = ReadingOf(context),
                        .reconnect_seconds = context.reconnect_seconds,
                        .on_outage = [&](const std::string& line) { context.console.Say(line); }};
  if (context.remote) {
    options.source = std::make_shared<ServerSource>(model, faces, context);
  } else {
    options.analyzer.models = ModelSource::StateFolder(context.state);
    options.analyzer.saliency = {FromProto(model)};
    options.analyzer.faces = FromProto(faces);
  }
  if (!request) return options;
  FOVEA_RETURN_IF_ERROR((context.remote ? options.source : MakeAnalyzerSource(options.analyzer))->Check(*request));
  return options;
}

JobOptions JobOptionsFor(const Source& source, JobOptions options, Console& console) {
  options.on_progress = [&](const JobProgress& progress) {
    console.Progress(source.label, progress.share, fmt::format("{}, {:.0f} s", progress.stage, Seconds(progress.time)));
  };
  return options;
}

}  // namespace fovea
