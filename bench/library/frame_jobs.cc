#include <filesystem>
#include <ranges>
#include <set>

#include "bench/library/jobs.h"
#include "client/head/simulated_head.h"
#include "client/head/simulation.h"
#include "fovea/encode.h"
#include "fovea/media/reader.h"
#include "fovea/reframe.h"
#include "src/saccade/calibration.h"
#include "src/saccade/calibration_vision.h"

namespace fovea {

Analyzer BenchAnalyzer(std::string_view analyses, const std::string& state) {
  AnalyzerOptions options{
      .analyses = {}, .models = ModelSource::StateFolder(state), .threads = 1, .points = {.model = "points"}};
  for (const auto part : std::views::split(analyses, ',')) {
    const std::string name(part.begin(), part.end());
    if (name == "classic") options.saliency = {name};
    options.analyses.push_back(name == "gaze" ? "fixations" : name == "classic" ? "map" : name);
  }
  return Analyzer::Create(options).value();
}

int64_t AnalyseFrames(JobArguments input_analyses_state) {
  const std::string& input = input_analyses_state[0];
  std::set<std::filesystem::path> files = {input};
  if (std::filesystem::is_directory(input)) files = {std::filesystem::directory_iterator(input), {}};
  const Analyzer analyzer = BenchAnalyzer(input_analyses_state[1], input_analyses_state[2]);
  int64_t frames = 0;
  for (const std::filesystem::path& file : files) {
    Require(analyzer.Run(*MediaReader::Open(file, {}).value(), [&](const Picture&, const Prediction&) {
      ++frames;
      return absl::OkStatus();
    }));
  }
  return frames;
}

int64_t CropFrames(JobArguments clip) {
  const auto ignore = [](const CroppedFrame&) { return absl::OkStatus(); };
  return CropFile(clip[0], {.job = {.analyzer = {.threads = 1}}}, ignore).value().frames;
}

int64_t EncodeFrames(JobArguments clip) {
  return EncodeFile(clip[0], "encoded.mp4", {.job = {.analyzer = {.threads = 1}}}).value().frames;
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
