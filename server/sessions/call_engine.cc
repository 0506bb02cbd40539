#include "server/sessions/call_engine.h"

#include "fovea/wire/saccade.h"
#include "src/engine/convert.h"

namespace fovea {

absl::Status CallEngine::Resume(const std::string& token) {
  FOVEA_ASSIGN_OR_RETURN(resume_, ResumeState::FromToken(token));
  models_ = ModelLoader(context_.catalogue, resume_.pins());
  return absl::OkStatus();
}

absl::Status CallEngine::Open(const AnalyzerOptions& options, bool stills) {
  const auto reserve = [&](int64_t bytes, std::string_view work, std::string_view remedy) -> absl::Status {
    FOVEA_ASSIGN_OR_RETURN(leases_.emplace_back(), Reserve(context_.budget, bytes, work, remedy));
    return absl::OkStatus();
  };
  FOVEA_ASSIGN_OR_RETURN(engine_, Engine::Create(options, {models_, reserve, context_.options.limits.points}));
  stills_ = stills;
  pipeline_ = engine_.NewPipeline({.still = stills, .last_track_id = resume_.last_track_id()});
  for (const std::string& analysis : options.analyses) context_.metrics.RunsAnalysis(analysis);
  for (const std::string& version : models_.names()) context_.metrics.UsesModel(version);
  return absl::OkStatus();
}

std::unique_ptr<Job> CallEngine::JobFor(ReceivedFrame frame, Responder respond) {
  const auto received = std::make_shared<ReceivedFrame>(std::move(frame));
  FrameTask task{
      .pipeline = stills_ ? engine_.NewPipeline({.still = true, .fixed_camera = !received->head}) : pipeline_,
      .still = stills_,
      .dropped = received->dropped_before,
      .exact_time = received->status().time_seconds()};
  if (received->head && received->head->has_position()) task.head = *FromProto(*received->head);
  task.load = [this, received] { return received->Load(context_.metrics); };
  task.answer = [this, received, respond = std::move(respond)](const Prediction* prediction, Answers& answers) {
    if (prediction != nullptr) SetShotStatus(*prediction, received->status());
    if (prediction != nullptr && !stills_) resume_.NoteTracks(*prediction);
    return respond(std::move(received->status()), prediction, answers);
  };
  return MakeFrameJob(std::move(task));
}

}  // namespace fovea
