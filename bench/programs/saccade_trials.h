// What a calibrated map does in use: the head, the localiser and a Command stream in a closed loop.
#pragma once

#include <opencv2/imgproc.hpp>

#include "client/head/simulation.h"
#include "fovea/localize/locate.h"
#include "src/saccade/random.h"

namespace fovea {

class ClosedLoop {
 public:
  // Stores the simulation's map, and opens that version.
  ClosedLoop(const Connection& connection, Simulation& simulation)
      : simulation_(simulation), head_(simulation.head()), stream_(Reopen(connection, simulation)) {
    if (head_.options().log_polar) sensor_ = std::make_shared<const LogPolarSensor>(head_.options().view);
    head_.ForgetMoves();
  }

  struct Recovery {
    int saccades_to_95 = -1;
    double percent_at_first = 0;
    double percent_at_100 = 0;
  };

  // Weakens a motor by 30%, and goes on centring random points. Corrective saccades count too.
  Recovery Recover(int joint, cv::RNG& random) {
    head_.motors().Weaken(joint, 0.7);
    Recovery recovery{.percent_at_first = simulation_.Evaluate(stream_, 0)->direct_percent};
    std::optional<RememberedPoint> point;
    for (int saccades = 0; saccades < 100;) {
      const auto [seconds, scene] = See(head_.AwaitStop()->stopped_seconds + device_.settle_seconds);
      const bool is_landing = point.has_value();
      if (!point) point = Memorize(scene, PixelOnWall(random)).value();
      if (point->blank() || !Act(Locate(*point, scene), seconds, is_landing)) {
        point.reset();
        continue;
      }
      recovery.percent_at_100 = simulation_.Evaluate(stream_, ++saccades)->direct_percent;
      if (recovery.percent_at_100 < 95) recovery.saccades_to_95 = -1;
      if (recovery.percent_at_100 >= 95 && recovery.saccades_to_95 < 0) recovery.saccades_to_95 = saccades;
    }
    return recovery;
  }

  struct Pursuit {
    int moves = 0;
    int moves_back = 0;  // Against the point's way.
    int moves_after_rest = 0;
    double largest_lead_pixels = 0;  // Of the gaze past the point.
    double last_error_pixels = 0;
  };

  // A mottled patch crosses the wall at 60 pixels a second for 4 s, and rests for 2 s. Every frame is sent, however
  // stale.
  Pursuit Pursue() {
    constexpr int kMovingFrames = 120;
    constexpr int kRestingFrames = 60;
    constexpr int kRadius = 40;
    Camera& camera = head_.camera();
    const cv::Mat3b wall = camera.wall().clone();
    const cv::Point start(camera.OnWall(camera.lens().DirectionOf(device_.PixelOf({}), head_.motors().pose())));
    const int way = start.x < wall.cols / 2 ? 1 : -1;
    const auto around = [](cv::Point centre) {
      return cv::Rect(centre.x - kRadius, centre.y - kRadius, 2 * kRadius, 2 * kRadius);
    };
    cv::Mat3b patch(10, 10);
    SeededRandom(0, 0).fill(patch, cv::RNG::UNIFORM, 0, 256);
    cv::resize(patch, patch, around({}).size());

    Pursuit pursuit;
    std::optional<RememberedPoint> point;
    const double settled = head_.AwaitStop()->stopped_seconds + device_.settle_seconds;
    for (int frame = 0; frame < kMovingFrames + kRestingFrames; ++frame) {
      const cv::Point place = start + cv::Point(2 * way * std::min(frame, kMovingFrames), 0);
      cv::Mat3b picture = wall.clone();
      patch.copyTo(picture(around(place)));
      camera.SetPicture(picture);
      const auto [seconds, scene] = See(settled);
      const cv::Point2d truth = camera.lens().PixelOf(camera.Towards(place), head_.PoseAt(seconds));
      if (!point) point = Memorize(scene, truth).value();
      const Pose before = head_.motors().pose();
      if (Act(Locate(*point, scene), seconds, /*is_landing=*/false)) {
        ++pursuit.moves;
        pursuit.moves_back += (head_.motors().pose() - before)[kPan] * way < 0 ? 1 : 0;
        pursuit.moves_after_rest += frame > kMovingFrames ? 1 : 0;
      }
      const cv::Point2d error = device_.PixelOf({}) - truth;
      pursuit.largest_lead_pixels = std::max(pursuit.largest_lead_pixels, error.x * way);
      pursuit.last_error_pixels = cv::norm(error);
    }
    camera.SetPicture(wall);
    return pursuit;
  }

 private:
  static CommandStream Reopen(const Connection& connection, Simulation& simulation) {
    const v1::ModelVersion stored = simulation.stream().Store().value();
    return CommandStream::Open(connection, fmt::format("{}@{}", stored.name(), stored.version())).value();
  }

  std::pair<double, Scene> See(double from_seconds) {
    const TimedPicture frame = head_.FrameFrom(from_seconds).value();
    return {Seconds(frame.time), Scene(cv::Mat1b(frame.picture.planes[0]), sensor_)};
  }

  // Whether the head was told to move.
  bool Act(const Match& match, double seconds, bool is_landing) {
    Observation seen{.seconds = seconds, .head = head_.state(), .is_landing = is_landing};
    if (match.found && device_.CheckInView(match.position).ok()) seen.target = match.position;
    const v1::SaccadeDecision decision = stream_.Decide(seen).value();
    return decision.has_move() && head_.Start(decision.move().number(), FromProto(decision.move().by())).ok();
  }

  // Any pixel that does not lead the head off the picture.
  cv::Point2d PixelOnWall(cv::RNG& random) {
    const Camera& camera = head_.camera();
    const cv::Size2d wall = camera.wall().size();
    const cv::Rect2d middle(wall.width / 6, wall.height / 6, wall.width * 2 / 3, wall.height * 2 / 3);
    for (int tries = 1;; ++tries) {
      const cv::Point2d pixel = device_.PixelOf(RandomWithin(device_.Corner() * 0.99, random));
      if (tries == 100 || middle.contains(camera.OnWall(camera.lens().DirectionOf(pixel, head_.motors().pose())))) {
        return pixel;
      }
    }
  }

  Simulation& simulation_;
  SimulatedHead& head_;
  Device device_ = head_.options().Describe();
  CommandStream stream_;
  std::shared_ptr<const LogPolarSensor> sensor_;
};

}  // namespace fovea
