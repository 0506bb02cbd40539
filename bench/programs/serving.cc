// What the server and the client add to the library: CPU time, scaling with workers, and latency after a pause.
// Usage: bench-serving [--pauses]. It sends the sample as 352x288.
// With --library CLIP it prints only the library's milliseconds for a frame of 640x360, for cameras.py.
#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <thread>

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include "fovea/analyzer.h"
#include "fovea/client/client.h"
#include "server/server.h"
#include "src/program/process_tuning.h"
#include "tests/support/footage.h"

namespace fovea {
namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;
using Clip = std::vector<TimedPicture>;

Clip LoadClip(const std::string& path, cv::Size size = {352, 288}, int frames = 280) {
  Clip clip;
  for (const cv::Mat3b& bgr : DecodeWithFfmpeg(path, size, frames)) {
    const auto yuv = std::make_shared<cv::Mat>();
    cv::cvtColor(bgr, *yuv, cv::COLOR_BGR2YUV_I420);
    uint8_t* chroma = yuv->data + size.area();
    const Picture picture{.format = PixelFormat::kI420,
                          .size = size,
                          .planes = {cv::Mat(size, CV_8U, yuv->data), cv::Mat(size / 2, CV_8U, chroma),
                                     cv::Mat(size / 2, CV_8U, chroma + size.area() / 4)},
                          .color = ColorSpace::Untagged(PixelFormat::kI420, size),
                          .geometry = {size},
                          .owner = yuv};
    clip.push_back({picture, std::chrono::milliseconds(40) * clip.size()});
  }
  return clip;
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Milliseconds a frame over several runs. The CPU time is the whole process's: client and server together.
class Timings {
 public:
  void Add(const Clip& clip, const std::function<void()>& run) {
    const std::clock_t cpu_start = std::clock();
    const double sleeps_before = Sleeps();
    const Clock::time_point start = Clock::now();
    run();
    const auto frames = static_cast<double>(clip.size());
    sleeps_.push_back((Sleeps() - sleeps_before) / frames);
    wall_.push_back(Milliseconds(Clock::now() - start).count() / frames);
    cpu_.push_back(1000.0 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC / frames);
  }
  double cpu() const { return Median(cpu_); }
  double wall() const { return Median(wall_); }
  double sleeps() const { return Median(sleeps_); }

 private:
  static double Sleeps() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_nvcsw);
  }

  std::vector<double> sleeps_;
  std::vector<double> cpu_;
  std::vector<double> wall_;
};

void RunLibrary(const Clip& clip) {
  Analyzer analyzer = Analyzer::Create().value();
  for (const TimedPicture& timed : clip) analyzer.Analyze(timed.picture, timed.time).value();
}

void RunStream(const Connection& connection, const Clip& clip) {
  const auto stream = PredictStream::Open(connection, {}).value();
  const std::jthread sender([&] {
    for (uint32_t index = 0; index < clip.size(); ++index) stream->Send(clip[index], index);
    stream->CloseSending();
  });
  while (stream->Receive().value()) {
  }
}

void ReportPauses(const Clip& clip) {
  const auto server = Server::Start({.listen = "127.0.0.1:0", .workers = 2}).value();
  const Connection connection = Connection::To(server->address());
  const auto stream = PredictStream::Open(connection, {}).value();
  Analyzer analyzer = Analyzer::Create().value();
  uint32_t index = 0;
  const auto report = [&](const char* what, const std::vector<int>& pauses_ms,
                          const std::function<void(const TimedPicture&)>& answer) {
    std::vector<double> latencies;
    for (const int pause : pauses_ms) {
      std::this_thread::sleep_for(std::chrono::milliseconds(pause));
      const Clock::time_point start = Clock::now();
      answer(clip[index++ % clip.size()]);
      latencies.push_back(Milliseconds(Clock::now() - start).count());
    }
    fmt::print("{:34} median {:.2f} ms, worst {:.2f} ms\n", what, Median(latencies), std::ranges::max(latencies));
  };
  const auto by_grpc = [&](const TimedPicture& timed) {
    stream->Send(timed, index);
    stream->Receive().value().value();
  };
  const auto by_library = [&](const TimedPicture& timed) { analyzer.Analyze(timed.picture, timed.time).value(); };
  std::vector<int> pauses;
  for (int pause = 900; pause <= 1200; pause += 20) pauses.push_back(pause);
  report("gRPC, in a burst", std::vector(100, 0), by_grpc);
  report("gRPC, after 0.9 to 1.2 s", pauses, by_grpc);
  report("library, in a burst", std::vector(100, 0), by_library);
  report("library, after 0.9 to 1.2 s", pauses, by_library);
}

// On the frames that `fovea load` sends, in its order.
void ReportLibrary(const std::string& path) {
  cv::setNumThreads(0);
  constexpr int kLast = 29;
  const Clip frames = LoadClip(path, {640, 360}, kLast + 1);
  Clip clip;
  for (int i = 0; i < 300; ++i) {
    clip.push_back(
        {frames.at(kLast - std::abs(i % (2 * kLast) - kLast)).picture, std::chrono::microseconds(33'333) * i});
  }
  Timings library;
  for (int round = 0; round < 5; ++round) library.Add(clip, [&] { RunLibrary(clip); });
  fmt::print("{:.4f}\n", library.cpu());
}

void ReportWorkers(const Clip& clip) {
  const auto one = Server::Start({.listen = "127.0.0.1:0", .workers = 1}).value();
  const auto two = Server::Start({.listen = "127.0.0.1:0", .workers = 2}).value();
  const Connection to_one = Connection::To(one->address());
  const Connection to_two = Connection::To(two->address());
  Timings library;
  Timings one_worker;
  Timings two_workers;
  for (int round = 0; round < 9; ++round) {
    library.Add(clip, [&] { RunLibrary(clip); });
    one_worker.Add(clip, [&] { RunStream(to_one, clip); });
    two_workers.Add(clip, [&] { RunStream(to_two, clip); });
  }
  fmt::print("| | CPU a frame | over the library | frames a second | over one worker | wake-ups a frame |\n");
  fmt::print("|---|---|---|---|---|---|\n");
  for (const auto& [name, timings] : {std::pair{"the library", library}, std::pair{"one worker", one_worker},
                                      std::pair{"two workers", two_workers}}) {
    fmt::print("| {} | {:.2f} ms | {:.2f}x | {:.0f} | {:.2f}x | {:.1f} |\n", name, timings.cpu(),
               timings.cpu() / library.cpu(), 1000 / timings.wall(), one_worker.wall() / timings.wall(),
               timings.sleeps());
  }
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  fovea::TuneHeapForFrames();
  if (argc == 3 && std::string_view(argv[1]) == "--library") {
    fovea::ReportLibrary(argv[2]);
  } else {
    const bool pauses = argc == 2 && std::string_view(argv[1]) == "--pauses";
    (pauses ? fovea::ReportPauses : fovea::ReportWorkers)(fovea::LoadClip(fovea::SamplePath("cockatoo.mp4")));
  }
}
