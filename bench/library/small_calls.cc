#include <algorithm>
#include <chrono>

#include "bench/library/jobs.h"
#include "fovea/client/client.h"
#include "fovea/client/faces.h"
#include "fovea/client/models.h"
#include "fovea/client/saccades.h"
#include "fovea/client/trajectories.h"
#include "fovea/media/reader.h"
#include "src/payload/trajectory.h"
#include "src/saccade/controller.h"
#include "src/wire/motor_map.h"

namespace fovea {
namespace {

constexpr int kSmallCalls = 200;

using SmallCall = std::function<void(int number)>;

// The two take turns in short runs, so that they meet the same machine.
void CompareCalls(std::string_view name, const SmallCall& library, const SmallCall& grpc) {
  constexpr int kRun = 20;
  std::array<std::vector<double>, 2> milliseconds;
  for (int turn = 0; turn < 2 * kSmallCalls / kRun; ++turn) {
    std::vector<double>& times = milliseconds[turn % 2];
    for (int i = 0; i < kRun; ++i) {
      const auto start = std::chrono::steady_clock::now();
      (turn % 2 == 0 ? library : grpc)(static_cast<int>(times.size()));
      times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
  }
  for (std::vector<double>& times : milliseconds) std::ranges::sort(times);
  fmt::print("{},{:.4f},{:.4f}\n", name, milliseconds[0][kSmallCalls / 2], milliseconds[1][kSmallCalls / 2]);
}

template <typename Stream, typename Open>
void CompareFrameCalls(std::string_view name, Analyzer analyzer, const Connection& connection, const Open& open,
                       const std::vector<TimedPicture>& clip) {
  const auto stream = Stream::Open(connection, open).value();
  CompareCalls(
      name, [&](int i) { analyzer.Analyze(clip[i].picture, clip[i].time).value(); },
      [&](int i) {
        stream->Send(clip[i], i);
        stream->Receive().value().value();
      });
}

void CompareStreamCalls(const Connection& connection, const std::string& state, const std::vector<TimedPicture>& clip) {
  CompareFrameCalls<PredictStream>("Predict", BenchAnalyzer("gaze"), connection, v1::PredictRequest::Open(), clip);
  v1::ComputeRequest::Open compute;
  compute.add_models()->set_name("classic");
  CompareFrameCalls<ComputeStream>("Compute", BenchAnalyzer("classic"), connection, compute, clip);
  CompareFrameCalls<DetectStream>("Detect", BenchAnalyzer("faces"), connection, v1::DetectRequest::Open(), clip);
  v1::LocateRequest::Open locate;
  locate.mutable_search()->set_name("points");
  CompareFrameCalls<LocateStream>("Locate", BenchAnalyzer("points", state), connection, locate, clip);
}

void CompareSampleCalls(const Connection& connection) {
  const auto sample = [](int i) { return BallSample{1, i / 60.0, {5.0 * i, 0.02 * i * i}}; };
  Anticipator anticipator = Anticipator::Create(BuiltInTrajectoryModel(), {}).value();
  SampleStream stream = SampleStream::Open(connection, {}).value();
  CompareCalls(
      "Anticipate", [&](int i) { anticipator.Observe(sample(i)); },
      [&](int i) {
        v1::BallSamples batch;
        batch.add_samples()->set_time_seconds(sample(i).seconds);
        *batch.mutable_samples(0)->mutable_position() = ToProto(sample(i).position);
        stream.Anticipate(batch).value();
      });
}

void CompareCommandCalls(const Connection& connection, const Store& store) {
  const auto observation = [](int i) {
    return Observation{
        i + 1.0, cv::Point2d(40, 30), {.last_move = static_cast<uint32_t>(i), .stopped_seconds = i + .1}};
  };
  v1::MotorMap map;
  map.ParseFromString(store.Load({.name = "head"}).value().payload);
  SaccadeController controller(FromProto(map).value());
  CommandStream stream = CommandStream::Open(connection, "head").value();
  CompareCalls(
      "Command", [&](int i) { controller.Decide(observation(i)).value(); },
      [&](int i) { stream.Decide(observation(i)).value(); });
}

}  // namespace

int64_t TimeSmallCalls(JobArguments address_state_clip) {
  const Connection connection = Connection::To(address_state_clip[0]);
  const std::string& state = address_state_clip[1];
  const Store store = OpenBenchStore(state);
  const auto reader = MediaReader::Open(address_state_clip[2], {}).value();
  std::vector<TimedPicture> clip;
  while (clip.size() < kSmallCalls) clip.push_back(reader->Next().value().value());

  const Analyzer analyzer = BenchAnalyzer("gaze");
  CompareCalls(
      "PredictImage", [&](int i) { analyzer.AnalyzeStill(clip[i].picture).value(); },
      [&](int i) { PredictImage(connection, ToProto(clip[i], 0)).value(); });
  CompareStreamCalls(connection, state, clip);
  CompareSampleCalls(connection);
  CompareCommandCalls(connection, store);
  CompareCalls(
      "Upload", [&](int i) { ToProto(clip[i], 0); }, [&](int i) { Upload(connection, ToProto(clip[i], 0)).value(); });
  CompareCalls(
      "GetModel", [&](int) { store.Load({.name = store.GetModel("head").value().name}).value(); },
      [&](int) { GetModel(connection, "head").value(); });
  return kSmallCalls;
}

}  // namespace fovea
