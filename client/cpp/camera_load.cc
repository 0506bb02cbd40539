#include "fovea/client/camera_load.h"

#include <algorithm>
#include <random>

#include "client/cpp/load_camera.h"

namespace fovea {
namespace {

constexpr double kLoadPollSeconds = 0.1;
constexpr double kLoadPatienceSeconds = 30;  // For the streams to open, and for their last answers.

// Handles one event, unless none comes by then.
void HandleLoadEvent(LoadRig& rig, double until) {
  const double wait = std::clamp(until - rig.Now(), 0.0, kLoadPollSeconds);
  const gpr_timespec deadline =
      gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_micros(static_cast<int64_t>(1e6 * wait), GPR_TIMESPAN));
  void* tag = nullptr;
  bool ok = false;
  if (rig.queue.AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) return;
  --rig.operations;
  (*static_cast<LoadCamera::Handler*>(tag))(ok);
}

// In rising order, so that the cameras fall due one after another.
std::vector<double> CameraPhases(const CameraLoad& load) {
  std::mt19937 random(1);
  std::vector<double> phases(load.cameras);
  for (double& phase : phases) phase = std::uniform_real_distribution(0.0, 1 / load.frames_per_second)(random);
  std::ranges::sort(phases);
  phases.resize(load.cameras + load.idle_streams);
  return phases;
}

}  // namespace

absl::Status RunCameras(const Connection& connection, const CameraLoad& load,
                        const std::function<void(const FrameTiming&)>& report,
                        const std::function<bool(double seconds)>& keep_going) {
  LoadRig rig{.load = load, .report = report, .start = std::chrono::steady_clock::now()};
  for (const v1::Frame& frame : load.clip) {
    v1::PredictRequest request;
    *request.mutable_frame() = frame;
    request.mutable_frame()->clear_index();
    request.mutable_frame()->clear_time_seconds();
    rig.clip.emplace_back(request.SerializeAsString());
  }
  std::deque<LoadCamera> cameras;
  const auto await_none = [&](const int& count) {
    const double give_up = rig.Now() + kLoadPatienceSeconds;
    while (count > 0 && rig.Now() < give_up) HandleLoadEvent(rig, give_up);
    if (count == 0) return;
    rig.first_error.Update(absl::DeadlineExceededError("the server left streams unanswered for too long"));
    for (LoadCamera& camera : cameras) camera.Cancel();
    while (count > 0) HandleLoadEvent(rig, rig.Now() + kLoadPollSeconds);
  };
  for (const double phase : CameraPhases(load)) cameras.emplace_back(rig, connection, phase);
  await_none(rig.opening);

  rig.start = std::chrono::steady_clock::now();
  int turn = 0;
  const auto next_due = [&] {
    return load.cameras == 0 ? load.seconds : std::min(cameras[turn].next_due(), load.seconds);
  };
  for (double now = 0; now < load.seconds;) {
    HandleLoadEvent(rig, next_due());
    now = rig.Now();
    // All at once: the queue rounds each wait up to a millisecond, and several frames may fall due in one.
    for (; next_due() < std::min(now, load.seconds); turn = (turn + 1) % load.cameras) cameras[turn].Capture();
    if (!keep_going(now)) break;
  }
  for (LoadCamera& camera : cameras) camera.Close();
  await_none(rig.operations);
  return rig.first_error;
}

}  // namespace fovea
