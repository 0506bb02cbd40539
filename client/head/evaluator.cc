#include "client/head/evaluator.h"

#include "src/saccade/random.h"

namespace fovea {

Evaluator::Evaluator(const HeadOptions& options, const Motors& motors, int targets, cv::RNG& random)
    : device_(options.Describe()), lens_(options), heads_(targets, motors) {
  for (Motors& head : heads_) {
    head.Scatter(random);
    trials_.push_back({device_.PixelOf(RandomWithin(device_.Corner(), random)), head.position()});
  }
}

Accuracy Evaluator::Score(const std::vector<Motion>& commands, cv::RNG& random) const {
  double direct = 0;
  double errors = 0;
  for (size_t i = 0; i < trials_.size(); ++i) {
    Motors head = heads_[i];
    const cv::Vec3d direction = lens_.DirectionOf(trials_[i].target, head.pose());
    head.Move(commands.at(i), random);
    const Offset landing = device_.OffsetOf(lens_.PixelOf(direction, head.pose()));
    direct += InFovea(landing) ? 1 : 0;
    errors += cv::norm(landing) * device_.view.width / 2;
  }
  const auto count = static_cast<double>(trials_.size());
  return {100 * direct / count, errors / count};
}

}  // namespace fovea
