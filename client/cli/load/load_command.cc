#include <ctime>

#include <opencv2/core/types.hpp>
#include <opencv2/imgproc.hpp>

#include "client/cli/command.h"
#include "client/cli/flags/analyses_flag.h"
#include "client/cli/input/open_input.h"
#include "client/cli/load/camera_load.h"
#include "client/cli/load/load_tally.h"
#include "fovea/client/client.h"
#include "fovea/frame/render.h"
#include "fovea/media/reader.h"
#include "src/program/process_tuning.h"

namespace fovea {
namespace {

struct LoadTask {
  CameraLoad load;    // Without its clip. Its seconds do not include the warm-up.
  std::string input;  // What the cameras show. Empty for a drawn scene.
  cv::Size size{640, 360};
  std::vector<std::string> analyses = {"map", "fixations"};
  bool full_size = false;  // The cameras do not shrink their pictures to what the server needs.
  double warm_up_seconds = 1;
  double period_seconds = 0;  // For a row of each period, before that of the whole run.
  double deadline_ms = 33;
};

constexpr int kLoadClipFrames = 30;
constexpr int64_t kLoadClipBytes = 128 * kMebibyte;

// A bright disc that crosses a mottled background.
Picture DrawnLoadScene(int frame) {
  cv::Mat3b coarse(18, 32);
  cv::RNG(1).fill(coarse, cv::RNG::UNIFORM, 40, 160);
  cv::Mat3b scene;
  cv::resize(coarse, scene, {640, 360}, 0, 0, cv::INTER_CUBIC);
  cv::circle(scene, {200 + 8 * frame, 140 + 2 * frame}, 24, {40, 220, 255}, cv::FILLED, cv::LINE_AA);
  return Picture::FromMat(scene);
}

// The first frames of the input, as the cameras send them.
absl::StatusOr<std::vector<v1::Frame>> LoadClipFor(const LoadTask& task, int long_side, const CommandContext& context) {
  FOVEA_RETURN_IF_ERROR(context.limits.Check(task.size.width, task.size.height));
  std::unique_ptr<MediaReader> reader;
  if (!task.input.empty()) {
    FOVEA_ASSIGN_OR_RETURN(reader, MediaReader::Open(task.input, ReadingOf(context)));
  }
  std::vector<v1::Frame> clip;
  for (int64_t bytes = 0; std::ssize(clip) < kLoadClipFrames && bytes < kLoadClipBytes;) {
    FOVEA_ASSIGN_OR_RETURN(
        const std::optional<TimedPicture> next,
        reader ? reader->Next() : std::optional(TimedPicture{DrawnLoadScene(static_cast<int>(clip.size()))}));
    if (!next) break;
    Picture picture = RenderI420(next->picture, task.size, ColorMatrix::kBt709);
    if (!task.full_size) picture = Shrink(std::move(picture), long_side);
    bytes += picture.ByteSize();
    clip.push_back(ToProto(TimedPicture{picture}, 0));
  }
  if (clip.empty()) return InvalidArgument("{} has no pictures", DisplayName(task.input));
  return clip;
}

// A first stream shows whether the server takes the options, and what it asks for.
absl::StatusOr<v1::StreamInfo> TryLoadStream(const LoadTask& task, const Connection& connection) {
  FOVEA_ASSIGN_OR_RETURN(const auto stream, PredictStream::Open(connection, task.load.open));
  stream->CloseSending();
  FOVEA_RETURN_IF_ERROR(stream->Receive().status());
  return stream->info();
}

// Prints a row as each period ends, for the frames that finished in it, and at the end one for all frames of the run.
class LoadTable {
 public:
  LoadTable(const LoadTask& task, Console& console)
      : task_(task), console_(console), period_(task.deadline_ms), whole_(task.deadline_ms) {
    console_.Result(LoadTally::kHeader);
  }

  void Add(const FrameTiming& timing) {
    if (timing.settled >= task_.warm_up_seconds) period_.Add(timing);
    if (timing.due >= task_.warm_up_seconds) whole_.Add(timing);
  }

  void Advance(double now) {
    seconds_ = std::min(now - task_.warm_up_seconds, task_.load.seconds);
    console_.Progress("load", std::max(0.0, seconds_ / task_.load.seconds), "");
    if (task_.period_seconds == 0 || seconds_ < (periods_ + 1) * task_.period_seconds) return;
    console_.Result(
        period_.Row(fmt::format("{:g}", ++periods_ * task_.period_seconds), task_.load.cameras, task_.period_seconds));
    period_ = LoadTally(task_.deadline_ms);
  }

  void Finish() { console_.Result(whole_.Row("all", task_.load.cameras, std::max(seconds_, 0.0))); }

 private:
  const LoadTask& task_;
  Console& console_;
  LoadTally period_;
  LoadTally whole_;
  int periods_ = 0;
  double seconds_ = 0;
};

// Runs the cameras, and prints a table of what became of their frames. False if any frame or stream failed.
absl::StatusOr<bool> RunLoad(const LoadTask& task, const CommandContext& context) {
  AllowManyOpenFiles();
  FOVEA_ASSIGN_OR_RETURN(const v1::StreamInfo info, TryLoadStream(task, context.connection));
  CameraLoad load = task.load;
  load.seconds += task.warm_up_seconds;
  FOVEA_ASSIGN_OR_RETURN(load.clip, LoadClipFor(task, static_cast<int>(info.long_side()), context));
  if (!context.remote) context.console.Say("no --server was given, so the server shares this process and its cores");

  LoadTable table(task, context.console);
  double elapsed = 0;
  std::optional<std::clock_t> cpu_start;
  const absl::Status status =
      RunCameras(context.connection, load, std::bind_front(&LoadTable::Add, &table), [&](double seconds) {
        if (!cpu_start) cpu_start = std::clock();
        table.Advance(elapsed = seconds);
        return !context.interrupted;
      });
  table.Finish();
  constexpr double kBusyCores = 0.8;
  const double cores = static_cast<double>(std::clock() - *cpu_start) / CLOCKS_PER_SEC / elapsed;
  if (context.remote && load.cameras > 0) {
    context.console.Say(fmt::format("the cameras themselves took {:.0f}% of a core{}", 100 * cores,
                                    cores < kBusyCores ? "" : ", which may add delay; share them among more programs"));
  }
  if (!status.ok()) context.console.Complain(status);
  return status.ok();
}

}  // namespace

Command AddLoadCommand(CLI::App& parent) {
  const auto task = std::make_shared<LoadTask>();
  CameraLoad& load = task->load;
  CLI::App* app = AddCommand(parent, "load",
                             "Load-test a server with simulated cameras\n"
                             "It prints CSV: how many frames were analysed, skipped or dropped, and the latency",
                             "# Send five cameras' frames to a running fovea-server\n"
                             "fovea load --server localhost:50051 --cameras 5 --seconds 10");
  app->add_option("INPUT", task->input, "A video or a photo for the cameras to show; by default a synthetic scene");
  app->add_option("--cameras", load.cameras, "How many cameras to simulate")->check(CLI::Range(0, 10'000));
  app->add_option("--fps", load.frames_per_second, "Each camera's frame rate")->check(RealRange(0.01, 1000.0));
  const auto set_size = [task](cv::Size size) {
    if (std::min(size.width, size.height) < 2) throw CLI::ValidationError("--size", "each side needs 2 pixels or more");
    task->size = size;
  };
  AddSizeFlag(*app, "--size", set_size, "The size of the frames")->default_str("640x360");
  app->add_flag("--full-size", task->full_size,
                "Send frames at that size, without shrinking them to what the server needs");
  app->add_option("--seconds", load.seconds, "How long to measure")->check(RealRange(0.01, 1e6));
  app->add_option("--warm-up-seconds", task->warm_up_seconds, "How long to run before measuring")
      ->check(RealRange(0.0, 1e6));
  app->add_option("--period-seconds", task->period_seconds, "Also print a row this often, not only at the end")
      ->check(RealRange(0.1, 1e6))
      ->default_str("");
  app->add_option("--deadline-ms", task->deadline_ms, "The latency below which an answer counts as on time")
      ->check(RealRange(0.001, 1e9));
  AddModelFlag(*app, *load.open.mutable_options()->mutable_model());
  AddAnalysesFlag(*app, task->analyses);
  load.open.set_overload(v1::OVERLOAD_LATEST);
  AddChoiceFlag<v1::Overload>(
      *app, "--overload", [&load](auto overload) { load.open.set_overload(overload); },
      {{"latest", v1::OVERLOAD_LATEST}, {"lossless", v1::OVERLOAD_LOSSLESS}},
      "When the server falls behind: skip to the latest frame, or analyse every frame")
      ->default_str("latest");
  app->add_option("--window", load.window, "The most unanswered frames for each camera")
      ->check(CLI::Range(1, 1000))
      ->default_str("what the server asks for");
  app->add_option("--idle-streams", load.idle_streams, "Also open this many streams that send nothing")
      ->check(CLI::Range(0, 10'000));
  app->callback([task] {
    for (const std::string& name : task->analyses) AskFor(name, *task->load.open.mutable_options());
  });
  return {app, [task](const CommandContext& context) { return RunLoad(*task, context); }};
}

}  // namespace fovea
