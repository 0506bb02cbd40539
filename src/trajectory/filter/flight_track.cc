#include "src/trajectory/filter/flight_track.h"

#include <algorithm>
#include <numeric>

namespace fovea::trajectory {
namespace {

constexpr size_t kMostAccounts = 5;
constexpr double kHopeless = 22;  // So far behind the best, an account is dropped.
constexpr size_t kRecentSamples = 48;
constexpr int kSamplesToConfirm = 6;
constexpr double kSecondsToLearnFrom = 0.3;
constexpr double kOutlierChance = 0.003;
constexpr double kRestartCost = 6;
constexpr double kTrackNoiseRate = 0.05;
constexpr double kNoiseScale = 1.2;

// The square of what four samples leave of a parabola, scaled to be one sample's error.
Vec3 SquaredRoughness(const std::deque<Sighting>& samples) {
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

bool IsUsable(const Vec3& position) { return Length(position) < 1e9; }
bool IsUsableTime(double seconds) { return std::abs(seconds) < 1e11; }

SampleUse FlightTrack::Take(const BallSample& sample, SceneKnowledge& scene) {
  confirmed_.reset();
  if (!IsUsableTime(sample.seconds)) return SampleUse::kOutOfOrder;
  Sighting sighting{sample.seconds, sample.position};
  if (scene.axes() == 2) sighting.position.z = 0;
  constexpr double kSameTime = 1e-6;
  const double wait = known() ? sighting.seconds - best().filter.flight().seconds : INFINITY;
  if (!IsUsable(sighting.position)) return wait < kSameTime ? SampleUse::kOutOfOrder : SampleUse::kMissing;
  if (std::abs(wait) < kSameTime) return SampleUse::kOutOfOrder;

  if (known()) {
    Branch(sighting, scene);
  } else {
    noise_ = scene.priors().noise;
    Begin(sighting, noise_, scene, 0, accounts_);
  }
  if (!best().took_sample) return wait < 0 ? SampleUse::kOutOfOrder : SampleUse::kOutlier;
  if (sample.radius > 0 && sample.radius < 1e9) {
    ball_.radius = ball_.radius == 0 ? sample.radius : std::lerp(ball_.radius, sample.radius, 0.3);
  }
  if (sample.look) ball_.look = sample.look;
  Remember(sighting, scene);
  Teach(scene);
  return SampleUse::kUsed;
}

void FlightTrack::Branch(const Sighting& sighting, const SceneKnowledge& scene) {
  const Flight& flight = best().filter.flight();
  const double wait = sighting.seconds - flight.seconds;
  // Even exact samples stray from any model of flight.
  const double least_noise = 1e-4 * Length(flight.velocity) + 1e-9;
  Vec3 noise = noise_ * kNoiseScale;
  for (int axis = 0; axis < scene.axes(); ++axis) noise[axis] = std::max(noise[axis], least_noise);
  // A wrong sample may lie anywhere in the scene, whose size shows in how far balls fly.
  const double scene_size = scene.priors().speed * (0.3 + 2 * std::clamp(wait, 0.0, kLongestGap)) + 30 * Length(noise);
  const double stray = std::log(kOutlierChance) - scene.axes() * std::log(scene_size);

  thread_local std::vector<Hypothesis> branches;
  branches.clear();
  for (const Hypothesis& account : accounts_) {
    Continue(account, sighting, noise, scene, ball_, account.score > -3, branches);
    Hypothesis& unmoved = branches.emplace_back(account);
    unmoved.score += stray;
    unmoved.took_sample = false;
  }
  Begin(sighting, noise, scene, stray + (wait > kLongestGap ? 1 : -kRestartCost), branches);

  std::vector<size_t> order(branches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return branches[i].score; });
  accounts_.clear();
  for (const size_t i : order) {
    const double score = branches[i].score - branches[order.front()].score;
    if (accounts_.size() == kMostAccounts || score < -kHopeless) break;
    // Accounts that differ only in their past would crowd out those that differ now.
    const auto is_alike = [&](const Hypothesis& kept) {
      const auto age = [](const Hypothesis& account) { return std::min(account.samples, 2 * kSamplesToConfirm); };
      return age(kept) == age(branches[i]) && kept.rolling == branches[i].rolling &&
             kept.bounced == branches[i].bounced && kept.filter.flight().seconds == branches[i].filter.flight().seconds;
    };
    if (std::ranges::count_if(accounts_, is_alike) >= 2) continue;
    accounts_.emplace_back(branches[i]).score = score;
  }
}

void FlightTrack::Remember(const Sighting& sighting, SceneKnowledge& scene) {
  if (recent_.empty() || best().born_seconds > first_.seconds || sighting.seconds < first_.seconds) {
    first_ = sighting;
    recent_.clear();
    bounces_ = 0;
    ball_.last_bounce.reset();
    struck_at_ = sighting.seconds;
    landed_ = false;
  }
  while (!recent_.empty() && recent_.back().seconds >= sighting.seconds) recent_.pop_back();
  if (recent_.size() == kRecentSamples) recent_.pop_front();
  recent_.push_back(sighting);
  if (recent_.size() < 4 || sighting.seconds - recent_.end()[-4].seconds > 0.35) return;
  const Vec3 roughness = SquaredRoughness(recent_);
  if (!IsFinite(roughness)) return;
  const Vec3 earlier = scene.priors().noise;
  scene.LearnNoise(roughness);
  for (int axis = 0; axis < scene.axes(); ++axis) {
    const double common = scene.priors().noise[axis];
    noise_[axis] = AdaptSigma(noise_[axis] * common / earlier[axis], roughness[axis], kTrackNoiseRate);
    noise_[axis] = std::max(noise_[axis], common / 2);
  }
}

void FlightTrack::Teach(SceneKnowledge& scene) {
  const Hypothesis& account = best();
  const double start = account.start.seconds;
  const double now = account.filter.flight().seconds;
  measured_until_ = std::min(measured_until_, now);  // The clock may have been set back.
  taught_until_ = std::min(taught_until_, now);
  if (account.samples >= kSamplesToConfirm && start > measured_until_) {
    confirmed_ = MeasureImpact(account, scene.priors().up, ball_);
    measured_until_ = std::lerp(start, now, 0.6);  // A rival account may date the same bounce a little later.
    if (confirmed_) {
      const bool is_first = !std::exchange(landed_, true);
      scene.LearnImpact(*confirmed_, is_first ? std::optional(confirmed_->seconds - struck_at_) : std::nullopt);
      ++bounces_;
      ball_.last_bounce = confirmed_;
    } else if (account.before && Dot(account.before->velocity, account.filter.flight().velocity) < 0) {
      struck_at_ = start;
      landed_ = false;
    }
  }
  if (account.samples >= 8 && now - std::max(start, taught_until_) >= kSecondsToLearnFrom && !account.rolling) {
    scene.LearnFlight(account.filter);
    taught_until_ = now;
  }
}

std::optional<Impact> FlightTrack::Unconfirmed(const SceneKnowledge& scene) const {
  if (!known() || best().samples < 3 || best().start.seconds <= measured_until_) return std::nullopt;
  return MeasureImpact(best(), scene.priors().up, ball_);
}

Flight FlightTrack::flight() const {
  Flight flight = best().filter.flight();
  double total = 1;
  for (const Hypothesis& account : std::span(accounts_).subspan(1)) {
    const Flight& other = account.filter.flight();
    if (other.seconds != flight.seconds || account.samples < 2 - (account.before ? 1 : 0)) continue;
    const double weight = std::exp(account.score);
    const double share = weight / (total += weight);
    flight.position = Between(flight.position, other.position, share);
    flight.velocity = Between(flight.velocity, other.velocity, share);
    flight.gravity = Between(flight.gravity, other.gravity, share);
    flight.turn = Between(flight.turn, other.turn, share);
    flight.fade = std::lerp(flight.fade, other.fade, share);
  }
  return flight;
}

std::optional<double> FlightTrack::SecondsSinceStroke() const {
  if (landed_ || bounces() > bounces_ || best().rolling) return std::nullopt;
  return best().filter.flight().seconds - struck_at_;
}

int FlightTrack::bounces() const {
  return bounces_ + (best().bounced && best().start.seconds > measured_until_ ? 1 : 0);
}

}  // namespace fovea::trajectory
