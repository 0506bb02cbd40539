#include "client/cli/reframe/source_crops.h"

#include "client/cli/input/open_input.h"
#include "client/cli/input/stream_frames.h"
#include "fovea/client/client.h"
#include "fovea/client/crop_stream.h"
#include "fovea/wire/convert.h"

namespace fovea {
namespace {

v1::PlanCropRequest::Open PlannedCropRequest(const CropSettings& settings, bool still) {
  v1::PlanCropRequest::Open open;
  open.mutable_crop()->set_aspect(settings.aspect);
  *open.mutable_model() = settings.model;
  *open.mutable_faces() = settings.faces;
  open.set_maps(settings.maps);
  open.set_stills(still);
  return open;
}

v1::PredictRequest::Open LiveCropRequest(const CropSettings& settings, OverloadPolicy overload) {
  v1::PredictRequest::Open open;
  v1::PredictOptions& options = *open.mutable_options();
  options.add_analyses(settings.maps ? v1::ANALYSIS_MAP : v1::ANALYSIS_FACES);
  options.mutable_crop()->set_aspect(settings.aspect);
  *options.mutable_model() = settings.model;
  *options.mutable_faces() = settings.faces;
  open.set_overload(OverloadFor(overload));
  return open;
}

v1::FrameCrop AsFrameCrop(v1::Prediction& prediction) {
  v1::FrameCrop crop;
  crop.set_allocated_frame(prediction.release_frame());
  crop.set_allocated_window(prediction.release_crop());
  crop.set_allocated_map(prediction.release_map());
  crop.set_nothing_salient(prediction.nothing_salient());
  return crop;
}

}  // namespace

absl::Status CheckCropSettings(const CropSettings& settings, const CommandContext& context) {
  return CropStream::Open(context.connection, PlannedCropRequest(settings, /*still=*/false)).status();
}

absl::Status CropSource(const Source& source, const CropSettings& settings, ThreadBudget budget,
                        const CommandContext& context, const CropUse& use) {
  FOVEA_RETURN_IF_ERROR(source.error);
  std::atomic<bool> done = false;
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<MediaReader> reader,
                         OpenInput(source.location, context, budget.decoder_threads, done));
  const MediaInfo info = reader->info();

  bool any = false;
  const auto take = [&](const TimedPicture& timed, v1::FrameCrop& crop) {
    FOVEA_RETURN_IF_ERROR(FromProto(crop.frame().error()));
    any = any || crop.has_window();
    return use(info, timed.time, crop);
  };
  StreamingOptions streaming{.overload = DefaultOverloadPolicy(source.location, info),
                             .stop_reading = [&] { done = true; }};
  if (settings.started) {
    streaming.on_first_picture = [&](const Picture& first) { return settings.started(reader->info(), first.geometry); };
  }
  StreamingResult result;
  if ((settings.live || info.live) && !info.still) {
    FOVEA_ASSIGN_OR_RETURN(const auto stream,
                           PredictStream::Open(context.connection, LiveCropRequest(settings, streaming.overload)));
    streaming.frames_at_once = budget.frames_at_once;
    result = StreamFrames(*reader, *stream, streaming, [&](const TimedPicture& timed, v1::Prediction& prediction) {
      v1::FrameCrop crop = AsFrameCrop(prediction);
      return take(timed, crop);
    });
  } else {
    FOVEA_ASSIGN_OR_RETURN(
        const auto stream,
        CropStream::Open(context.connection, PlannedCropRequest(settings, info.still), budget.frames_at_once));
    result = StreamFrames(*reader, *stream, streaming, take);
  }
  if (context.interrupted) return source.IsStream() ? absl::OkStatus() : absl::CancelledError("interrupted");
  FOVEA_RETURN_IF_ERROR(result.answers);
  FOVEA_RETURN_IF_ERROR(result.source);
  return any ? absl::OkStatus() : InvalidArgument("it gave no frame");
}

}  // namespace fovea
