#include <fmt/format.h>

#include "src/trajectory/model.h"

namespace fovea {
namespace {

std::string_view DescribeBounciness(double restitution) {
  if (restitution >= 0.85) return "very bouncy";
  if (restitution >= 0.7) return "bouncy";
  return restitution >= 0.5 ? "a little bouncy" : "not bouncy";
}

std::string DescribeFact(std::string_view balls, const Rebound& rebound) {
  return fmt::format("  {} balls are {} on it: restitution {:.2f}, friction {:.2f}, from {} bounce{}\n", balls,
                     DescribeBounciness(rebound.restitution), rebound.restitution, rebound.friction, rebound.bounces,
                     rebound.bounces == 1 ? "" : "s");
}

std::string DescribeMatrices(const PaperMatrices& matrices) {
  std::string text =
      fmt::format("every {:.4g} s, position, velocity and acceleration become:\n", matrices.step_seconds);
  for (size_t axis = 0; axis < matrices.axes.size(); ++axis) {
    for (int row = 0; row < 3; ++row) {
      const std::array<double, 3>& factors = matrices.axes[axis].transition[row];
      text += fmt::format("  {}: {} = {:.4g} p {:+.4g} v {:+.4g} a {:+.4g}\n", "xyz"[axis], "pva"[row], factors[0],
                          factors[1], factors[2], matrices.axes[axis].offset[row]);
    }
  }
  return text;
}

}  // namespace

std::string Describe(std::span<const Surface> surfaces, Space space, Facing up) {
  const int decimals = space == Space::kPixels ? 0 : 3;
  std::string text;
  int number = 0;
  for (const Surface& surface : surfaces) {
    text += fmt::format("surface {} is a {} at {} = {:.{}f}, give or take {:.2g}", ++number,
                        surface.normal == up ? "floor" : "wall", "xyz"[surface.normal.axis],
                        surface.level * surface.normal.sign, decimals, surface.sigma);
    for (int axis = 0; axis < AxesOf(space); ++axis) {
      if (axis == surface.normal.axis) continue;
      text += fmt::format(", {} from {:.{}f} to {:.{}f}", "xyz"[axis], surface.from[axis], decimals, surface.to[axis],
                          decimals);
    }
    text += surface.vague ? "; it is seen in perspective, so these values are only apparent\n" : "\n";
    for (const LookFact& fact : surface.facts) text += DescribeFact(Describe(fact.look), fact.rebound);
    if (surface.facts.size() != 1) text += DescribeFact("on the whole,", surface.rebound);
  }
  return surfaces.empty() ? "no surface is known\n" : text;
}

std::string Describe(const TrajectoryModel& model) {
  std::string text = model.method == TrajectoryMethod::kPaper ? "the paper's linear Kalman filter"
                                                              : "flight and bounces, with drag, spin and perspective";
  if (!model.trained) return text + "\nuntrained, for pixels and for metres\n";
  const TrainedFlight& flight = *model.trained;
  const FlightPriors& priors = flight.priors;
  const std::string_view unit = flight.space == Space::kPixels ? "px" : "m";
  text += fmt::format("{}, in {}\n", flight.correction ? ", and a learned correction" : "",
                      flight.space == Space::kPixels ? "2-D pixels" : "3-D metres");
  if (flight.matrices) return text + DescribeMatrices(*flight.matrices);
  text += fmt::format("gravity is {0:.4g} {1}/s2 and drag {2:.2g} per {1}; positions are off by about {3:.2g} {1}\n",
                      -priors.up.Of(priors.gravity), unit, priors.drag, Length(priors.noise));
  return text + Describe(flight.surfaces, flight.space, priors.up);
}

}  // namespace fovea
