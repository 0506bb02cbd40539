#include <absl/cleanup/cleanup.h>

#include "fovea/base/status.h"
#include "src/render/planned_crop.h"
#include "src/render/saliency_source.h"

namespace fovea {
namespace {

class AnalyzerSource : public SaliencySource {
 public:
  explicit AnalyzerSource(AnalyzerOptions options) : options_(std::move(options)) {}

  absl::Status Check(const SaliencyRequest& request) const override { return AnalyzerFor(request).status(); }

  absl::Status Analyze(MediaReader& reader, const SaliencyRequest& request, const StreamingOptions& streaming,
                       const Sink& sink) const override {
    FOVEA_ASSIGN_OR_RETURN(const Analyzer analyzer, AnalyzerFor(request));
    if (analyzer.uses_sound()) reader.Listen();
    PacedReader paced(reader, streaming);
    const bool still = reader.info().still;
    const RunOptions run = {.stills = still,
                            .live = !request.look_ahead,
                            .skip_when_busy = streaming.overload == OverloadPolicy::kLatest,
                            .frames_at_once = still ? 1 : streaming.frames_at_once.value_or(0),
                            .on_skip = streaming.on_skip};
    std::optional<PlannedCrop> planned;
    if (request.aspect && request.look_ahead) planned.emplace(*request.aspect, request.densities, still);

    absl::Status delivered;
    const auto deliver_ready = [&](Timestamp now) {
      while (const std::optional<Timestamp> time = paced.TakeSkipped(now)) FOVEA_RETURN_IF_ERROR(sink({*time}));
      while (auto frame = planned ? planned->Take() : std::nullopt) FOVEA_RETURN_IF_ERROR(sink(*std::move(frame)));
      return absl::OkStatus();
    };
    const auto take = [&](const Picture&, const Prediction& prediction) {
      // After an error or an exception the run waits for its reader, and that may be waiting for a silent pipe.
      absl::Cleanup stop_reading = [&] { streaming.stop_reading(); };
      if (planned) planned->Add(prediction, *prediction.crop_scene);
      delivered = deliver_ready(prediction.time);
      if (delivered.ok() && !planned) {
        FrameSaliency frame = SaliencyOf(prediction, request.densities);
        if (request.scenes) frame.scene = prediction.crop_scene;
        delivered = sink(std::move(frame));
      }
      if (delivered.ok()) std::move(stop_reading).Cancel();
      return delivered;
    };
    const absl::Status status = analyzer.Run([&] { return paced.Next(); }, take, run);
    FOVEA_RETURN_IF_ERROR(delivered);
    if (planned) planned->Finish();
    FOVEA_RETURN_IF_ERROR(deliver_ready(Timestamp::max()));
    return status;
  }

 private:
  absl::StatusOr<Analyzer> AnalyzerFor(const SaliencyRequest& request) const {
    AnalyzerOptions options = options_;
    options.analyses = {request.scenes ? "scene" : request.aspect ? "crop" : "map"};
    options.scene = request.scenes.value_or(SceneOptions());
    options.crop = {.aspect = request.look_ahead ? std::nullopt : request.aspect};
    return Analyzer::Create(options);
  }

  const AnalyzerOptions options_;
};

}  // namespace

FrameSaliency SaliencyOf(const Prediction& prediction, bool with_density) {
  return {.time = prediction.time,
          .display_size = prediction.display_size,
          .window = prediction.crop.value_or(cv::Rect({}, prediction.display_size)),
          .density = with_density && !prediction.densities.empty() ? prediction.densities.front().map : Map(),
          .starts_shot = prediction.reset != Reset::kNone};
}

std::shared_ptr<const SaliencySource> MakeAnalyzerSource(const AnalyzerOptions& options) {
  return std::make_shared<AnalyzerSource>(options);
}

}  // namespace fovea
