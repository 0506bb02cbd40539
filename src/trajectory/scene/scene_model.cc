#include "src/trajectory/scene/scene_model.h"

#include <algorithm>

#include "src/trajectory/statistics.h"

namespace fovea::trajectory {
namespace {

constexpr size_t kImpactWindow = 40;
constexpr double kFlightWindow = 30;
constexpr double kNoiseWindow = 300;
constexpr Alignment kUnmoved;  // For the surfaces that were seen in the stream.

double LevelAt(Facing normal, const Vec3& position, double radius) { return normal.Of(position) - radius; }

bool IsAtLevel(const Surface& surface, Facing normal, double level) {
  return surface.normal == normal && std::abs(level - surface.level) < 3 * surface.sigma + surface.margin / 4;
}

const Surface* NearestSurface(std::span<const Surface> surfaces, Facing normal, Vec3 position, double radius,
                              const Alignment& alignment = {}) {
  position = alignment.ToTraining(position);
  radius /= alignment.size;
  const Surface* nearest = nullptr;
  for (const Surface& surface : surfaces) {
    if (!IsAtLevel(surface, normal, LevelAt(normal, position, radius))) continue;
    if (nearest == nullptr || surface.DistanceTo(position) < nearest->DistanceTo(position)) nearest = &surface;
  }
  return nearest;
}

// Estimates how a kind of ball rebounds on `surface`, or on an unknown one, from how it rebounds on `others`.
std::optional<Rebound> ExtrapolateRebound(std::span<const Surface> others, const Surface* surface,
                                          const BallLook& look) {
  for (const Surface& other : others) {
    const LookFact* fact = other.FactFor(look);
    if (fact == nullptr) continue;
    if (surface == nullptr || other.rebound.restitution < 0.1) return fact->rebound;
    Rebound rebound = surface->rebound;
    rebound.restitution = std::min(rebound.restitution * fact->rebound.restitution / other.rebound.restitution, 1.0);
    return rebound;
  }
  return std::nullopt;
}

// A logistic distribution approximates the normal one, since its tails have closed forms. This is its slope per sigma.
constexpr double kLogisticSlope = 1.7;

// The median of the surface's level, given that it lies below `height`, since the ball has not met it yet.
std::optional<double> LevelBelow(double level, double sigma, double height) {
  const double above = (height - level) / sigma;
  if (above < -2.5) return std::nullopt;
  return level - sigma * std::log1p(2 * std::exp(-kLogisticSlope * above)) / kLogisticSlope;
}

}  // namespace

double BounceTiming::Chance(double flown, double ahead) const {
  const auto odds = [&](double time) { return std::exp(std::min(kLogisticSlope * (time - seconds) / sigma, 50.0)); };
  return 1 - (1 + odds(flown)) / (1 + odds(flown + ahead));
}

double BounceTiming::MedianWait(double flown) const {
  return sigma * std::log(2 + std::exp(std::min(kLogisticSlope * (seconds - flown) / sigma, 50.0))) / kLogisticSlope;
}

double AdaptSigma(double sigma, double squared_error, double rate) {
  constexpr double kLeast = 1e-6;
  return std::max(std::sqrt(std::lerp(sigma * sigma, std::min(squared_error, 9 * sigma * sigma), rate)), kLeast);
}

SceneModel::SceneModel(Space space, const FlightPriors& priors, std::span<const Surface> known, bool with_timing)
    : space_(space),
      with_timing_(with_timing),
      priors_(priors),
      noise_samples_(3 + 10 * priors.flights),
      known_(known) {
  ChooseSurfaces();
}

// Online expectation-maximisation: the priors move towards the filter's posterior for this flight.
void SceneModel::LearnFlight(const FlightFilter& filter) {
  const Flight& flight = filter.flight();
  priors_.flights = std::min(priors_.flights + 1, kFlightWindow);
  const double rate = 1 / priors_.flights;
  const double least_sigma = 0.02 * Length(flight.gravity) + 1e-9;
  for (int axis = 0; axis < axes(); ++axis) {
    double& sigma = priors_.gravity_sigma[axis];
    priors_.gravity[axis] += rate * std::clamp(flight.gravity[axis] - priors_.gravity[axis], -4 * sigma, 4 * sigma);
    const double off = flight.gravity[axis] - priors_.gravity[axis];
    sigma = std::max(AdaptSigma(sigma, off * off + filter.gravity_variance()[axis], rate), least_sigma);
  }
  const double speed = Length(flight.velocity);
  priors_.speed = AdaptSigma(priors_.speed, speed * speed, std::min(rate, 0.3));
  const double drag_change = (flight.damping() - priors_.drag * speed) * speed / std::pow(priors_.speed, 2);
  priors_.drag = std::clamp(priors_.drag + std::min(rate, 0.3) * drag_change, 0.0, 3 / priors_.speed);
  const auto adapt_rate = [&](double& sigma, double square) {
    sigma = std::clamp(AdaptSigma(sigma, square, std::min(rate, 0.3)), 0.03, 2.0);
  };
  adapt_rate(priors_.fade_sigma, flight.fade * flight.fade + filter.fade_variance());
  adapt_rate(priors_.turn_sigma, Dot(flight.turn, flight.turn) / (axes() == 3 ? 3 : 1) + filter.turn_variance());
}

void SceneModel::LearnNoise(const Vec3& squared_errors) {
  noise_samples_ = std::min(noise_samples_ + 1, kNoiseWindow);
  for (int axis = 0; axis < axes(); ++axis) {
    priors_.noise[axis] = AdaptSigma(priors_.noise[axis], squared_errors[axis], 1 / noise_samples_);
  }
}

void SceneModel::LearnImpact(const Impact& impact, std::optional<double> first_flight_seconds) {
  if (flight_seconds_.size() == kImpactWindow) flight_seconds_.erase(flight_seconds_.begin());
  if (first_flight_seconds) flight_seconds_.push_back(*first_flight_seconds);
  if (impacts_.size() == kImpactWindow) impacts_.erase(impacts_.begin());
  impacts_.push_back(impact);
  seen_ = FindSurfaces(impacts_, priors_.up);
  ChooseSurfaces();
  if (with_timing_) FindTiming();
  std::vector<double> levels;
  for (const Impact& recent : std::span(impacts_).last(std::min<size_t>(impacts_.size(), 12))) {
    if (recent.normal == priors_.up) levels.push_back(priors_.up.Of(recent.position));
  }
  if (!levels.empty()) recent_level_ = Median(levels);
}

void SceneModel::FindTiming() {
  timing_.reset();
  const auto vague = std::ranges::find_if(seen_, &Surface::vague);
  if (vague == seen_.end() || flight_seconds_.size() < 3) return;
  std::vector<double> lifts;
  for (const Impact& impact : impacts_) {
    if (impact.normal == priors_.up) lifts.push_back(priors_.up.Of(impact.velocity_out - impact.velocity_in));
  }
  const double seconds = Median(flight_seconds_);
  timing_ = {seconds, std::max(RobustSigma(flight_seconds_), 0.1 * seconds + 0.01), Median(lifts),
             vague->rebound.friction};
}

void SceneModel::Align(const Alignment& alignment) {
  alignment_ = alignment;
  ChooseSurfaces();
}

void SceneModel::ChooseSurfaces() {
  // The model's surfaces are used until the stream's bounces show another scene, or locate one more precisely.
  const auto is_known = [&](const Impact& impact) {
    return NearestSurface(known_, impact.normal, impact.position, impact.radius, alignment_) != nullptr;
  };
  const bool same_scene = 3 * std::ranges::count_if(impacts_, is_known) + 1 >= std::ssize(impacts_);
  solid_.clear();
  for (const Surface& surface : known_.first(same_scene ? known_.size() : 0)) solid_.push_back({surface, true});
  const auto placing = [&](const Solid& solid) { return solid.known ? alignment_ : Alignment(); };
  for (const Surface& surface : seen_) {
    const auto is_same = [&](const Solid& other) {
      return IsAtLevel(other.surface, surface.normal, placing(other).LevelToTraining(surface.normal, surface.level));
    };
    if (surface.rebound.bounces >= 6) {
      std::erase_if(solid_,
                    [&](const Solid& other) { return is_same(other) && other.surface.sigma > 1.5 * surface.sigma; });
    }
    if (std::ranges::none_of(solid_, is_same)) solid_.push_back({surface});
  }
  std::erase_if(solid_, [](const Solid& solid) { return solid.surface.vague; });
  const auto level = [&](const Solid& solid) { return placing(solid).LevelToStream(priors_.up, solid.surface.level); };
  double lowest = INFINITY;
  for (const Solid& solid : solid_) {
    if (solid.surface.normal == priors_.up) lowest = std::min(lowest, level(solid) + 3 * solid.surface.sigma);
  }
  for (Solid& solid : solid_) solid.endless = solid.surface.normal != priors_.up || level(solid) <= lowest;
}

std::optional<Contact> SceneModel::FindContact(const Flight& flight, double step, const Vec3& origin,
                                               const BallTraits& ball) const {
  std::optional<Contact> first;
  const Vec3 acceleration = flight.acceleration();
  for (const auto& [surface, known, endless] : solid_) {
    const Facing normal = surface.normal;
    const Alignment& alignment = known ? ball.alignment : kUnmoved;
    const double mean_level = alignment.LevelToStream(normal, surface.level);
    const double sigma = surface.sigma * alignment.size;
    const double speed = normal.Of(flight.velocity);
    const double normal_acceleration = normal.Of(acceleration);
    const double height = LevelAt(normal, flight.position, ball.radius);
    const double last_height = height + (speed + normal_acceleration * step / 2) * step;
    if (last_height > mean_level || speed + normal_acceleration * step >= 0) continue;
    const double seen_height = LevelAt(normal, origin, ball.radius);
    const std::optional<double> level =
        LevelBelow(mean_level, sigma, speed < 0 ? std::max(seen_height, height) : height);
    if (!level || last_height > *level) continue;
    const double drop = std::max(height - *level, 0.0);
    const double closing = std::sqrt(std::max(speed * speed - 2 * normal_acceleration * drop, 0.0)) - speed;
    const double seconds = closing > 0 ? std::min(2 * drop / closing, step) : 0;
    if (first && first->seconds <= seconds) continue;
    const Vec3 position = flight.position + (flight.velocity + acceleration * (seconds / 2)) * seconds;
    if (!endless && surface.DistanceTo(alignment.ToTraining(position)) > surface.margin) continue;
    first = Contact{seconds, normal, sigma, ReboundAt(normal, position, ball)};
    first->rebound.restitution *= ball.alignment.restitution;
  }
  return first;
}

Rebound SceneModel::FloorRebound(const Vec3& position, const BallTraits& ball) const {
  return ReboundAt(priors_.up, position, ball);
}

Rebound SceneModel::ReboundAt(Facing normal, const Vec3& position, const BallTraits& ball) const {
  const Surface* known = NearestSurface(known_, normal, position, ball.radius, ball.alignment);
  const Surface* seen = NearestSurface(seen_, normal, position, ball.radius);
  if (ball.look) {
    for (const Surface* surface : {known, seen}) {
      const LookFact* fact = surface == nullptr ? nullptr : surface->FactFor(*ball.look);
      if (fact != nullptr) return fact->rebound;
    }
    if (const std::optional<Rebound> rebound = ExtrapolateRebound(known_, known, *ball.look)) return *rebound;
  }
  const Surface* surface = known != nullptr ? known : seen;
  if (surface == nullptr) return {};
  Rebound rebound = surface->rebound;
  const std::optional<Impact>& last = ball.last_bounce;
  const Alignment& alignment = known != nullptr ? ball.alignment : kUnmoved;
  if (last && surface->DistanceTo(alignment.ToTraining(last->position)) <= surface->margin &&
      IsAtLevel(*surface, last->normal,
                alignment.LevelToTraining(normal, LevelAt(normal, last->position, last->radius)))) {
    // The further this ball's last bounce was from the mean, the more of that is the ball's own and not noise.
    const double unusual = last->Restitution().value_or(rebound.restitution) - rebound.restitution;
    rebound.restitution += unusual * std::min(0.3 + 3 * std::abs(unusual), 0.9);
  }
  return rebound;
}

}  // namespace fovea::trajectory
