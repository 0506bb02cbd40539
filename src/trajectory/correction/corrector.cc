#include "src/trajectory/correction/corrector.h"

#include <algorithm>

#include "src/trajectory/scene/mean_bounce_height.h"

namespace fovea::trajectory {

HeadAnswer HeadAnswer::From(std::span<const float> outputs, int head, double scale) {
  const std::span<const float> own = outputs.subspan(static_cast<size_t>(head) * kHeadOutputs);
  HeadAnswer answer{.gate = kGateGain * own[kGate], .odds = own[kOdds]};
  for (int axis = 0; axis < 3; ++axis) {
    answer.shift[axis] = scale * own[kShift + axis];
    answer.sigma[axis] = scale * std::exp(std::clamp(own[kLogSigma + axis], -5.0F, 5.0F));
  }
  return answer;
}

void Standardize(const Features& features, const LearnedCorrection& correction, std::span<float> inputs) {
  for (size_t i = 0; i < correction.inputs.size(); ++i) {
    constexpr float kFarthest = 5;
    const float input = (features[i] - correction.inputs[i].mean) / correction.inputs[i].sigma;
    inputs[i] = std::clamp(input, -kFarthest, kFarthest);
  }
}

Corrector::Corrector(const LearnedCorrection& correction, int up_axis)
    : correction_(correction),
      up_axis_(up_axis),
      network_(static_cast<int>(correction.inputs.size()), kOutputs, /*batch=*/1) {}

Corrections Corrector::Run(const FlightTrack& track, const SceneKnowledge& scene, const FlightPath& path) {
  Corrections corrections;
  if (!HasFeatures(track)) return corrections;
  const Features features = FeaturesOf(track, scene, path, correction_.centre);
  double outside = 0;
  for (int i = 0; i < (kPlaces + 1) * scene.axes(); ++i) {  // The places and the velocity.
    const LearnedCorrection::Input& input = correction_.inputs[i];
    outside = std::max<double>(outside, std::max(input.least - features[i], features[i] - input.most) / input.sigma);
  }
  corrections.trust = std::clamp(2 - outside, 0.0, 1.0);
  if (corrections.trust == 0) return corrections;

  Standardize(features, correction_, network_.inputs());
  std::array<float, kOutputs> mean = {};
  const float share = 1 / static_cast<float>(correction_.networks.size());
  for (const std::vector<float>& weights : correction_.networks) {
    const std::span<const float> outputs = network_.Forward(weights);
    for (int i = 0; i < kOutputs; ++i) mean[i] += share * outputs[i];
  }
  for (int head = 0; head < kHeads; ++head) {
    HeadAnswer& answer = corrections.heads[head] = HeadAnswer::From(mean, head, correction_.heads[head].scale);
    answer.sigma = answer.sigma * correction_.heads[head].reach;
    if (scene.axes() == 2) answer.shift.z = answer.sigma.z = 0;
  }
  return corrections;
}

Forecast Corrector::Ahead(const Corrections& corrections, const FlightPath& path, double seconds,
                          Forecast physical) const {
  if (corrections.trust == 0) return physical;
  // Between the two nearest heads that are in use. Now, there is nothing to correct; past the last, its answer holds.
  HeadAnswer answer;
  double from = 0;
  for (int head = 0; head < kKnots && from < seconds; ++head) {
    if (!correction_.heads[head].used) continue;
    const HeadAnswer& next = corrections.heads[head];
    const double share = std::min((seconds - from) / (kKnotSeconds[head] - from), 1.0);
    answer = {Between(answer.shift, next.shift, share), std::lerp(answer.gate, next.gate, share),
              Between(from == 0 ? next.sigma * 0.4 : answer.sigma, next.sigma, share)};
    from = kKnotSeconds[head];
  }
  if (from == 0) return physical;
  if (seconds > from) answer.sigma = answer.sigma * std::pow(seconds / from, 1.5);
  physical.position = Between(physical.position, answer.Apply(BasisAhead(path, seconds)), corrections.trust);
  physical.ellipse = {Between(physical.ellipse.radii, answer.sigma, corrections.trust), HeadingOf(path)};
  return physical;
}

std::optional<BounceForecast> Corrector::Landing(const Corrections& corrections, const FlightPath& path,
                                                 std::optional<BounceForecast> physical) const {
  if (corrections.trust < 0.5 || !correction_.heads[kLandingPlaceHead].used) return physical;
  const HeadAnswer& place = corrections.heads[kLandingPlaceHead];
  const HeadAnswer& time = corrections.heads[kLandingTimeHead];
  // Tracks are often cut before their next bounce, so the odds must be very low to count, and they overrule no surface
  // that the physics knows.
  constexpr double kLeastOdds = -4;
  if (place.odds < kLeastOdds) return physical;
  BounceForecast landing;
  landing.seconds = std::max(time.Apply(BasisOf(path, kLandingTimeHead)).x, 0.0);
  landing.position = place.Apply(BasisOf(path, kLandingPlaceHead));
  landing.position[up_axis_] += PullTowards(correction_.mean_bounce_height, landing.position[up_axis_]);
  landing.ellipse = {place.sigma, HeadingOf(path)};
  landing.seconds_sigma = time.sigma.x / 1.645;
  return landing;
}

}  // namespace fovea::trajectory
