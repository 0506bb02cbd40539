// The model `learned` through the library: its time, and the maps of variants that `fovea score --maps` can compare.
#include "src/saliency/learned/learned.h"

#include <climits>
#include <filesystem>

#include <CLI/CLI.hpp>
#include <opencv2/core/utility.hpp>

#include "bench/programs/stopwatch.h"
#include "client/cli/datasets/npy.h"
#include "fovea/base/status.h"
#include "fovea/gaze/pipeline.h"
#include "fovea/media/reader.h"
#include "src/gaze/analysis.h"

namespace fovea {
namespace {

struct Cost {
  double milliseconds = 0;
  int frames = 0;
};

// The time runs from the frame's largest view to its density.
absl::Status RunOn(const std::filesystem::path& input, const LearnedGaze& model, const std::filesystem::path& out,
                   Cost& cost, int most_frames = INT_MAX) {
  FOVEA_ASSIGN_OR_RETURN(const auto reader, MediaReader::Open(input, {}));
  std::optional<NpyWriter> writer;
  if (!out.empty()) {
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(out / input.filename().replace_extension(".npy")));
    writer.emplace(std::move(file));
  }
  Pipeline shots;
  std::shared_ptr<const TemporalSaliencyState> state;
  for (int index = 0;; ++index) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> next, reader->Next());
    if (!next || index == most_frames) return writer ? writer->Finish() : absl::OkStatus();
    const FrameWindow window = shots.Plan(std::make_shared<const Frame>(next->picture, next->time)).window;
    Stopwatch watch;
    watch.LapMilliseconds();
    state = model.Follow(window, state);
    const Map density = ToDensity(state->map());
    cost.milliseconds += watch.LapMilliseconds();
    ++cost.frames;
    if (writer) FOVEA_RETURN_IF_ERROR(writer->Add(density));
  }
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  using namespace fovea;
  std::vector<std::string> inputs;
  std::string out;
  bool floats = false;
  LearnedGaze::Options options;
  CLI::App app("Prints the mean milliseconds that `learned` takes for a frame of the inputs, on one thread.");
  app.add_option("inputs", inputs, "Videos or stills")->required();
  app.add_option("--out", out, "Writes each input's densities into this folder")->check(CLI::ExistingDirectory);
  app.add_option("--keyframe-seconds", options.keyframe_interval_seconds, "Between runs of the appearance network");
  app.add_flag("--floats", floats, "Runs the networks without rounding between their layers");
  CLI11_PARSE(app, argc, argv);

  cv::setNumThreads(1);
  if (floats) options.precision = nn::Precision::kFloat;
  const LearnedGaze model(LearnedGaze::BuiltIn().appearance().weights(), LearnedGaze::BuiltIn().video().weights(),
                          options);
  Cost first, cost;
  absl::Status status;
  // This compiles the kernels for each shape, as the peer has done for its own.
  for (const std::string& input : inputs) status.Update(RunOn(input, model, {}, first, /*most_frames=*/2));
  for (const std::string& input : inputs) status.Update(RunOn(input, model, out, cost));
  if (!status.ok()) fmt::print(stderr, "{}\n", Message(status));
  fmt::print("{:.4f}\n", cost.milliseconds / cost.frames);
  return status.ok() ? 0 : 1;
}
