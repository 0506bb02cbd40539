#include <filesystem>
#include <set>

#include "bench/library/jobs.h"
#include "client/cli/reframe/emphasis.h"
#include "client/head/simulated_head.h"
#include "client/head/simulation.h"
#include "fovea/media/reader.h"
#include "fovea/payload/built_in_fusions.h"
#include "src/face/learned_faces.h"
#include "src/gaze/crop_scene.h"
#include "src/payload/points.h"
#include "src/reframe/planner.h"
#include "src/saccade/calibration.h"
#include "src/saccade/calibration_vision.h"

namespace fovea {

Pipeline BenchPipeline(std::string_view analyses, const std::string& state, bool still) {
  const auto wants = [&](std::string_view analysis) { return analyses.find(analysis) != std::string_view::npos; };
  std::vector<Fusion> fusions;
  if (wants("gaze") || wants("map")) fusions.push_back(*FindBuiltInFusion(kDefaultModel));
  if (wants("classic")) fusions.push_back(*FindBuiltInFusion("classic"));
  Pipeline pipeline(DensityMaker::Create(fusions).value(), wants("gaze") ? 5 : 0);
  if (wants("faces")) {
    pipeline.AddFaces(
        {{std::shared_ptr<void>(), &LearnedFaces()}, {.smallest_face = still ? std::optional(0.F) : std::nullopt}});
  }
  if (wants("balls")) {
    pipeline.AddBalls(BallFinder({}), {Anticipator::Create(BuiltInTrajectoryModel(), {}).value(), false});
  }
  if (wants("points")) {
    v1::RememberedPoints points;
    points.ParseFromString(OpenBenchStore(state).Load({.name = "points"}).value().payload);
    pipeline.AddPoints({FromProto(points, points.points_size()).value(), {}});
  }
  return pipeline;
}

int64_t AnalyseFrames(JobArguments input_analyses_state) {
  const std::string& input = input_analyses_state[0];
  std::set<std::filesystem::path> files = {input};
  if (std::filesystem::is_directory(input)) files = {std::filesystem::directory_iterator(input), {}};
  int64_t frames = 0;
  for (const std::filesystem::path& file : files) {
    const auto reader = MediaReader::Open(file, {}).value();
    Pipeline pipeline = BenchPipeline(input_analyses_state[1], input_analyses_state[2], reader->info().still);
    for (; const auto timed = reader->Next().value(); ++frames) pipeline.Process(timed->picture, timed->time);
  }
  return frames;
}

int64_t CropFrames(JobArguments clip) {
  const auto reader = MediaReader::Open(clip[0], {}).value();
  Pipeline pipeline = BenchPipeline("map,faces", "");
  pipeline.AddCropCues();
  CropPlanner planner(9.0 / 16);
  int64_t windows = 0;
  while (const auto timed = reader->Next().value()) {
    windows +=
        std::ssize(planner.Add(SceneToCrop(pipeline.Process(timed->picture, timed->time), Seconds(timed->time))));
  }
  return windows + std::ssize(planner.Finish());
}

int64_t EncodeFrames(JobArguments clip) {
  const auto transcoder = Transcoder::Open(clip[0], {}, "encoded.mp4", {}).value();
  Pipeline pipeline = BenchPipeline("map", "");
  EmphasisPlanner planner(/*strength=*/1, /*look_ahead=*/true);
  const auto write_ready = [&] {
    while (const std::optional<FrameRoi> plan = planner.Take()) Require(transcoder->Write(*plan));
  };
  while (const auto timed = transcoder->reader().Next().value()) {
    const Prediction seen = pipeline.Process(timed->picture, timed->time);
    planner.Add(
        {timed->time, seen.display_size, {{}, seen.display_size}, seen.densities[0].map, seen.reset != Reset::kNone});
    write_ready();
  }
  planner.End();
  write_ready();
  return transcoder->Finish().value().frames;
}

int64_t CalibrateHead(JobArguments scene_runs) {
  const SimulationOptions options;
  const Device device = options.head.Describe();
  SimulatedHead head(options.head, ReadScene(scene_runs[0], options.head).value(), options.seed);
  Calibration calibration = Calibration::Create(device, {.seed = options.seed}).value();
  CalibrationVision eye(std::nullopt, options.seed);
  for (uint32_t move = 1; calibration.progress().runs < std::stoi(scene_runs[1]); ++move) {
    const HeadState state = head.AwaitStop().value();
    const TimedPicture seen = head.FrameFrom(state.stopped_seconds + device.settle_seconds).value();
    Require(head.Start(
        move, eye.ProcessFrame({seen.picture, seen.time, kLocalizeDetail}, state.position, calibration).value()));
  }
  return calibration.progress().runs;
}

}  // namespace fovea
