#include "src/trajectory/train/correction_fit.h"
#include "src/trajectory/train/track_sampler.h"
#include "tests/trajectory/tracking.h"

namespace fovea {
namespace {

using absl::StatusCode;
using testing::HasSubstr;

constexpr std::array<BallLook, 3> kLooks = {BallLook{{200, 30, 30}, {255, 255, 255}, BallPattern::kDotted, 0.2},
                                            BallLook{{200, 30, 30}, {200, 30, 30}},
                                            BallLook{{30, 60, 210}, {255, 255, 0}, BallPattern::kStriped, 0.4}};
constexpr std::array kBounciness = {0.9, 0.45, 0.7};

// Two surfaces meet at x = 1000. The right one is softer, and `step` higher.
double SoftnessAt(double x) { return x < 1000 ? 1 : 0.75; }

Throw LobOfLook(int number, double step, bool shows_look = true) {
  const int look = number % 3;
  const ThrowPhysics physics{.floor = [=](const Vec3& at) { return at.x < 1000 ? 600 : 600 - step; },
                             .restitution = [=](const Vec3& at) { return kBounciness[look] * SoftnessAt(at.x); }};
  return SimulateLob(physics, number, number % 2 * 1000, shows_look ? std::optional(kLooks[look]) : std::nullopt);
}

TEST(TrajectoryTrainer, LearnsRestitutionAndFrictionByLookAndSurface) {
  for (const double step : {0, 80}) {
    std::vector<Throw> throws;
    for (int i = 0; i < 18; ++i) throws.push_back(LobOfLook(i, step));
    ASSERT_OK_AND_ASSIGN(const TrainedTrajectoryModel trained, TrainOn(throws));
    const std::vector<Surface>& surfaces = trained.model.trained->surfaces;
    ASSERT_EQ(surfaces.size(), 2) << Describe(trained.model);
    for (const Surface& surface : surfaces) {
      EXPECT_NEAR(-surface.level, surface.from.x < 1000 ? 600 : 600 - step, 1.5);
      for (int look = 0; look < 3; ++look) {
        const LookFact* fact = surface.FactFor(kLooks[look]);
        ASSERT_NE(fact, nullptr);
        EXPECT_NEAR(fact->rebound.restitution, kBounciness[look] * SoftnessAt(surface.from.x), 0.015);
        EXPECT_NEAR(fact->rebound.friction, 0.1, 0.03);
      }
    }
    EXPECT_THAT(Describe(trained.model), HasSubstr("red dotted balls are very bouncy"));

    double errors[2] = {};
    for (int i = 0; i < 12; ++i) {
      const Throw thrown = LobOfLook(100 + i / 2, step, /*shows_look=*/i % 2 == 1);
      Anticipator anticipator = AnticipatorOf(trained.model);
      const size_t bounce = SampleOfBounce(thrown);
      errors[i % 2] += ForecastError(Follow(anticipator, thrown.samples), thrown, bounce - 6, bounce);
    }
    EXPECT_LT(errors[1], errors[0] / 3);
  }
}

TEST(TrajectoryTrainer, FindsAWall) {
  std::vector<Throw> throws;
  const ThrowPhysics physics{.floor = [](const Vec3&) { return 5000; }, .wall_x = 500};
  for (int i = 0; i < 6; ++i) throws.push_back(SimulateThrow(physics, i, {0, 30.0 * i}, {900.0 + 50 * i, -600}, 0.9));
  ASSERT_OK_AND_ASSIGN(const TrainedTrajectoryModel trained, TrainOn({throws.begin() + 1, throws.end()}));
  EXPECT_THAT(Describe(trained.model), testing::ContainsRegex("wall at x = (499|500|501)"));
  Anticipator anticipator = AnticipatorOf(trained.model);
  EXPECT_LT(ForecastError(Follow(anticipator, throws[0].samples), throws[0], 24, 32), 15);
}

TEST(TrajectoryTrainer, FindsTheUnitAndWhichWayIsUp) {
  std::vector<Throw> throws = Lobs({}, 8);
  for (Throw& thrown : throws) {
    for (BallSample& sample : thrown.samples)
      sample.position = {sample.position.x / 1000, 1 - sample.position.y / 1000};
  }
  ASSERT_OK_AND_ASSIGN(const TrainedTrajectoryModel trained, TrainOn(throws));
  EXPECT_NEAR(trained.model.trained->priors.gravity.y, -1.5, 0.03);
  EXPECT_THAT(Describe(trained.model), HasSubstr("restitution 0.80"));
}

TEST(TrajectoryTrainer, TheCorrectionLearnsWhatPhysicsCannotAndKeepsToItsRange) {
  const ThrowPhysics physics{.wind = [](const Vec3& at) { return Vec3{at.y > 400 ? 1500.0 : 0}; }};
  const std::vector<Throw> throws = Lobs(physics, 12);
  ASSERT_OK_AND_ASSIGN(const TrainedTrajectoryModel trained, TrainOn(throws, {.effort = 0.15}));
  EXPECT_LT(trained.scores.at("error_200ms"), trained.scores.at("error_200ms_physics_alone"));
  TrajectoryModel plain = trained.model;
  plain.trained->correction.reset();
  const auto error = [](const TrajectoryModel& model, const Throw& thrown) {
    Anticipator anticipator = AnticipatorOf(model);
    return ForecastError(Follow(anticipator, thrown.samples), thrown, 10, 60);
  };
  EXPECT_LT(error(trained.model, SimulateLob(physics, 50)), 0.7 * error(plain, SimulateLob(physics, 50)));
  const Throw far_away = SimulateLob(physics, 50, /*left=*/5000);
  EXPECT_EQ(error(trained.model, far_away), error(plain, far_away));
}

TEST(TrajectoryTrainer, GivesTheSameModelTwiceAndTrainsItFurther) {
  const std::vector<Throw> throws = Lobs({.wind = [](const Vec3& at) { return Vec3{3 * at.y - 1000}; }}, 4);
  ASSERT_OK_AND_ASSIGN(const TrainedTrajectoryModel first, TrainOn(throws, {.effort = 0.1}));
  ASSERT_OK_AND_ASSIGN(const TrainedTrajectoryModel second, TrainOn(throws, {.effort = 0.1}));
  EXPECT_EQ(first.scores, second.scores);

  const auto parent = std::make_shared<TrajectoryModel>(first.model);
  const ThrowPhysics lower{.floor = [](const Vec3&) { return 750; }};
  ASSERT_OK_AND_ASSIGN(const TrainedTrajectoryModel child, TrainOn(Lobs(lower, 4), {.parent = parent, .effort = 0.01}));
  EXPECT_EQ(child.model.trained->surfaces.size(), 2);
  EXPECT_THAT(TrainOn(throws, {.space = Space::kMetres, .parent = parent}),
              StatusIs(StatusCode::kInvalidArgument, "trained on 2-D pixels"));
}

TEST(TrajectoryTrainer, RegressionFindsThePapersMatrix) {
  const ThrowPhysics physics{.floor = [](const Vec3&) { return 1e6; }, .noise = 0.01};
  const std::vector<Throw> throws = Lobs(physics, 8);
  ASSERT_OK_AND_ASSIGN(const TrainedTrajectoryModel trained, TrainOn(throws, {.method = TrajectoryMethod::kPaper}));
  const LinearKalman::Matrix& matrix = trained.model.trained->matrices->axes[1].transition;
  EXPECT_NEAR(matrix[0][0], 1, 1e-4);
  EXPECT_NEAR(matrix[0][1], 1 / 60.0, 1e-4);
  EXPECT_NEAR(matrix[1][1], 1, 1e-3);
  Anticipator anticipator = AnticipatorOf(trained.model);
  const Throw thrown = SimulateLob(physics, 20);
  EXPECT_LT(ForecastError(Follow(anticipator, thrown.samples), thrown, 20, 60), 1);
}

TEST(TrajectoryTrainer, RefusesTracksThatAreTooShortButNotOnesThatStandStill) {
  Throw thrown = SimulateLob({}, 1);
  for (BallSample& sample : thrown.samples) sample.position = {5, 5};
  EXPECT_OK(TrainOn({thrown}));
  thrown.samples.resize(5);
  EXPECT_THAT(TrainOn({thrown}), StatusIs(StatusCode::kInvalidArgument, "longer tracks"));
}

TEST(TrajectoryTrainer, RefusesShuffledSamples) {
  std::vector<Throw> throws = Lobs({}, 3);
  std::mt19937 random(1);
  for (Throw& thrown : throws) std::ranges::shuffle(thrown.samples, random);
  EXPECT_THAT(TrainOn(throws), StatusIs(StatusCode::kInvalidArgument, "in order of time"));
}

TEST(TrajectoryTrainer, ThrowsThatShareATrackButNotAClockTrainAsIfApart) {
  std::vector<Throw> throws = Lobs({}, 5);
  ASSERT_OK_AND_ASSIGN(const TrainedTrajectoryModel apart, TrainOn(throws, {.effort = 0.02}));
  for (Throw& thrown : throws) {
    for (BallSample& sample : thrown.samples) sample.track = 0;
  }
  ASSERT_OK_AND_ASSIGN(const TrainedTrajectoryModel together, TrainOn(throws, {.effort = 0.02}));
  EXPECT_EQ(together.summary, apart.summary);
  EXPECT_EQ(together.scores, apart.scores);
}

TEST(MeanBounceHeight, ShrinksAsFarAsTheLevelsAreSurerThanTheForecasts) {
  const auto fit = [](double level_sigma, double error_sigma) {
    std::mt19937 random(1);
    std::normal_distribution normal;
    std::vector<trajectory::LandingError> landings(2000);
    for (auto& landing : landings) landing = {{0, error_sigma * normal(random)}, 600 + level_sigma * normal(random)};
    return trajectory::FitMeanBounceHeight(landings, /*up_axis=*/1);
  };
  // For normal errors, the best shrinkage is the forecasts' share of the two variances.
  EXPECT_NEAR(fit(2, 2).pull, 0.5, 0.11);
  EXPECT_LT(fit(100, 2).pull, 0.11);
  const LearnedCorrection::MeanBounceHeight flat = fit(0, 2);
  EXPECT_DOUBLE_EQ(flat.Shift(603), -3);
  EXPECT_EQ(flat.Shift(550), 0);  // A table that training never saw.
}

TEST(TrackSampler, KeepsWholeTracksFromAllOfALongTable) {
  trajectory::TrackSampler sampler(/*max_samples=*/1000);
  for (int i = 0; i < 100'000; ++i) sampler.Add({.track = i / 10, .seconds = 0.01 * i});
  const std::vector<trajectory::TrackSamples> tracks = sampler.Take();
  EXPECT_THAT(tracks, testing::Each(testing::SizeIs(10)));
  EXPECT_THAT(tracks, testing::SizeIs(testing::AllOf(testing::Ge(50), testing::Le(100))));
  EXPECT_GT(tracks.back().front().track, 9800);
}

}  // namespace
}  // namespace fovea
