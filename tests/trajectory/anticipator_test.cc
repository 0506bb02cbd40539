#include "tests/trajectory/tracking.h"

namespace fovea {
namespace {

TEST(Anticipator, FindsGravityInPixelsAtAnyScale) {
  for (const double gravity : {300.0, 6000.0}) {
    Anticipator anticipator = AnticipatorOf();
    Anticipation answer;
    const auto truth = [&](double t) { return Vec3{10 + gravity * t / 4, 500 - gravity * t * (0.4 - t / 2)}; };
    for (int i = 0; i <= 30; ++i) answer = anticipator.Observe({.seconds = i / 60.0, .position = truth(i / 60.0)});
    EXPECT_NEAR(answer.acceleration.y, gravity, 0.03 * gravity);
    EXPECT_LT(Length(answer.ahead.position - truth(0.7)), 0.002 * gravity);
    EXPECT_FALSE(answer.bounce);
  }
}

TEST(Anticipator, FollowsDragAndSpinInMetres) {
  const ThrowPhysics physics{.gravity = {0, 0, -9.81},
                             .drag = 0.12,
                             .turn = {-0.5, 0, 0.6},
                             .up_axis = 2,
                             .floor = [](const Vec3&) { return -100; },
                             .noise = 0.001};
  const Throw thrown = SimulateThrow(physics, 1, {0, 0, 1}, {0, 12, 3}, 1);
  Anticipator anticipator = AnticipatorOf({}, {.space = Space::kMetres});
  EXPECT_LT(ForecastError(Follow(anticipator, thrown.samples), thrown, 20, 45), 0.025);  // Gravity alone gives 0.15.
}

TEST(Anticipator, FollowsABallThatFliesAway) {
  const auto seen = [](double t) { return Vec3{-3 + t, 1 - 3 * t + 4.9 * t * t} * (1000 / (6 + 10 * t)); };
  Anticipator anticipator = AnticipatorOf();
  Anticipation answer;
  for (int i = 0; i <= 24; ++i) answer = anticipator.Observe({.seconds = i / 60.0, .position = seen(i / 60.0)});
  const Vec3 straight = seen(0.4) + (seen(0.401) - seen(0.4)) * 200;
  EXPECT_LT(Length(answer.ahead.position - seen(0.6)), Length(straight - seen(0.6)) / 3);
}

TEST(Anticipator, LearnsTheFloorWithinAStreamAndForgetsItOnReset) {
  const ThrowPhysics physics{.restitution = [](const Vec3&) { return 0.55; }};
  Anticipator anticipator = AnticipatorOf();
  for (const Throw& earlier : Lobs(physics, 3)) Follow(anticipator, earlier.samples);
  const Throw thrown = SimulateLob(physics, 7);
  const size_t bounce = SampleOfBounce(thrown);
  const std::vector<Anticipation> answers = Follow(anticipator, thrown.samples);
  const std::optional<BounceForecast>& forecast = answers[bounce / 2].bounce;
  ASSERT_TRUE(forecast);
  EXPECT_NEAR(forecast->seconds, thrown.bounces[0].seconds, 0.015);
  EXPECT_LT(Length(forecast->position - thrown.bounces[0].position), 8);
  EXPECT_LT(ForecastError(answers, thrown, bounce - kAhead, bounce), 6);
  anticipator.Reset();
  EXPECT_GT(ForecastError(Follow(anticipator, thrown.samples), thrown, bounce - kAhead, bounce), 60);
}

TEST(Anticipator, EllipsesHoldTheTruthNineTimesInTen) {
  Anticipator anticipator = AnticipatorOf();
  int inside = 0;
  int all = 0;
  for (const Throw& thrown : Lobs({.noise = 1}, 30)) {
    const std::vector<Anticipation> answers = Follow(anticipator, thrown.samples);
    for (size_t i = 7; i + kAhead < answers.size(); ++i, ++all) {
      const Forecast& ahead = answers[i].ahead;
      inside += ahead.ellipse.NormalizedDistance(thrown.samples[i + kAhead].position - ahead.position) <= 1 ? 1 : 0;
    }
  }
  EXPECT_NEAR(1.0 * inside / all, 0.9, 0.05);
}

TEST(Anticipator, GazeFollowsJumpsWaitsAndPicksUp) {
  Anticipator anticipator = AnticipatorOf();
  for (const Throw& earlier : Lobs({}, 2)) Follow(anticipator, earlier.samples);
  const Throw thrown = SimulateLob({}, 5);
  std::vector<GazePhase> phases;
  for (const Anticipation& answer : Follow(anticipator, thrown.samples)) {
    const GazePhase phase = answer.gaze.phase;
    if (phases.empty() || phases.back() != phase) phases.push_back(phase);
    if (phase != GazePhase::kJump) continue;
    EXPECT_NEAR(answer.seconds / thrown.bounces[0].seconds, 0.65, 0.15);
    EXPECT_LT(Length(answer.gaze.point - thrown.bounces[0].position), 10);
  }
  using enum GazePhase;
  EXPECT_THAT(phases, testing::ElementsAre(kFollow, kJump, kWait, kPickUp, kFollow));
}

TEST(Anticipator, ARollingBallDoesNotFall) {
  Anticipator anticipator = AnticipatorOf();
  for (const Throw& earlier : Lobs({}, 5)) Follow(anticipator, earlier.samples);
  Anticipation answer;
  for (int i = 0; i <= 15; ++i) answer = anticipator.Observe({9, i / 60.0, {2.0 * i, 400}});
  EXPECT_LT(Length(answer.ahead.position - Vec3{54, 400}), 2);
}

TEST(Anticipator, ThePathEndsAtTheHorizon) {
  Anticipator anticipator = AnticipatorOf({}, {.horizon_seconds = 0.1, .path_points = 3});
  const Throw thrown = SimulateLob({}, 1);
  const Anticipation answer = Follow(anticipator, thrown.samples)[25];
  ASSERT_EQ(answer.path.size(), 3);
  for (int i = 0; i < 3; ++i) {
    EXPECT_NEAR(answer.path[i].seconds, thrown.samples[27 + 2 * i].seconds, 1e-9);
    EXPECT_LT(Length(answer.path[i].position - thrown.truth[27 + 2 * i]), 3);
  }
  EXPECT_EQ(answer.ahead.position, answer.path.back().position);
}

TEST(Anticipator, NoBadSamplePoisonsATrack) {
  const Throw thrown = SimulateLob({}, 3);
  const std::vector<std::pair<std::function<void(BallSample&)>, SampleUse>> faults = {
      {[](BallSample& s) { s.position.x = NAN; }, SampleUse::kMissing},
      {[](BallSample& s) { s.position.y = 1e300; }, SampleUse::kMissing},
      {[](BallSample& s) { s.position.y += 400; }, SampleUse::kOutlier},
      {[](BallSample& s) { s.position.x = -1e8; }, SampleUse::kOutlier},
      {[](BallSample& s) { s.position.x += 25; }, SampleUse::kOutlier},
      {[](BallSample& s) { s.seconds -= 1 / 60.0; }, SampleUse::kOutOfOrder},
      {[](BallSample& s) { s.seconds -= 100; }, SampleUse::kOutOfOrder},
      {[](BallSample& s) { s.seconds = NAN; }, SampleUse::kOutOfOrder},
      {[](BallSample& s) { s.seconds += 1e6; }, SampleUse::kUsed}};
  for (const auto& [spoil, use] : faults) {
    for (const size_t at : {0, 1, 25}) {
      std::vector<BallSample> samples = thrown.samples;
      spoil(samples[at]);
      Anticipator anticipator = AnticipatorOf();
      const std::vector<Anticipation> answers = Follow(anticipator, samples);
      EXPECT_TRUE(at < 25 || answers[at].use == use || samples[at].position.x == thrown.samples[at].position.x + 25);
      EXPECT_LT(ForecastError(answers, thrown, 26, 31), 7) << at << " " << static_cast<int>(use);
    }
  }
}

TEST(Anticipator, BridgesAGapAndAClockThatIsSetBack) {
  const Throw thrown = SimulateLob({}, 3);
  std::vector<BallSample> hidden = thrown.samples;
  std::vector<BallSample> set_back = thrown.samples;
  for (size_t i = 20; i < 28; ++i) hidden[i].position.x = NAN;
  for (size_t i = 0; i < 8; ++i) set_back[i].seconds += 50;
  Anticipator anticipator = AnticipatorOf();
  EXPECT_LT(Length(Follow(anticipator, hidden)[27].position - thrown.truth[27]), 4);
  anticipator.Reset();
  EXPECT_LT(ForecastError(Follow(anticipator, set_back), thrown, 28, 31), 6);
}

TEST(Anticipator, RubbishGivesFiniteAnswersAndLeavesTheStreamUsable) {
  for (const TrajectoryMethod method : {TrajectoryMethod::kPhysics, TrajectoryMethod::kPaper}) {
    Anticipator anticipator = AnticipatorOf({method});
    std::mt19937 random(1);
    const auto wild = [&] { return std::pow(10, random() % 14 - 6.0) * (random() % 3 - 1.0); };
    double seconds = 0;
    for (int i = 0; i < 1500; ++i) {
      seconds += i % 50 == 0 ? wild() : 0.01;
      const Anticipation answer = anticipator.Observe({i / 100, seconds, {wild(), wild()}, wild()});
      EXPECT_TRUE(!answer.known || (IsFinite(answer.ahead.position) && IsFinite(answer.gaze.point)));
    }
    for (const Throw& earlier : Lobs({}, 10, 100)) Follow(anticipator, earlier.samples);
    const Throw thrown = SimulateLob({}, 99);
    EXPECT_LT(ForecastError(Follow(anticipator, thrown.samples), thrown, 20, 28), 12);
  }
}

TEST(Anticipator, KeepsTracksThatTakeTurnsApart) {
  const std::vector<Throw> throws = Lobs({}, 2);
  Anticipator anticipator = AnticipatorOf();
  std::vector<Anticipation> answers[2];
  for (size_t i = 0; i < 60; ++i) answers[i % 2].push_back(anticipator.Observe(throws[i % 2].samples[i / 2]));
  for (const int i : {0, 1}) EXPECT_LT(ForecastError(answers[i], throws[i], 22, 28), 5);
}

TEST(Anticipator, EndsTheTrackThatHasWaitedLongest) {
  Anticipator anticipator = AnticipatorOf();
  for (int track = 0; track <= Anticipator::kMaxTracks; ++track) anticipator.Observe({.track = track});
  EXPECT_TRUE(anticipator.Observe({1, 0.1, {NAN}}).known);
  EXPECT_FALSE(anticipator.Observe({0, 0.1, {NAN}}).known);
}

}  // namespace
}  // namespace fovea
