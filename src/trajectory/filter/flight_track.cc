#include "src/trajectory/filter/flight_track.h"

#include <algorithm>
#include <numeric>

namespace fovea::trajectory {
namespace {

constexpr size_t kMaxHypotheses = 5;
constexpr double kPruningLogOdds = 22;  // A hypothesis that is this far behind the best is dropped.
constexpr size_t kRecentSamples = 48;
constexpr int kSamplesToConfirm = 6;
constexpr double kSecondsToLearnFrom = 0.3;
constexpr double kOutlierChance = 0.003;
constexpr double kRestartCost = 6;
constexpr double kTrackNoiseRate = 0.05;
constexpr double kNoiseScale = 1.2;
constexpr double kNearSeconds = 0.002;

// Estimates the measurement variance from the residual of a parabola through the last four samples.
Vec3 EstimateNoiseVariance(const std::deque<Measurement>& samples) {
  const auto last = samples.end() - 4;
  Vec3 sum;
  double squares = 0;
  for (int i = 0; i < 4; ++i) {
    double weight = 1;
    for (int j = 0; j < 4; ++j) weight /= i == j ? 1 : last[i].seconds - last[j].seconds;
    sum = sum + (last[i].position - last[0].position) * weight;
    squares += weight * weight;
  }
  return Vec3{sum.x * sum.x, sum.y * sum.y, sum.z * sum.z} * (1 / squares);
}

}  // namespace

bool IsReached(double seconds, const std::deque<Measurement>& recent) {
  return seconds <= recent.back().seconds + kNearSeconds / 10;
}

std::optional<Vec3> PositionReached(double seconds, const std::deque<Measurement>& recent) {
  if (recent.size() < 2) return std::nullopt;
  const Measurement &before = recent.end()[-2], &last = recent.back();
  const double span = last.seconds - before.seconds;
  if (span > 0.07 && last.seconds - seconds > kNearSeconds) return std::nullopt;
  return Lerp(before.position, last.position, (seconds - before.seconds) / span);
}

bool IsUsable(const Vec3& position) { return Length(position) < 1e9; }
bool IsUsableTime(double seconds) { return std::abs(seconds) < 1e11; }

SampleUse FlightTrack::Update(const BallSample& sample, SceneModel& scene) {
  confirmed_.reset();
  if (!IsUsableTime(sample.seconds)) return SampleUse::kOutOfOrder;
  Measurement measurement{sample.seconds, sample.position};
  if (scene.axes() == 2) measurement.position.z = 0;
  constexpr double kSameTime = 1e-6;
  const double wait = known() ? measurement.seconds - best().filter.flight().seconds : INFINITY;
  if (!IsUsable(measurement.position)) return wait < kSameTime ? SampleUse::kOutOfOrder : SampleUse::kMissing;
  if (std::abs(wait) < kSameTime) return SampleUse::kOutOfOrder;

  if (known()) {
    Branch(measurement, scene);
  } else {
    noise_ = scene.priors().noise;
    hypotheses_.reserve(kMaxHypotheses);
    AddNewTrack(measurement, noise_, scene, 0, hypotheses_);
  }
  if (!best().accepted_sample) return wait < 0 ? SampleUse::kOutOfOrder : SampleUse::kOutlier;
  if (sample.radius > 0 && sample.radius < 1e9) {
    ball_.radius = ball_.radius == 0 ? sample.radius : std::lerp(ball_.radius, sample.radius, 0.3);
  }
  if (sample.look) ball_.look = sample.look;
  AddToHistory(measurement, scene);
  UpdateScene(scene);
  return SampleUse::kUsed;
}

void FlightTrack::Branch(const Measurement& measurement, const SceneModel& scene) {
  const Flight& flight = best().filter.flight();
  const double wait = measurement.seconds - flight.seconds;
  // A floor on the noise, since even exact samples deviate from any motion model.
  const double least_noise = 1e-4 * Length(flight.velocity) + 1e-9;
  Vec3 noise = noise_ * kNoiseScale;
  for (int axis = 0; axis < scene.axes(); ++axis) noise[axis] = std::max(noise[axis], least_noise);
  // An outlier is uniform over the scene, whose size is estimated from how far balls fly.
  const double scene_size =
      scene.priors().speed * (0.3 + 2 * std::clamp(wait, 0.0, kMaxGapSeconds)) + 30 * Length(noise);
  const double outlier_log_odds = std::log(kOutlierChance) - scene.axes() * std::log(scene_size);

  thread_local std::vector<Hypothesis> branches;
  branches.clear();
  for (const Hypothesis& hypothesis : hypotheses_) {
    AddChildren(hypothesis, measurement, noise, scene, ball_, hypothesis.score > -3, branches);
    Hypothesis& as_outlier = branches.emplace_back(hypothesis);
    as_outlier.score += outlier_log_odds;
    as_outlier.accepted_sample = false;
  }
  AddNewTrack(measurement, noise, scene, outlier_log_odds + (wait > kMaxGapSeconds ? 1 : -kRestartCost), branches);

  std::vector<size_t> order(branches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return branches[i].score; });
  hypotheses_.clear();
  for (const size_t i : order) {
    const double score = branches[i].score - branches[order.front()].score;
    if (hypotheses_.size() == kMaxHypotheses || score < -kPruningLogOdds) break;
    // Hypotheses that differ only in their past would crowd out those that differ now.
    const auto is_alike = [&](const Hypothesis& kept) {
      const auto age = [](const Hypothesis& hypothesis) { return std::min(hypothesis.samples, 2 * kSamplesToConfirm); };
      return age(kept) == age(branches[i]) && kept.rolling == branches[i].rolling &&
             kept.bounced == branches[i].bounced && kept.filter.flight().seconds == branches[i].filter.flight().seconds;
    };
    if (std::ranges::count_if(hypotheses_, is_alike) >= 2) continue;
    hypotheses_.emplace_back(branches[i]).score = score;
  }
}

void FlightTrack::AddToHistory(const Measurement& measurement, SceneModel& scene) {
  if (recent_.empty() || best().birth_seconds > first_.seconds || measurement.seconds < first_.seconds) {
    first_ = measurement;
    recent_.clear();
    bounces_ = 0;
    ball_.last_bounce.reset();
    hit_at_ = measurement.seconds;
    landed_ = false;
  }
  while (!recent_.empty() && recent_.back().seconds >= measurement.seconds) recent_.pop_back();
  if (recent_.size() == kRecentSamples) recent_.pop_front();
  recent_.push_back(measurement);
  if (recent_.size() < 4 || measurement.seconds - recent_.end()[-4].seconds > 0.35) return;
  const Vec3 roughness = EstimateNoiseVariance(recent_);
  if (!IsFinite(roughness)) return;
  const Vec3 earlier = scene.priors().noise;
  scene.LearnNoise(roughness);
  for (int axis = 0; axis < scene.axes(); ++axis) {
    const double common = scene.priors().noise[axis];
    noise_[axis] = AdaptSigma(noise_[axis] * common / earlier[axis], roughness[axis], kTrackNoiseRate);
    noise_[axis] = std::max(noise_[axis], common / 2);
  }
}

void FlightTrack::UpdateScene(SceneModel& scene) {
  const Hypothesis& hypothesis = best();
  const double start = hypothesis.start.seconds;
  const double now = hypothesis.filter.flight().seconds;
  measured_until_ = std::min(measured_until_, now);  // The clock may have been set back.
  learned_until_ = std::min(learned_until_, now);
  if (hypothesis.samples >= kSamplesToConfirm && start > measured_until_) {
    confirmed_ = MeasureImpact(hypothesis, scene.priors().up, ball_);
    measured_until_ = std::lerp(start, now, 0.6);  // Another hypothesis may date the same bounce a little later.
    if (confirmed_) {
      const bool is_first = !std::exchange(landed_, true);
      scene.LearnImpact(*confirmed_, is_first ? std::optional(confirmed_->seconds - hit_at_) : std::nullopt);
      ++bounces_;
      ball_.last_bounce = confirmed_;
    } else if (hypothesis.before && Dot(hypothesis.before->velocity, hypothesis.filter.flight().velocity) < 0) {
      hit_at_ = start;
      landed_ = false;
    }
  }
  if (hypothesis.samples >= 8 && now - std::max(start, learned_until_) >= kSecondsToLearnFrom && !hypothesis.rolling) {
    scene.LearnFlight(hypothesis.filter);
    learned_until_ = now;
  }
}

std::optional<Impact> FlightTrack::Unconfirmed(const SceneModel& scene) const {
  if (!known() || best().samples < 3 || best().start.seconds <= measured_until_) return std::nullopt;
  return MeasureImpact(best(), scene.priors().up, ball_);
}

Flight FlightTrack::flight() const {
  Flight flight = best().filter.flight();
  double total = 1;
  for (const Hypothesis& hypothesis : std::span(hypotheses_).subspan(1)) {
    const Flight& other = hypothesis.filter.flight();
    if (other.seconds != flight.seconds || hypothesis.samples < 2 - (hypothesis.before ? 1 : 0)) continue;
    const double weight = std::exp(hypothesis.score);
    const double share = weight / (total += weight);
    flight.position = Lerp(flight.position, other.position, share);
    flight.velocity = Lerp(flight.velocity, other.velocity, share);
    flight.gravity = Lerp(flight.gravity, other.gravity, share);
    flight.turn = Lerp(flight.turn, other.turn, share);
    flight.fade = std::lerp(flight.fade, other.fade, share);
  }
  return flight;
}

std::optional<double> FlightTrack::SecondsSinceHit() const {
  if (landed_ || bounces() > bounces_ || best().rolling) return std::nullopt;
  return best().filter.flight().seconds - hit_at_;
}

int FlightTrack::bounces() const {
  return bounces_ + (best().bounced && best().start.seconds > measured_until_ ? 1 : 0);
}

}  // namespace fovea::trajectory
