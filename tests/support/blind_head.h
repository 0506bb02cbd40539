// The simulated head without pictures: geometry says where the target is. For fast tests of the learners alone.
// A program that includes this links fovea_head.
#pragma once

#include <map>

#include "client/head/evaluator.h"
#include "src/saccade/calibration.h"
#include "src/saccade/controller.h"
#include "src/saccade/random.h"

namespace fovea {

struct BlindHead {
  explicit BlindHead(const HeadOptions& head_options = {}, uint64_t seed = 1)
      : options(head_options), random(SeededRandom(seed, 99)) {}

  cv::Point2d AnyPixel(double share = 1) { return device.PixelOf(RandomWithin(device.Corner() * share, random)); }
  void Pick(cv::Point2d pixel) { target = lens.DirectionOf(pixel, motors.pose()); }

  // As a localiser would: with noise, not at the very edge, and now and then in a wrong place.
  std::optional<cv::Point2d> Find() {
    if (random.uniform(0.0, 1.0) < false_matches) return AnyPixel();
    const cv::Point2d pixel = lens.PixelOf(target, motors.pose());
    if (!cv::Rect2d(3, 3, device.view.width - 7, device.view.height - 7).contains(pixel)) return std::nullopt;
    return pixel + cv::Point2d(RandomWithin({0.8, 0.8}, random));
  }

  absl::Status Step(Calibration& calibration) {
    const CalibrationRequest request = calibration.request();
    if (request.move) motors.Move(*request.move, random);
    if (request.task == CalibrationRequest::Task::kFindTarget) return calibration.Observe(Find(), motors.position());
    const cv::Point2d pixel = AnyPixel(0.25);
    Pick(pixel);
    return calibration.Observe(pixel, motors.position());
  }

  absl::Status RunUntil(Calibration& calibration, int runs) {
    absl::Status status;
    while (status.ok() && calibration.progress().runs < runs) status = Step(calibration);
    return status;
  }

  // Centres random points for this many moves, and counts the outcomes. A head that strays is put back by hand.
  std::map<LearningOutcome, int> Use(SaccadeController& controller, int moves) {
    std::map<LearningOutcome, int> outcomes;
    for (bool is_landing = false; moves > 0;) {
      if (!is_landing) {
        if (cv::norm(device.Posture(motors.position()), cv::NORM_INF) > 0.5) motors.Scatter(random);
        Pick(AnyPixel());
      }
      const SaccadeDecision decision =
          controller.Decide({last_move + 1.0, Find(), {motors.position(), last_move, last_move + 0.5}, is_landing})
              .value();
      if (decision.learning) ++outcomes[*decision.learning];
      if (!decision.hold) {
        motors.Move(decision.move, random);
        last_move = decision.number;
      }
      is_landing = !decision.hold && --moves > 0;
    }
    return outcomes;
  }

  Accuracy Evaluate(const MotorMap& map, int targets = 1000) {
    const Evaluator evaluator(options, motors, targets, random);
    std::vector<Motion> commands;
    for (const auto& [pixel, position] : evaluator.trials()) commands.push_back(map.Command(pixel, position));
    return evaluator.Score(commands, random);
  }

  HeadOptions options;
  cv::RNG random;
  Device device = options.Describe();
  Lens lens{options};
  Motors motors{options};
  cv::Vec3d target;
  uint32_t last_move = 0;
  double false_matches = 0;  // The share of results of Find() that are wrong.
};

}  // namespace fovea
