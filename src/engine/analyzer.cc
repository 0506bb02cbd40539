#include "fovea/analyzer.h"

#include "src/base/parallel.h"
#include "src/engine/threaded_run.h"
#include "src/media/sound/sound_buffer.h"
#include "src/runtime/worker_pool.h"
#include "src/wire/frame.h"

namespace fovea {
namespace {

// A caller may have put the picture together, so nothing of it is taken on trust.
absl::Status CheckPicture(const Picture& picture) {
  const Geometry& geometry = picture.geometry;
  if (picture.size.empty() || geometry.source_size.empty())
    return InvalidArgument("the picture is empty; it needs pixels, a size and a geometry.source_size");
  if (std::max(geometry.source_size.width, geometry.source_size.height) > kMaxSourceSide)
    return InvalidArgument("a picture's source_size must be at most {} px a side", kMaxSourceSide);
  if (!(geometry.pixel_aspect >= 1.0 / 16 && geometry.pixel_aspect <= 16) || geometry.quarter_turns < 0 ||
      geometry.quarter_turns > 3) {
    return InvalidArgument("a picture's pixel_aspect must be from 1/16 to 16, and its quarter_turns from 0 to 3");
  }
  for (size_t i = 0; const auto& [size, channels] : PlaneShapes(picture.format, picture.size)) {
    if (const cv::Mat& plane = picture.planes.at(i); plane.size() != size || plane.type() != CV_8UC(channels)) {
      return InvalidArgument("plane {} of the picture must be {}x{} with {} channels of eight bits; convert it", i,
                             size.width, size.height, channels);
    }
    ++i;
  }
  return absl::OkStatus();
}

// Puts the frame's span in the place of the piece that it brought, or nothing if the sound is not `used`.
absl::Status ReplaceSoundBySpan(TimedPicture& timed, bool used, SoundBuffer& buffer) {
  if (used) FOVEA_RETURN_IF_ERROR(buffer.Add(timed.sound));
  timed.sound = used ? buffer.SpanBefore(timed.time) : Sound();
  return absl::OkStatus();
}

// With no `video`, the picture is a still.
FrameTask TaskFor(const Engine& engine, const std::shared_ptr<Pipeline>& video, const TimedPicture& timed,
                  const std::optional<HeadState>& head = {}) {
  const std::shared_ptr<Pipeline> pipeline = video ? video : engine.NewPipeline({.still = true, .fixed_camera = !head});
  return {.pipeline = pipeline, .still = !video, .head = head, .load = [timed, detail = pipeline->detail()] {
            return MakeFrame(timed.picture, timed.time, detail, FrameSamples(timed.sound, timed.time));
          }};
}

absl::StatusOr<Prediction> RunAlone(FrameTask task, int threads) {
  const ParallelScope parallel(threads);
  Prediction result;
  task.answer = [&](Prediction* prediction, Answers& /*answers*/) {
    result = std::move(*prediction);
    return absl::OkStatus();
  };
  Answers none;
  FOVEA_RETURN_IF_ERROR(CatchFailure([&] { return RunJob(*MakeFrameJob(std::move(task)), none); }));
  return result;
}

}  // namespace

struct Analyzer::State {
  Engine engine;
  std::vector<std::string> models;
  int threads;
  std::shared_ptr<Pipeline> video;  // That of Analyze(), from its first frame.
  SoundBuffer sound;                // The same.
};

absl::StatusOr<Analyzer> Analyzer::Create(const AnalyzerOptions& options) {
  ModelLoader models(options.models.catalogue());
  FOVEA_ASSIGN_OR_RETURN(Engine engine, Engine::Create(options, {models}));
  const int threads = options.threads == 0 ? AvailableCores() : options.threads;
  return Analyzer(std::make_unique<State>(State{std::move(engine), models.names(), threads}));
}

Analyzer::Analyzer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Analyzer::Analyzer(Analyzer&&) noexcept = default;
Analyzer& Analyzer::operator=(Analyzer&&) noexcept = default;
Analyzer::~Analyzer() = default;

const std::vector<std::string>& Analyzer::models() const { return state_->models; }

bool Analyzer::uses_sound() const { return state_->engine.uses_sound(); }

absl::StatusOr<Prediction> Analyzer::Analyze(const Picture& picture, Timestamp time,
                                             const std::optional<HeadState>& head) {
  return Analyze(TimedPicture{picture, time}, head);
}

absl::StatusOr<Prediction> Analyzer::Analyze(const TimedPicture& timed, const std::optional<HeadState>& head) {
  FOVEA_RETURN_IF_ERROR(CheckPicture(timed.picture));
  TimedPicture heard = timed;
  FOVEA_RETURN_IF_ERROR(ReplaceSoundBySpan(heard, uses_sound(), state_->sound));
  if (!state_->video) state_->video = state_->engine.NewPipeline();
  absl::StatusOr<Prediction> prediction = RunAlone(TaskFor(state_->engine, state_->video, heard, head), /*threads=*/1);
  if (!prediction.ok()) state_->video.reset();  // A step was cut short, so the next frame starts anew.
  return prediction;
}

absl::StatusOr<Prediction> Analyzer::AnalyzeStill(const Picture& picture, const std::optional<HeadState>& head) const {
  FOVEA_RETURN_IF_ERROR(CheckPicture(picture));
  return RunAlone(TaskFor(state_->engine, nullptr, {picture}, head), state_->threads);
}

absl::Status Analyzer::Run(const Source& source, const Sink& sink, const RunOptions& options) const {
  SoundBuffer sound;
  const Source checked = [&]() -> absl::StatusOr<std::optional<TimedPicture>> {
    std::optional<TimedPicture> timed;
    FOVEA_RETURN_IF_ERROR(CatchFailure([&]() -> absl::Status {
      FOVEA_ASSIGN_OR_RETURN(timed, source());
      if (!timed) return absl::OkStatus();
      FOVEA_RETURN_IF_ERROR(CheckPicture(timed->picture));
      return ReplaceSoundBySpan(*timed, uses_sound() && !options.stills, sound);
    }));
    return timed;
  };
  const std::shared_ptr<Pipeline> video = options.stills ? nullptr : state_->engine.NewPipeline();
  const auto make_task = [&](const TimedPicture& timed) { return TaskFor(state_->engine, video, timed); };
  if ((state_->threads > 1 && options.frames_at_once != 1) || options.live || options.skip_when_busy)
    return RunOnThreads(state_->threads, options, checked, make_task, sink);
  while (true) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, checked());
    if (!timed) return absl::OkStatus();
    FOVEA_ASSIGN_OR_RETURN(Prediction prediction, RunAlone(make_task(*timed), state_->threads));
    FOVEA_RETURN_IF_ERROR(sink(timed->picture, std::move(prediction)));
  }
}

absl::Status Analyzer::Run(MediaReader& reader, const Sink& sink) const {
  if (uses_sound()) reader.Listen();
  const MediaInfo& info = reader.info();
  return Run([&] { return reader.Next(); }, sink,
             {.stills = info.still, .skip_when_busy = info.live, .frames_at_once = info.still ? 1 : 0});
}

}  // namespace fovea
