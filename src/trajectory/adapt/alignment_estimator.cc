#include "src/trajectory/adapt/alignment_estimator.h"

#include <numeric>

#include "src/trajectory/statistics.h"

namespace fovea::trajectory {
namespace {

using Coefficients = HierarchicalRegression::Vector;

// The factors are logarithms, and the shift has one coefficient for each axis.
enum Coefficient { kLogSize, kLogTime, kLogRestitution, kShiftX };

// Lengths are given as seconds of a typical ball's travel, so that they hold in any unit.
constexpr double kFarthestShift = 0.12;

HierarchicalRegression::Scales ScalesFor(const TrainedFlight& model) {
  HierarchicalRegression::Scales scales{
      .common = {0.015, 0.015, 0.02}, .deviation = {0.005, 0.005, 0.01}, .widest = {0.1, 0.1, 0.1}};
  const double speed = model.priors.speed;
  for (int axis = 0; axis < AxesOf(model.space); ++axis) {
    scales.common[kShiftX + axis] = 0.025 * speed;
    scales.deviation[kShiftX + axis] = 0.003 * speed;
    scales.widest[kShiftX + axis] = kFarthestShift * speed;
  }
  // A floor that lay at one level throughout training has probably stayed there.
  const auto floor_bounces = [&](const Surface& surface) {
    return surface.normal == model.priors.up ? surface.rebound.bounces : 0;
  };
  const double scatter = model.surfaces.empty() ? 0 : std::ranges::max(model.surfaces, {}, floor_bounces).sigma;
  const int up = kShiftX + model.priors.up.axis;
  scales.common[up] = std::min(0.003 * speed + 0.7 * scatter, scales.widest[up]);
  return scales;
}

Vec3 MiddleOfBounces(const TrainedFlight& model) {
  if (model.impacts.empty()) return model.correction ? model.correction->centre : Vec3();
  Vec3 middle;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> values;
    for (const Impact& impact : model.impacts) values.push_back(impact.position[axis]);
    middle[axis] = Median(std::move(values));
  }
  return middle;
}

}  // namespace

AlignmentEstimator::AlignmentEstimator(const TrainedFlight& model)
    : surfaces_(model.surfaces),
      axes_(AxesOf(model.space)),
      up_(model.priors.up),
      speed_(model.priors.speed),
      pivot_(MiddleOfBounces(model)),
      regression_(ScalesFor(model)) {}

Alignment AlignmentEstimator::AlignmentOf(const Coefficients& coefficients) const {
  const auto factor = [&](Coefficient which) { return std::exp(std::clamp(coefficients[which], -0.7, 0.7)); };
  const Vec3 shift = {coefficients[kShiftX], coefficients[kShiftX + 1], coefficients[kShiftX + 2]};
  return {factor(kLogSize), factor(kLogTime), shift + pivot_ * (1 - factor(kLogSize)), factor(kLogRestitution)};
}

void AlignmentEstimator::ProbeIfDue(const FlightTrack& flight, bool bounces_soon, const Forecaster& forecast,
                                    Track& track) const {
  constexpr size_t kMinSamples = 5;
  const double interval = bounces_soon ? 0.015 : 0.07;
  const double due = flight.recent().back().seconds + kProbeSeconds;
  if (flight.recent().size() < kMinSamples || flight.best().rolling) return;
  if (!track.probes.empty() && due - track.probes.back().forecast.seconds < interval) return;

  Probe probe{.coefficients = regression_.Of(track.group)};
  const std::optional<Forecast> current = forecast(AlignmentOf(probe.coefficients));
  if (!current) return;
  probe.forecast = *current;
  probe.forecast.seconds = due;
  const double travel = kProbeSeconds * (speed_ + Length(flight.best().filter.flight().velocity));
  for (int axis = 0; axis < axes_; ++axis) {  // No forecast is so sure that it should silence all the others.
    probe.forecast.ellipse.radii[axis] = std::max(probe.forecast.ellipse.radii[axis], 0.005 * travel);
  }
  for (int i = 0; i < kShiftX + axes_; ++i) {
    // The floor is moved down, since up could take it past the ball.
    const double step = i < kShiftX ? 0.03 : 0.01 * speed_ * (i == kShiftX + up_.axis ? -up_.sign : 1);
    Coefficients moved = probe.coefficients;
    moved[i] += step;
    const std::optional<Forecast> other = forecast(AlignmentOf(moved));
    if (!other) return;
    probe.slopes[i] = (other->position - current->position) * (1 / step);
    // Anything steeper is a jump, as at the edge of a table, and no guide to larger steps.
    if (!(Length(probe.slopes[i]) <= 3 * (i < kShiftX ? travel : 1))) return;
  }
  track.probes.push_back(probe);
}

bool AlignmentEstimator::LearnFromErrors(const FlightTrack& flight, Track& track) {
  const double now = flight.recent().back().seconds;
  const Hypothesis& hypothesis = flight.best();
  // No model foresees a hit or a restart, so such an error says nothing of the alignment.
  const double unforeseen = hypothesis.bounced ? hypothesis.birth_seconds : hypothesis.start.seconds;
  std::erase_if(track.probes, [&](const Probe& probe) {
    const double made = probe.forecast.seconds - kProbeSeconds;
    return made < unforeseen || made > now;
  });
  // A turn at the very start of a track is more often the stroke than a bounce.
  const std::optional<Impact>& impact = flight.confirmed();
  bool learned = impact && impact->seconds - flight.first().seconds > kProbeSeconds && LearnLevel(*impact, track);
  while (!track.probes.empty() && IsReached(track.probes.front().forecast.seconds, flight.recent())) {
    if (const std::optional<Vec3> truth = PositionReached(track.probes.front().forecast.seconds, flight.recent())) {
      Learn(track.probes.front(), *truth, track);
      learned = true;
    }
    track.probes.erase(track.probes.begin());
  }
  return learned;
}

// A bounce measures its surface's level directly, which is the best evidence where that level hardly varies.
bool AlignmentEstimator::LearnLevel(const Impact& impact, Track& track) {
  const Facing normal = impact.normal;
  const double level = normal.Of(impact.position) - impact.radius;
  const Alignment alignment = Of(track);
  const auto error = [&](const Surface& surface) { return level - alignment.LevelToStream(normal, surface.level); };
  const auto apart = [&](const Surface& surface) {
    return surface.normal == normal && !surface.vague ? std::abs(error(surface)) : INFINITY;
  };
  const auto nearest = std::ranges::min_element(surfaces_, {}, apart);
  if (nearest == surfaces_.end() || apart(*nearest) > kFarthestShift * speed_) return false;  // Another surface.
  const double sigma = 3 * nearest->sigma;  // Wide, since the correction explains some of the scatter.
  const Coefficients& coefficients = regression_.Of(track.group);
  HierarchicalRegression::Equation equation{.value = error(*nearest) / sigma};
  equation.slopes[kLogSize] = (nearest->level - normal.Of(pivot_)) * alignment.size / sigma;
  equation.slopes[kShiftX + normal.axis] = normal.sign / sigma;
  equation.value += std::inner_product(coefficients.begin(), coefficients.end(), equation.slopes.begin(), 0.0);
  regression_.Add({&equation, 1}, /*weight=*/1, track.group);
  return true;
}

void AlignmentEstimator::Learn(const Probe& probe, const Vec3& truth, Track& track) {
  constexpr double kSigmasInRadius = 2.2;
  constexpr double kWeight = 0.25;       // Probes overlap, so their errors are not independent.
  constexpr int kMaxErrorsInGroup = 80;  // A long track, such as a rally, counts as several.
  const ForecastEllipse& ellipse = probe.forecast.ellipse;
  const double cosine = std::cos(ellipse.angle), sine = std::sin(ellipse.angle);
  const std::array<Vec3, 3> directions = {{{cosine, sine}, {-sine, cosine}, {0, 0, 1}}};
  std::array<HierarchicalRegression::Equation, 3> equations;
  for (int axis = 0; axis < axes_; ++axis) {
    const Vec3 in_sigmas = directions[axis] * (kSigmasInRadius / ellipse.radii[axis]);
    HierarchicalRegression::Equation& equation = equations[axis];
    equation.value = Dot(truth - probe.forecast.position, in_sigmas);
    for (int i = 0; i < HierarchicalRegression::kSize; ++i) {
      equation.slopes[i] = Dot(probe.slopes[i], in_sigmas);
      equation.value += equation.slopes[i] * probe.coefficients[i];
    }
  }
  if (++track.errors > kMaxErrorsInGroup) {
    track.group = {};
    track.errors = 1;
  }
  regression_.Add(std::span(equations).first(axes_), kWeight, track.group);
}

}  // namespace fovea::trajectory
