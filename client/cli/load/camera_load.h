// Many cameras on one thread, to load a server. A clip is encoded once, and sending a frame copies none of it.
#pragma once

#include <functional>
#include <vector>

#include "fovea/client/connection.h"
#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

struct CameraLoad {
  int cameras = 1;
  int idle_streams = 0;  // They open, and send nothing.
  double frames_per_second = 30;
  double seconds = 10;
  int window = 0;  // Unanswered frames for each camera. With 0, what FrameStream would keep.
  v1::PredictRequest::Open open;
  std::vector<v1::Frame> clip;  // Played forwards and backwards, so that it has no cuts of its own.
};

// What became of one frame. Times are seconds since the cameras started.
struct FrameTiming {
  enum class Kind {
    kAnalysed,
    kSkipped,  // By the server.
    kDropped,  // By the camera, whose window was full.
    kFailed,   // It got an error, or its stream did.
  };
  Kind kind;
  double due;
  double settled;
};

// Each stream gets a connection of its own, and each camera a random phase. Frames fall due by the clock, whatever the
// server does, and each is reported once. `keep_going` is asked often, with the time. Returns the first error.
absl::Status RunCameras(const Connection& connection, const CameraLoad& load,
                        const std::function<void(const FrameTiming&)>& report,
                        const std::function<bool(double seconds)>& keep_going);

}  // namespace fovea
