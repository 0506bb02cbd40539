// Calibrates a pan-tilt head, then centres a point with it.
//
//   example-pan-tilt-head HOST:PORT PICTURE
//
// To connect a real head, describe it in kDevice and rewrite the three methods of MyHead. Here they drive a simulated
// one that looks at PICTURE.
#include "client/head/simulation.h"
#include "fovea/client/saccades.h"
#include "fovea/localize/locate.h"

namespace fovea {
namespace {

// Right and up are positive. Nothing need be known of the lens or the motors' gains.
const Device kDevice{.unit = MotorUnit::kDegrees,
                     .joints = {{{.min = -45, .max = 45, .max_step = 30}, {.min = -30, .max = 30, .max_step = 30}}},
                     .view = {256, 192},
                     .settle_seconds = 0.03};

class MyHead : public Robot {
 public:
  explicit MyHead(const cv::Mat3b& picture) : hardware_({}, picture, /*seed=*/1) {}

  // Send the move to the motors, and keep its number.
  absl::Status Start(uint32_t number, Motion by) override { return hardware_.Start(number, by); }

  // Poll the motors until they stand. Give their position, the number kept, and the time on the camera's clock.
  absl::StatusOr<HeadState> AwaitStop() override { return hardware_.AwaitStop(); }

  // Drop frames until one was captured late enough. Picture::FromMat() takes what cv::VideoCapture gives.
  absl::StatusOr<TimedPicture> FrameFrom(double seconds) override { return hardware_.FrameFrom(seconds); }

 private:
  SimulatedHead hardware_;
};

absl::Status CalibrateHead(const Connection& connection, Robot& head) {
  v1::CalibrateRequest::Open open;
  *open.mutable_device() = ToProto(kDevice);
  open.set_name("my-head");
  FOVEA_ASSIGN_OR_RETURN(CalibrateStream stream, CalibrateStream::Open(connection, open));
  FOVEA_ASSIGN_OR_RETURN(const v1::CalibrationProgress progress, stream.RunUntil(/*runs=*/50, head));
  FOVEA_ASSIGN_OR_RETURN(const v1::ModelVersion stored, stream.Store());
  fmt::print("{}@{}: {:.0f}% direct\n", stored.name(), stored.version(), progress.direct_percent());
  return absl::OkStatus();
}

absl::Status CentrePoint(const Connection& connection, Robot& head, cv::Point2f pixel) {
  FOVEA_ASSIGN_OR_RETURN(CommandStream stream, CommandStream::Open(connection, "my-head", kDevice));
  FOVEA_ASSIGN_OR_RETURN(HeadState state, head.AwaitStop());
  state.last_move = 0;  // Each stream counts its own moves.
  std::optional<RememberedPoint> point;
  for (int look = 0; look < 10; ++look) {
    FOVEA_ASSIGN_OR_RETURN(const TimedPicture frame, head.FrameFrom(state.stopped_seconds + kDevice.settle_seconds));
    // Any detector will do in place of the localiser.
    const Scene scene(Frame(frame.picture, frame.time, kLocalizeDetail));
    if (!point) {
      FOVEA_ASSIGN_OR_RETURN(point, Memorize(scene, pixel));
    }
    Observation seen{.seconds = Seconds(frame.time), .head = state, .is_landing = true};
    if (const Match match = Locate(*point, scene); match.found) seen.target = match.position;

    FOVEA_ASSIGN_OR_RETURN(const v1::SaccadeDecision decision, stream.Decide(seen));
    if (!decision.has_move()) {
      fmt::print("{} after {} moves\n", v1::SaccadeDecision::Hold_Name(decision.hold()), state.last_move);
      break;
    }
    FOVEA_RETURN_IF_ERROR(head.Start(decision.move().number(), FromProto(decision.move().by())));
    FOVEA_ASSIGN_OR_RETURN(state, head.AwaitStop());
  }
  return absl::OkStatus();
}

absl::Status RunExample(const std::string& address, const std::string& picture) {
  FOVEA_ASSIGN_OR_RETURN(const cv::Mat3b scene, ReadScene(picture, {}));
  MyHead head(scene);
  const Connection connection = Connection::To(address);
  FOVEA_RETURN_IF_ERROR(CalibrateHead(connection, head));
  return CentrePoint(connection, head, {190, 60});
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  const absl::Status status = argc == 3 ? fovea::RunExample(argv[1], argv[2])
                                        : absl::InvalidArgumentError("usage: example-pan-tilt-head HOST:PORT PICTURE");
  if (!status.ok()) fmt::print(stderr, "{}\n", fovea::Message(status));
  return status.ok() ? 0 : 1;
}
