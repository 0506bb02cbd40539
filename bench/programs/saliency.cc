// The cost of the six classic models beside OpenCV's fine-grained saliency, and their likeness to their references.
#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <hwy/targets.h>
#include <opencv2/imgproc.hpp>
#include <opencv2/saliency.hpp>

#include "bench/programs/stopwatch.h"
#include "fovea/gaze/pipeline.h"
#include "fovea/payload/built_in_fusions.h"
#include "src/gaze/analysis.h"
#include "src/saliency/models.h"
#include "tests/saliency/reference/reference.h"
#include "tests/support/footage.h"
#include "tests/support/process.h"

namespace fovea {
namespace {

using reference::kModels;

const cv::Size kCif(352, 288);

Picture AsI420(const cv::Mat3b& bgr, cv::Size size) {
  cv::Mat enlarged;
  cv::resize(bgr, enlarged, size);
  cv::Mat packed;
  cv::cvtColor(enlarged, packed, cv::COLOR_BGR2YUV_I420);
  const cv::Mat chroma = packed.rowRange(size.height, packed.rows).reshape(1, size.height);
  return {.format = PixelFormat::kI420,
          .size = size,
          .planes = {packed.rowRange(0, size.height), chroma.rowRange(0, size.height / 2),
                     chroma.rowRange(size.height / 2, size.height)},
          .color = ColorSpace::Untagged(PixelFormat::kI420, size),
          .geometry = {.source_size = size}};
}

// The milliseconds that each step takes on one stream of pictures, summed.
class StreamTimes {
 public:
  static std::vector<std::string_view> StepNames() {
    std::vector<std::string_view> names = {"frame", "views"};
    for (const reference::Model& model : kModels) names.push_back(model.name);
    names.emplace_back("weighted sum");
    return names;
  }

  void Process(const Picture& picture) {
    auto step = steps_.begin();
    Stopwatch watch;
    watch.LapMilliseconds();
    window_ = window_.Advance(std::make_shared<Frame>(picture, Timestamp{}));
    *step++ += watch.LapMilliseconds();
    for (const View view : {View::k352, View::k176, View::k88}) window_.current->Lab(view);
    *step++ += watch.LapMilliseconds();
    Map sum = Map::zeros(window_.current->size(View::k88));
    for (const reference::Model& model : kModels) {
      const Map map = FindSaliencyModel(model.name)->compute(window_);
      *step++ += watch.LapMilliseconds();
      cv::scaleAdd(Resample(map, sum.size()), 1.0 / kModels.size(), sum, sum);
      steps_.back() += watch.LapMilliseconds();
    }
  }

  double step(size_t index) const { return steps_[index]; }
  double total() const { return std::accumulate(steps_.begin(), steps_.end(), 0.0); }

 private:
  FrameWindow window_;
  std::vector<double> steps_ = std::vector<double>(StepNames().size());
};

// `classic` as a stream runs it, from the picture to the density; and apart from that, the two channels of GBVS.
class ClassicTimes {
 public:
  void Process(const Picture& picture) {
    Stopwatch watch;
    watch.LapMilliseconds();
    FrameWork work = pipeline_.Plan(std::make_shared<Frame>(picture, time_ += std::chrono::milliseconds(40)));
    pipeline_.Measure(work);
    whole_ += watch.LapMilliseconds();
    for (const reference::Model& model : reference::kChangeModels) {
      FindSaliencyModel(model.name)->compute(work.window);
      members_[model.name] += watch.LapMilliseconds();
    }
  }

  void Print(int frames, double peer_total) const {
    for (const auto& [name, milliseconds] : members_) fmt::print("{:<16}{:12.2f}\n", name, milliseconds / frames);
    fmt::print("{:<16}{:12.2f}\n{:<16}{:12.2f}\n", "classic", whole_ / frames, "its ratio", whole_ / peer_total);
  }

 private:
  Pipeline pipeline_{DensityMaker::Create({FindBuiltInFusion("classic").value()}).value(), /*fixations=*/0};
  Timestamp time_{};
  double whole_ = 0;
  std::map<std::string_view, double> members_;
};

void PrintTimes(const std::vector<std::string>& clips, int frame_count) {
  const auto peer = cv::saliency::StaticSaliencyFineGrained::create();
  std::array<StreamTimes, 3> streams;
  ClassicTimes classic;
  double peer_total = 0;
  int frames = 0;
  for (const std::string& clip : clips) {
    for (const cv::Mat3b& bgr : DecodeWithFfmpeg(clip, kCif, cvCeil(1.0 * frame_count / std::ssize(clips)))) {
      streams[0].Process(Picture::FromMat(bgr));
      cv::Mat peer_map;
      Stopwatch watch;
      watch.LapMilliseconds();
      peer->computeSaliency(bgr, peer_map);
      peer_total += watch.LapMilliseconds();
      classic.Process(Picture::FromMat(bgr));
      streams[1].Process(AsI420(bgr, {1920, 1080}));
      streams[2].Process(AsI420(bgr, {3840, 2160}));
      ++frames;
    }
  }

  fmt::print("{} frames, {}\n{:<16}{:>12}{:>12}{:>12}\n", frames,
             hwy::TargetName(hwy::SupportedAndGeneratedTargets()[0]), "ms a frame", "352x288 BGR", "1080p I420",
             "4K I420");
  const auto print_row = [&](std::string_view name, auto milliseconds) {
    fmt::print("{:<16}", name);
    for (const StreamTimes& stream : streams) fmt::print("{:12.2f}", milliseconds(stream) / frames);
    fmt::print("\n");
  };
  for (size_t i = 0; const std::string_view name : StreamTimes::StepNames()) {
    print_row(name, [index = i++](const StreamTimes& stream) { return stream.step(index); });
  }
  print_row("all but frame", [](const StreamTimes& stream) { return stream.total() - stream.step(0); });
  print_row("total", [](const StreamTimes& stream) { return stream.total(); });
  fmt::print("{:<16}{:12.2f}\n{:<16}{:12.2f}\n", "peer", peer_total / frames, "ratio", streams[0].total() / peer_total);
  classic.Print(frames, peer_total);
}

// `count` windows, evenly spread over the clip, in its own shape.
std::vector<FrameWindow> SpreadWindows(const std::string& clip, int count) {
  const Outcome probe = RunProgram({"ffprobe", "-v", "error", "-select_streams", "v:0", "-count_packets",
                                    "-show_entries", "stream=width,height,nb_read_packets", "-of", "csv=p=0", clip});
  cv::Size size;
  int length = 0;
  if (std::sscanf(probe.out.c_str(), "%d,%d,%d", &size.width, &size.height, &length) != 3) {
    throw std::runtime_error(fmt::format("cannot read {}: {}", clip, probe.err));
  }
  const std::vector<cv::Mat3b> frames = DecodeWithFfmpeg(clip, ViewSize(size, View::k352), length);
  std::vector<FrameWindow> windows(count);
  for (int i = 0; i < count; ++i) {
    const int last = (2 * i + 1) * static_cast<int>(frames.size()) / (2 * count);
    for (int at = std::max(last - 2, 0); at <= last; ++at) {
      windows[i] = windows[i].Advance(std::make_shared<Frame>(Picture::FromMat(frames.at(at)), Timestamp{}));
    }
  }
  return windows;
}

void PrintLikeness(const std::vector<std::string>& clips) {
  constexpr int kFrames = 20;
  std::vector<FrameWindow> windows;
  for (int i = 0, count = static_cast<int>(clips.size()); i < count; ++i) {
    const int share = (i + 1) * kFrames / count - i * kFrames / count;
    if (share > 0) std::ranges::copy(SpreadWindows(clips[i], share), std::back_inserter(windows));
  }
  fmt::print("{:<16}{:>8}{:>8}\n", fmt::format("CC, {} frames", windows.size()), "mean", "worst");
  for (const reference::Model& model : kModels) {
    double sum = 0;
    double worst = 1;
    for (const FrameWindow& window : windows) {
      const double cc = reference::Likeness(FindSaliencyModel(model.name)->compute(window), model.compute(window));
      sum += cc;
      worst = std::min(worst, cc);
    }
    fmt::print("{:<16}{:8.3f}{:8.3f}\n", model.name, sum / kFrames, worst);
  }
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) try {
  std::vector<std::string> clips = {fovea::SamplePath("cockatoo.mp4"), fovea::SamplePath("realshort.mp4")};
  int frames = 400;
  bool avx2 = false;
  bool likeness = false;
  CLI::App app("Times the classic saliency models on one thread, beside OpenCV's StaticSaliencyFineGrained.");
  app.add_option("clips", clips, "Videos or stills; the sample by default")->check(CLI::ExistingFile);
  app.add_option("--frames", frames, "Frames to time, over all clips")->check(CLI::PositiveNumber);
  app.add_flag("--avx2", avx2, "Keep fovea's kernels off AVX-512. OPENCV_CPU_DISABLE=AVX512-SKX does so for OpenCV");
  app.add_flag("--likeness", likeness, "Print each model's correlation with its reference instead");
  CLI11_PARSE(app, argc, argv);

  cv::setNumThreads(1);
  if (avx2) hwy::DisableTargets(HWY_AVX2 - 1);  // Lower bits are better.
  if (likeness) {
    fovea::PrintLikeness(clips);
  } else {
    fovea::PrintTimes(clips, frames);
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
