#include "src/trajectory/train/training_examples.h"

namespace fovea::trajectory {
namespace {

TrainingExample::Target TargetFor(const Vec3& truth, const HeadBasis& basis) {
  TrainingExample::Target target{.known = IsUsable(basis.base) && IsUsable(basis.alternative)};
  for (int axis = 0; target.known && axis < 3; ++axis) {
    target.residual[axis] = static_cast<float>(truth[axis] - basis.base[axis]);
    target.alternative[axis] = static_cast<float>(basis.alternative[axis]);
  }
  return target;
}

}  // namespace

SmoothedTrack SmoothedTrack::Of(const TrackSamples& samples, SceneModel& scene) {
  SmoothedTrack smoothed;
  FlightTrack track;
  std::vector<double> steps;
  for (const BallSample& sample : samples) {
    if (track.Update(sample, scene) != SampleUse::kUsed) continue;
    if (track.confirmed()) smoothed.impacts.push_back(*track.confirmed());
    std::vector<Measurement>& measurements = smoothed.measurements;
    while (!measurements.empty() && measurements.back().seconds >= sample.seconds) measurements.pop_back();
    if (!measurements.empty()) steps.push_back(sample.seconds - measurements.back().seconds);
    measurements.push_back(track.recent().back());
  }
  if (const std::optional<Impact> last = track.Unconfirmed(scene)) smoothed.impacts.push_back(*last);
  if (!steps.empty()) smoothed.step_seconds = Median(steps);
  return smoothed;
}

std::optional<Vec3> SmoothedTrack::PositionAt(double seconds) const {
  const double slack = step_seconds / 100;  // Time stamps are rounded.
  const auto after = std::ranges::lower_bound(measurements, seconds - slack, {}, &Measurement::seconds);
  if (after == measurements.end()) return std::nullopt;
  if (after->seconds < seconds + slack) return after->position;
  if (after == measurements.begin() || after->seconds - after[-1].seconds > 2.5 * step_seconds) return std::nullopt;
  return Lerp(after[-1].position, after->position,
              (seconds - after[-1].seconds) / (after->seconds - after[-1].seconds));
}

std::optional<Measurement> SmoothedTrack::LandingAfter(double seconds) const {
  const auto next = std::ranges::find_if(impacts, [&](const Impact& impact) { return impact.seconds > seconds; });
  if (next == impacts.end() || next->seconds - seconds > FlightPath::kMaxBounceSeconds) return std::nullopt;
  auto nearest =
      std::ranges::lower_bound(measurements.begin(), measurements.end() - 1, next->seconds, {}, &Measurement::seconds);
  if (nearest != measurements.begin() && next->seconds - nearest[-1].seconds < nearest->seconds - next->seconds)
    --nearest;
  const bool seen = std::abs(nearest->seconds - next->seconds) < 8 * step_seconds;
  return Measurement{next->seconds, seen ? nearest->position : next->position};
}

void AddExamples(const TrackSamples& samples, const SmoothedTrack& truth, SceneModel& scene, const Vec3& centre,
                 const TrainingExample& blank, double share, Rng& rng, std::vector<TrainingExample>& examples) {
  FlightTrack track;
  for (const BallSample& sample : samples) {
    if (track.Update(sample, scene) != SampleUse::kUsed || !HasFeatures(track) || rng.Uniform() >= share) continue;
    const FlightPath path(track, scene, kHorizonSeconds.back());
    TrainingExample example = blank;
    example.features = FeaturesOf(track, scene, path, centre);
    example.heading = {static_cast<float>(std::cos(HeadingOf(path))), static_cast<float>(std::sin(HeadingOf(path)))};
    for (int head = 0; head < kHorizons; ++head) {
      const std::optional<Vec3> position = truth.PositionAt(sample.seconds + kHorizonSeconds[head]);
      if (position) example.targets[head] = TargetFor(*position, BasisOf(path, head));
    }
    if (const std::optional<Measurement> landing = truth.LandingAfter(sample.seconds)) {
      example.landing_level = landing->position[scene.priors().up.axis];
      example.targets[kLandingPositionHead] = TargetFor(landing->position, BasisOf(path, kLandingPositionHead));
      example.targets[kLandingTimeHead] =
          TargetFor({landing->seconds - sample.seconds}, BasisOf(path, kLandingTimeHead));
    }
    if (std::ranges::all_of(example.features, [](float value) { return std::isfinite(value); }))
      examples.push_back(example);
  }
}

TrackSamples Degrade(const TrackSamples& samples, Rng& rng) {
  constexpr double kLateStartChance = 0.3;
  const size_t first = rng.Uniform() < kLateStartChance ? rng.Below(samples.size() / 3 + 1) : 0;
  const double lost = 0.2 * rng.Uniform();
  TrackSamples damaged;
  for (const BallSample& sample : std::span(samples).subspan(first)) {
    if (rng.Uniform() >= lost) damaged.push_back(sample);
  }
  return damaged;
}

}  // namespace fovea::trajectory
