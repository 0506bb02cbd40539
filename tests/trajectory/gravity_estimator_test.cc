#include "src/trajectory/scene/gravity_estimator.h"

#include "tests/trajectory/tracking.h"

namespace fovea {
namespace {

using OtherAxes = Vec3 (*)(const Vec3&);

// How far the bounce of the last throw is forecast from the truth, halfway to it.
double BounceErrorIn(OtherAxes turned, const std::vector<Throw>& throws, Space space) {
  Anticipator anticipator = AnticipatorOf({}, {.space = space});
  std::vector<Anticipation> answers;
  for (Throw thrown : throws) {
    for (BallSample& sample : thrown.samples) sample.position = turned(sample.position);
    answers = Follow(anticipator, thrown.samples);
  }
  const std::optional<BounceForecast>& bounce = answers.at(SampleOfBounce(throws.back()) / 2).bounce;
  return bounce ? Length(bounce->position - turned(throws.back().bounces[0].position)) : INFINITY;
}

TEST(GravityEstimator, LetsTheBuiltInModelForecastPixelsWithYUpOrOnTheirSide) {
  const std::vector<Throw> throws = Lobs({}, 4);
  EXPECT_LT(BounceErrorIn([](const Vec3& p) { return Vec3{p.x, 720 - p.y}; }, throws, Space::kPixels), 8);
  EXPECT_LT(BounceErrorIn([](const Vec3& p) { return Vec3{p.y, p.x}; }, throws, Space::kPixels), 8);
}

TEST(GravityEstimator, LetsTheBuiltInModelForecastMetresWithYUpOrDown) {
  const ThrowPhysics physics{
      .gravity = {0, 0, -9.81}, .up_axis = 2, .floor = [](const Vec3&) { return 0; }, .noise = 0.002};
  std::vector<Throw> throws;
  for (int i = 0; i < 3; ++i) throws.push_back(SimulateThrow(physics, i, {0, 0, 1}, {1, 3.0 + i, 4}, 1.5));
  EXPECT_LT(BounceErrorIn([](const Vec3& p) { return Vec3{p.x, p.z, -p.y}; }, throws, Space::kMetres), 0.06);
  EXPECT_LT(BounceErrorIn([](const Vec3& p) { return Vec3{p.x, -p.z, p.y}; }, throws, Space::kMetres), 0.06);
}

TEST(GravityEstimator, LeavesThePapersFilterItsTrackWhateverSampleTurnsIt) {
  const auto sample_at = [](int i) -> BallSample {
    const double t = 0.05 * i;
    return {.seconds = t, .position = {30 * t, -4.9 * t * t, 1}};
  };
  for (int last = 8; last < 16; ++last) {  // One of these is the sample that turns it, and one is the next.
    Anticipator anticipator = AnticipatorOf({.method = TrajectoryMethod::kPaper}, {.space = Space::kMetres});
    for (int i = 0; i < last; ++i) anticipator.Observe(sample_at(i));
    BallSample wild = sample_at(last);
    wild.position = wild.position + Vec3{30, -9.8 * wild.seconds} * 10;
    const Anticipation answer = anticipator.Observe(wild);
    EXPECT_EQ(answer.use, SampleUse::kOutlier);
    EXPECT_LT(Length(answer.ahead.position - sample_at(last + 4).position), 0.5) << last;
  }
}

TEST(GravityEstimator, IsNotMisledByRollingRestingOrCircling) {
  const std::array<std::function<Vec3(double)>, 3> paths = {
      [](double t) { return Vec3{900 * t - 90 * t * t, 400}; }, [](double) { return Vec3{100, 400}; },
      [](double t) { return Vec3{std::cos(4 * t), std::sin(4 * t)} * 200; }};
  for (const auto& path : paths) {
    trajectory::GravityEstimator estimator(Space::kPixels);
    trajectory::GravityEstimator::History history;
    std::mt19937 random(1);
    std::normal_distribution noise;
    for (int i = 0; i < 240; ++i) {
      const Vec3 position = path(i / 60.0) + Vec3{noise(random), noise(random)};
      EXPECT_FALSE(estimator.Update({.seconds = i / 60.0, .position = position}, history));
    }
  }
}

TEST(GravityEstimator, IsNotMisledByBouncesWhenNoiseHidesTheFall) {
  for (const double noise : {0.01, 0.02, 0.03}) {
    const ThrowPhysics physics{
        .gravity = {0, 0, -9.81}, .up_axis = 2, .floor = [](const Vec3&) { return 0; }, .rate = 90, .noise = noise};
    trajectory::GravityEstimator estimator(Space::kMetres);
    for (int i = 0; i < 30; ++i) {
      trajectory::GravityEstimator::History history;
      const Throw serve = SimulateThrow(physics, i, {0, 24, 2.7}, {0, -28, -1.5}, 0.8);
      for (const BallSample& sample : serve.samples) EXPECT_FALSE(estimator.Update(sample, history)) << noise;
    }
  }
}

}  // namespace
}  // namespace fovea
