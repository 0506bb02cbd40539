#include "src/trajectory/train/training_examples.h"

namespace fovea::trajectory {
namespace {

TrainingExample::Target TargetFor(const Vec3& truth, const HeadBasis& basis) {
  TrainingExample::Target target{.known = IsUsable(basis.base) && IsUsable(basis.lever)};
  for (int axis = 0; target.known && axis < 3; ++axis) {
    target.miss[axis] = static_cast<float>(truth[axis] - basis.base[axis]);
    target.lever[axis] = static_cast<float>(basis.lever[axis]);
  }
  return target;
}

}  // namespace

SmoothedTrack SmoothedTrack::Of(const TrackSamples& samples, SceneKnowledge& scene) {
  SmoothedTrack hindsight;
  FlightTrack track;
  std::vector<double> steps;
  for (const BallSample& sample : samples) {
    if (track.Take(sample, scene) != SampleUse::kUsed) continue;
    if (track.confirmed()) hindsight.impacts.push_back(*track.confirmed());
    std::vector<Sighting>& sightings = hindsight.sightings;
    while (!sightings.empty() && sightings.back().seconds >= sample.seconds) sightings.pop_back();
    if (!sightings.empty()) steps.push_back(sample.seconds - sightings.back().seconds);
    sightings.push_back(track.recent().back());
  }
  if (const std::optional<Impact> last = track.Unconfirmed(scene)) hindsight.impacts.push_back(*last);
  if (!steps.empty()) hindsight.step_seconds = Median(steps);
  return hindsight;
}

std::optional<Vec3> SmoothedTrack::PositionAt(double seconds) const {
  const double slack = step_seconds / 100;  // Time stamps are rounded.
  const auto after = std::ranges::lower_bound(sightings, seconds - slack, {}, &Sighting::seconds);
  if (after == sightings.end()) return std::nullopt;
  if (after->seconds < seconds + slack) return after->position;
  if (after == sightings.begin() || after->seconds - after[-1].seconds > 2.5 * step_seconds) return std::nullopt;
  return Between(after[-1].position, after->position,
                 (seconds - after[-1].seconds) / (after->seconds - after[-1].seconds));
}

std::optional<Sighting> SmoothedTrack::LandingAfter(double seconds) const {
  const auto next = std::ranges::find_if(impacts, [&](const Impact& impact) { return impact.seconds > seconds; });
  if (next == impacts.end() || next->seconds - seconds > FlightPath::kLongestWait) return std::nullopt;
  auto nearest =
      std::ranges::lower_bound(sightings.begin(), sightings.end() - 1, next->seconds, {}, &Sighting::seconds);
  if (nearest != sightings.begin() && next->seconds - nearest[-1].seconds < nearest->seconds - next->seconds) --nearest;
  const bool seen = std::abs(nearest->seconds - next->seconds) < 8 * step_seconds;
  return Sighting{next->seconds, seen ? nearest->position : next->position};
}

void AddLessons(const TrackSamples& samples, const SmoothedTrack& truth, SceneKnowledge& scene, const Vec3& centre,
                const TrainingExample& blank, double share, Dice& dice, std::vector<TrainingExample>& lessons) {
  FlightTrack track;
  for (const BallSample& sample : samples) {
    if (track.Take(sample, scene) != SampleUse::kUsed || !HasFeatures(track) || dice.Uniform() >= share) continue;
    const FlightPath path(track, scene, kKnotSeconds.back());
    TrainingExample lesson = blank;
    lesson.features = FeaturesOf(track, scene, path, centre);
    lesson.heading = {static_cast<float>(std::cos(HeadingOf(path))), static_cast<float>(std::sin(HeadingOf(path)))};
    for (int head = 0; head < kKnots; ++head) {
      const std::optional<Vec3> position = truth.PositionAt(sample.seconds + kKnotSeconds[head]);
      if (position) lesson.targets[head] = TargetFor(*position, BasisOf(path, head));
    }
    if (const std::optional<Sighting> landing = truth.LandingAfter(sample.seconds)) {
      lesson.landing_level = landing->position[scene.priors().up.axis];
      lesson.targets[kLandingPlaceHead] = TargetFor(landing->position, BasisOf(path, kLandingPlaceHead));
      lesson.targets[kLandingTimeHead] =
          TargetFor({landing->seconds - sample.seconds}, BasisOf(path, kLandingTimeHead));
    }
    if (std::ranges::all_of(lesson.features, [](float value) { return std::isfinite(value); }))
      lessons.push_back(lesson);
  }
}

TrackSamples Damaged(const TrackSamples& samples, Dice& dice) {
  constexpr double kLateStartChance = 0.3;
  const size_t first = dice.Uniform() < kLateStartChance ? dice.Below(samples.size() / 3 + 1) : 0;
  const double lost = 0.2 * dice.Uniform();
  TrackSamples damaged;
  for (const BallSample& sample : std::span(samples).subspan(first)) {
    if (dice.Uniform() >= lost) damaged.push_back(sample);
  }
  return damaged;
}

}  // namespace fovea::trajectory
