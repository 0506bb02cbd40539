#include "client/cli/reframe/attention.h"

#include "client/cli/input/open_input.h"
#include "fovea/client/client.h"
#include "fovea/wire/convert.h"

namespace fovea {
namespace {

absl::StatusOr<std::unique_ptr<PredictStream>> OpenAttentionStream(const AttentionSettings& settings,
                                                                   OverloadPolicy overload,
                                                                   const CommandContext& context) {
  v1::PredictRequest::Open open;
  open.mutable_options()->add_analyses(v1::ANALYSIS_MAP);
  *open.mutable_options()->mutable_model() = settings.model;
  if (settings.aspect) open.mutable_options()->mutable_crop()->set_aspect(*settings.aspect);
  open.set_overload(OverloadFor(overload));
  return PredictStream::Open(context.connection, open);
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

absl::Status CheckAttentionSettings(const AttentionSettings& settings, const CommandContext& context) {
  return OpenAttentionStream(settings, OverloadPolicy::kEveryFrame, context).status();
}

StreamingResult FollowAttention(MediaReader& reader, const AttentionSettings& settings,
                                const StreamingOptions& streaming, const CommandContext& context,
                                const AttentionUse& use) {
  const auto stream = OpenAttentionStream(settings, streaming.overload, context);
  if (!stream.ok()) return {.answers = stream.status()};
  const MediaInfo info = reader.info();
  return StreamFrames(reader, **stream, streaming, [&](const TimedPicture& timed, v1::Prediction& answer) {
    FOVEA_ASSIGN_OR_RETURN(FrameAttention frame, AttentionOf(timed.time, answer.frame(), answer.map(), answer.crop()));
    return use(info, std::move(frame));
  });
}

absl::Status PlanAttention(const Source& source, const AttentionSettings& settings, ThreadBudget budget,
                           const CommandContext& context, const AttentionUse& use) {
  if (settings.aspect) {
    return CropSource(source, {.aspect = *settings.aspect, .model = settings.model, .maps = true}, budget, context,
                      [&](const MediaInfo& info, Timestamp time, v1::FrameCrop& crop) {
                        FOVEA_ASSIGN_OR_RETURN(FrameAttention frame,
                                               AttentionOf(time, crop.frame(), crop.map(), crop.window()));
                        return use(info, std::move(frame));
                      });
  }
  std::atomic<bool> done = false;
  FOVEA_ASSIGN_OR_RETURN(const auto reader, OpenInput(source.location, context, budget.decoder_threads, done));
  const StreamingOptions streaming = {.frames_at_once = budget.frames_at_once, .stop_reading = [&] { done = true; }};
  const StreamingResult result = FollowAttention(*reader, settings, streaming, context, use);
  return result.answers.ok() ? result.source : result.answers;
}

}  // namespace fovea
