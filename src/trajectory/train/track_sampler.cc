#include "src/trajectory/train/track_sampler.h"

#include "src/trajectory/scene/gravity_estimator.h"

namespace fovea::trajectory {
namespace {

// Unlike a single wrong time stamp, a clock that was set back runs on from there.
bool ClockIsSetBackAt(const TrackSamples& samples, size_t place) {
  constexpr size_t kRun = 4;
  if (place + kRun > samples.size() || samples[place + kRun - 1].seconds >= samples[place - 1].seconds) return false;
  return std::ranges::is_sorted(std::span(samples).subspan(place, kRun), {}, &BallSample::seconds);
}

}  // namespace

void TrackSampler::Add(const BallSample& sample) {
  constexpr int kMaxSegmentSamples = 1000;
  constexpr int64_t kMaxOpen = 4096;
  if (!IsUsable(sample.position) || !IsUsableTime(sample.seconds)) return;
  ++offered_;
  if (std::ssize(open_) == 2 * kMaxOpen) {
    std::erase_if(open_, [&](const auto& open) { return open.second.segment + kMaxOpen < begun_; });
  }
  const auto [open, is_new] = open_.try_emplace(sample.track, Open{begun_});
  if (is_new || open->second.samples == kMaxSegmentSamples) open->second = {begun_++};
  ++open->second.samples;
  if (open->second.segment % stride_ != 0) return;
  segments_[open->second.segment].push_back(sample);
  ++held_;
  while (held_ > max_samples_ && segments_.size() > 1) {
    stride_ *= 2;
    std::erase_if(segments_, [&](const auto& segment) { return segment.first % stride_ != 0; });
    held_ = 0;
    for (const auto& [number, samples] : segments_) held_ += std::ssize(samples);
  }
}

std::vector<TrackSamples> TrackSampler::Take() {
  std::vector<TrackSamples> tracks;
  for (auto& [number, samples] : std::exchange(segments_, {})) {
    // Training looks up a ball's later positions by time, so a clock that is set back starts a new track.
    for (size_t begin = 0, end = 1; end <= samples.size(); ++end) {
      if (end < samples.size() && !ClockIsSetBackAt(samples, end)) continue;
      const auto part = std::span(samples).subspan(begin, end - begin);
      if (part.size() >= kMinSegmentSamples) tracks.emplace_back(part.begin(), part.end());
      begin = end;
    }
    samples = TrackSamples();
  }
  return tracks;
}

FlightPriors EstimatePriors(std::span<const TrackSamples> tracks, Space space) {
  constexpr size_t kLag = 3;
  std::vector<double> speeds;
  std::array<std::vector<double>, 3> accelerations, roughness;
  for (const TrackSamples& track : tracks) {
    for (size_t i = kLag; i + kLag < track.size(); ++i) {
      const BallSample &a = track[i - kLag], &b = track[i], &c = track[i + kLag];
      if (b.seconds - a.seconds < 1e-6 || c.seconds - b.seconds < 1e-6) continue;
      const Vec3 before = (b.position - a.position) * (1 / (b.seconds - a.seconds));
      const Vec3 after = (c.position - b.position) * (1 / (c.seconds - b.seconds));
      const Vec3 third = track[i + 2].position - track[i - 1].position - (track[i + 1].position - b.position) * 3;
      speeds.push_back(Length(after));
      for (int axis = 0; axis < 3; ++axis) {
        accelerations[axis].push_back(2 * (after - before)[axis] / (c.seconds - a.seconds));
        roughness[axis].push_back(std::abs(third[axis]) / std::sqrt(20));
      }
    }
  }
  FlightPriors priors = FlightPriors::BuiltIn(space);
  if (speeds.empty()) return priors;
  priors.speed = std::max(Quantile(speeds, 0.7), 1e-6);
  const Vec3 acceleration = {Median(accelerations[0]), Median(accelerations[1]), Median(accelerations[2])};
  priors.up = UpAgainst(acceleration, priors.speed).value_or(priors.up);
  for (int axis = 0; axis < AxesOf(space); ++axis) {
    priors.noise[axis] = std::max(Quantile(roughness[axis], 0.68), 1e-5 * priors.speed);
    priors.gravity_sigma[axis] = 0.05 * Length(acceleration) + 0.01 * priors.speed;
  }
  priors.gravity = {};
  priors.gravity[priors.up.axis] = acceleration[priors.up.axis];
  priors.gravity_sigma[priors.up.axis] *= 6;
  priors.flights = 3;
  return priors;
}

Vec3 CentreOf(std::span<const TrackSamples> tracks) {
  Vec3 centre;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> values;
    for (const TrackSamples& track : tracks) {
      for (const BallSample& sample : track) values.push_back(sample.position[axis]);
    }
    centre[axis] = (Quantile(values, 0.1) + Quantile(values, 0.9)) / 2;
  }
  return centre;
}

}  // namespace fovea::trajectory
