#include "src/trajectory/correction/corrector.h"

#include <algorithm>

#include "src/trajectory/statistics.h"

namespace fovea::trajectory {

HeadPrediction HeadPrediction::From(std::span<const float> outputs, int head, double scale) {
  const std::span<const float> own = outputs.subspan(static_cast<size_t>(head) * kHeadOutputs);
  HeadPrediction prediction{.gate = kGateGain * own[kGate], .odds = own[kOdds]};
  for (int axis = 0; axis < 3; ++axis) {
    prediction.shift[axis] = scale * own[kShift + axis];
    prediction.sigma[axis] = scale * std::exp(std::clamp(own[kLogSigma + axis], -5.0F, 5.0F));
  }
  return prediction;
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

void Corrector::LearnBounceHeight(const FlightTrack& track) {
  constexpr size_t kMaxHeights = 15;
  if (!track.confirmed()) return;
  const auto apart = [&](const Measurement& sample) { return std::abs(sample.seconds - track.confirmed()->seconds); };
  if (bounce_heights_.size() == kMaxHeights) bounce_heights_.erase(bounce_heights_.begin());
  bounce_heights_.push_back(std::ranges::min(track.recent(), {}, apart).position[up_axis_]);
}

Corrections Corrector::Run(const FlightTrack& track, const SceneModel& scene, const FlightPath& path) {
  Corrections corrections;
  if (!HasFeatures(track)) return corrections;
  const Features features = FeaturesOf(track, scene, path, correction_.centre);
  double outside = 0;
  for (int i = 0; i < (kPositions + 1) * scene.axes(); ++i) {  // The positions and the velocity.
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
    const double unit = head == kLandingTimeHead ? path.alignment().time : path.alignment().size;
    HeadPrediction& prediction = corrections.heads[head] =
        HeadPrediction::From(mean, head, correction_.heads[head].scale * unit);
    prediction.sigma = prediction.sigma * correction_.heads[head].reach;
    if (scene.axes() == 2) prediction.shift.z = prediction.sigma.z = 0;
  }
  return corrections;
}

Forecast Corrector::Ahead(const Corrections& corrections, const FlightPath& path, double seconds,
                          Forecast physical) const {
  if (corrections.trust == 0) return physical;
  // Interpolates between the two nearest heads in use. The correction is 0 at time 0, and constant past the last head.
  HeadPrediction prediction;
  double from = 0;
  for (int head = 0; head < kHorizons && from < seconds; ++head) {
    if (!correction_.heads[head].used) continue;
    const HeadPrediction& next = corrections.heads[head];
    const double to = kHorizonSeconds[head] * path.alignment().time;
    const double share = std::min((seconds - from) / (to - from), 1.0);
    prediction = {Lerp(prediction.shift, next.shift, share), std::lerp(prediction.gate, next.gate, share),
                  Lerp(from == 0 ? next.sigma * 0.4 : prediction.sigma, next.sigma, share)};
    from = to;
  }
  if (from == 0) return physical;
  if (seconds > from) prediction.sigma = prediction.sigma * std::pow(seconds / from, 1.5);
  physical.position = Lerp(physical.position, prediction.Apply(BasisAhead(path, seconds)), corrections.trust);
  physical.ellipse = {Lerp(physical.ellipse.radii, prediction.sigma, corrections.trust), HeadingOf(path)};
  return physical;
}

std::optional<BounceForecast> Corrector::Landing(const Corrections& corrections, const FlightPath& path,
                                                 std::optional<BounceForecast> physical) const {
  if (corrections.trust < 0.5 || !correction_.heads[kLandingPositionHead].used) return physical;
  const HeadPrediction& place = corrections.heads[kLandingPositionHead];
  const HeadPrediction& time = corrections.heads[kLandingTimeHead];
  // Training tracks often end before their next bounce, which biases the odds downwards. So only very low odds count,
  // and they never remove a bounce that the physical model forecasts.
  constexpr double kMinOdds = -4;
  if (place.odds < kMinOdds) return physical;
  BounceForecast landing;
  landing.seconds = std::max(time.Apply(BasisOf(path, kLandingTimeHead)).x, 0.0);
  landing.position = place.Apply(BasisOf(path, kLandingPositionHead));
  LearnedCorrection::MeanBounceHeight usual = correction_.mean_bounce_height;
  std::vector<double> heights = bounce_heights_;
  heights.push_back(path.alignment().LevelToStream({up_axis_, 1}, usual.level));  // Training counts as one bounce.
  usual.level = Median(std::move(heights));
  landing.position[up_axis_] += usual.Shift(landing.position[up_axis_]);
  landing.ellipse = {place.sigma, HeadingOf(path)};
  landing.seconds_sigma = time.sigma.x / 1.645;
  return landing;
}

}  // namespace fovea::trajectory
