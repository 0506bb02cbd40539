#include "src/trajectory/model.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "src/trajectory/correction/corrector.h"

namespace fovea {
namespace {

bool Within(double value, double least, double most) { return value >= least && value <= most; }
bool IsBounded(const Vec3& vector) { return Length(vector) < 1e15; }
bool IsFacing(Facing facing, int axes) { return Within(facing.axis, 0, axes - 1) && std::abs(facing.sign) == 1; }

bool IsValid(const FlightPriors& priors, int axes) {
  for (int axis = 0; axis < axes; ++axis) {
    if (!Within(priors.noise[axis], 1e-12, 1e12) || !Within(priors.gravity_sigma[axis], 0, 1e15)) return false;
  }
  return IsFacing(priors.up, axes) && IsBounded(priors.gravity) && IsBounded(priors.noise) &&
         IsBounded(priors.gravity_sigma) && (axes == 3 || priors.gravity.z == 0) && Within(priors.drag, 0, 1e9) &&
         Within(priors.fade_sigma, 0, 2) && Within(priors.turn_sigma, 0, 2) && Within(priors.speed, 1e-9, 1e15) &&
         Within(priors.flights, 0, 1000);
}

bool IsValid(const Impact& impact, int axes) {
  return IsFacing(impact.normal, axes) && IsBounded(impact.position) && Within(impact.radius, 0, 1e9) &&
         IsBounded(impact.velocity_in) && IsBounded(impact.velocity_out) && Length(impact.velocity_in) > 0;
}

bool IsValid(const LearnedCorrection& correction, int axes) {
  const int inputs = trajectory::FeatureCount(axes);
  const size_t weights = trajectory::Perceptron(inputs, trajectory::kOutputs, /*batch=*/1).weight_count();
  const auto valid_input = [](const LearnedCorrection::Input& input) {
    return std::isfinite(input.mean) && Within(input.sigma, 1e-12, 1e16) && Within(input.least, -1e16, input.most) &&
           std::isfinite(input.most);
  };
  const auto valid_head = [](const LearnedCorrection::Head& head) {
    return Within(head.scale, 1e-12, 1e12) && Within(head.reach, 1e-3, 1e3);
  };
  const auto valid_network = [&](const std::vector<float>& network) {
    return network.size() == weights && std::ranges::all_of(network, [](float w) { return Within(w, -1e3, 1e3); });
  };
  const LearnedCorrection::MeanBounceHeight& prior = correction.mean_bounce_height;
  return Within(prior.level, -1e15, 1e15) && Within(prior.pull, 0, 1) && Within(prior.range, 0, 1e15) &&
         IsBounded(correction.centre) && std::ssize(correction.inputs) == inputs &&
         correction.heads.size() == trajectory::kHeads &&
         Within(std::ssize(correction.networks), 1, trajectory::kFolds) &&
         std::ranges::all_of(correction.inputs, valid_input) && std::ranges::all_of(correction.heads, valid_head) &&
         std::ranges::all_of(correction.networks, valid_network);
}

bool IsValid(const PaperMatrices& matrices, int axes) {
  const auto finite = [](const std::array<double, 3>& row) { return IsFinite({row[0], row[1], row[2]}); };
  const auto valid_axis = [&](const PaperAxis& axis) {
    return finite(axis.offset) && std::ranges::all_of(axis.transition, finite) &&
           std::ranges::all_of(axis.process_noise, finite);
  };
  return Within(matrices.step_seconds, 1e-4, 10) && std::ssize(matrices.axes) == axes &&
         std::ranges::all_of(matrices.axes, valid_axis);
}

}  // namespace

FlightPriors FlightPriors::BuiltIn(Space space) {
  if (space == Space::kMetres) {
    return {.up = UpIn(space),
            .gravity = {0, 0, -9.81},
            .gravity_sigma = {0.3, 0.3, 0.5},
            .drag = 0.03,
            .fade_sigma = 0.5,
            .turn_sigma = 0.5,
            .speed = 8,
            .noise = {0.005, 0.005, 0.005},
            .flights = 2};
  }
  // A picture's scale is unknown: 9.81 m/s2 is 500 pixels a second squared in a wide shot, and 5,000 in a close one.
  return {.up = UpIn(space),
          .gravity = {0, 1000},
          .gravity_sigma = {100, 1500},
          .fade_sigma = 0.5,
          .turn_sigma = 0.3,
          .speed = 700,
          .noise = {1, 1},
          .flights = 0.1};
}

double LearnedCorrection::MeanBounceHeight::Shift(double forecast) const {
  const double gap = level - forecast;
  if (!(std::abs(gap) < 2 * range)) return 0;
  return gap * pull * std::min(2 - std::abs(gap) / range, 1.0);
}

absl::Status TrajectoryModel::CheckSpace(Space space) const {
  if (!trained || trained->space == space) return absl::OkStatus();
  return InvalidArgument("the model was trained on {}, but these positions are {}; choose or train another model",
                         space == Space::kPixels ? "3-D metres" : "2-D pixels",
                         space == Space::kPixels ? "2-D pixels" : "3-D metres");
}

absl::Status TrajectoryModel::Validate() const {
  if (!trained) return absl::OkStatus();
  const int axes = AxesOf(trained->space);
  const auto out_of_range = [](std::string_view part) {
    return InvalidArgument("a size or a value is out of range in the model's {}", part);
  };
  if (!IsValid(trained->priors, axes)) return out_of_range("priors");
  if (trained->impacts.size() > TrainedFlight::kMaxImpacts ||
      !std::ranges::all_of(trained->impacts, [&](const Impact& impact) { return IsValid(impact, axes); })) {
    return out_of_range("bounces");
  }
  const bool paper = method == TrajectoryMethod::kPaper;
  if (trained->correction && (paper || !IsValid(*trained->correction, axes))) return out_of_range("correction");
  if (paper != trained->matrices.has_value() || (paper && !IsValid(*trained->matrices, axes))) {
    return out_of_range("matrices");
  }
  return absl::OkStatus();
}

}  // namespace fovea
