#include "client/tools/reframing/attention.h"

#include "client/tools/feeding/open_input.h"
#include "fovea/client/client.h"
#include "fovea/wire/map.h"
#include "fovea/wire/status.h"

namespace fovea {
namespace {

absl::StatusOr<std::unique_ptr<PredictStream>> OpenAttentionStream(const AttentionSettings& settings, Pace pace,
                                                                   const Workspace& workspace) {
  v1::PredictRequest::Open open;
  open.mutable_options()->add_analyses(v1::ANALYSIS_MAP);
  *open.mutable_options()->mutable_model() = settings.model;
  if (settings.aspect) open.mutable_options()->mutable_crop()->set_aspect(*settings.aspect);
  open.set_overload(OverloadFor(pace));
  return PredictStream::Open(workspace.connection, open);
}

absl::StatusOr<FrameAttention> AttentionOf(Timestamp time, const v1::FrameStatus& status, const v1::DensityMap& map,
                                           const v1::CropWindow& window) {
  FOVEA_RETURN_IF_ERROR(FromProto(status.error()));
  FrameAttention frame = {.time = time};
  if (status.skipped()) return frame;
  frame.display_size = {static_cast<int>(status.width()), static_cast<int>(status.height())};
  frame.window = {window.x(), window.y(), window.w(), window.h()};
  if (frame.window.empty()) frame.window = {{}, frame.display_size};
  frame.starts_shot = status.reset() != v1::RESET_UNSPECIFIED;
  FOVEA_ASSIGN_OR_RETURN(frame.density, FromProto(map));
  return frame;
}

}  // namespace

absl::Status CheckAttentionSettings(const AttentionSettings& settings, const Workspace& workspace) {
  return OpenAttentionStream(settings, Pace::kEveryFrame, workspace).status();
}

FeedResult FollowAttention(MediaReader& reader, const AttentionSettings& settings, const FeedOptions& feeding,
                           const Workspace& workspace, const AttentionUse& use) {
  const auto stream = OpenAttentionStream(settings, feeding.pace, workspace);
  if (!stream.ok()) return {.answers = stream.status()};
  const MediaInfo info = reader.info();
  return Feed(reader, **stream, feeding, [&](const TimedPicture& timed, v1::Prediction& answer) {
    FOVEA_ASSIGN_OR_RETURN(FrameAttention frame, AttentionOf(timed.time, answer.frame(), answer.map(), answer.crop()));
    return use(info, std::move(frame));
  });
}

absl::Status PlanAttention(const Source& source, const AttentionSettings& settings, ThreadPlan plan,
                           const Workspace& workspace, const AttentionUse& use) {
  if (settings.aspect) {
    return CropSource(source, {.aspect = *settings.aspect, .model = settings.model, .maps = true}, plan, workspace,
                      [&](const MediaInfo& info, Timestamp time, v1::FrameCrop& crop) {
                        FOVEA_ASSIGN_OR_RETURN(FrameAttention frame,
                                               AttentionOf(time, crop.frame(), crop.map(), crop.window()));
                        return use(info, std::move(frame));
                      });
  }
  std::atomic<bool> done = false;
  FOVEA_ASSIGN_OR_RETURN(const auto reader, OpenInput(source.location, workspace, plan.decoder_threads, done));
  const FeedOptions feeding = {.limits = {.frames = plan.frames_at_once}, .stop_reading = [&] { done = true; }};
  const FeedResult result = FollowAttention(*reader, settings, feeding, workspace, use);
  return result.answers.ok() ? result.source : result.answers;
}

}  // namespace fovea
