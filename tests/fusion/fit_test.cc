#include "src/fusion/fit.h"

#include <cmath>

#include "src/fusion/likelihood.h"
#include "tests/fusion/scenes.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

const std::vector<std::string> kNames = {"a", "b", "c", "d"};

// Every third is in portrait.
std::vector<FitItem> ItemsFrom(const Fusion& truth, int items, int frames, int points = 200) {
  cv::RNG random(3);
  std::vector<FitItem> result(items);
  for (int i = 0; i < items * frames; ++i) {
    const cv::Size grid = i / frames % 3 == 2 ? cv::Size(50, 88) : cv::Size(88, 66);
    result[i / frames].frames.push_back(Scene(truth, grid, points, random).ForFit());
  }
  return result;
}

fusion::Parameters SomeParameters() {
  fusion::Parameters parameters = fusion::StartingParameters(4);
  parameters += fusion::Parameters{{0.2, -0.3, 0.4, -0.1, 0.5, 0.2, 1.5, -0.4, 0.7, 0.1}};
  return parameters;
}

TEST(Likelihood, HasTheGradientThatFiniteDifferencesGive) {
  const fusion::Parameters parameters = SomeParameters();
  for (const FitItem& item : ItemsFrom(KnownFusion(), 3, 1)) {
    Eigen::VectorXd gradient = Eigen::VectorXd::Zero(parameters.size());
    fusion::Likelihood(parameters).AddGradient(item.frames[0], 1, gradient);
    for (int i = 0; i < parameters.size(); ++i) {
      const auto value = [&](double step) {
        Eigen::VectorXd unused = gradient;
        return fusion::Likelihood(parameters + step * Eigen::VectorXd::Unit(parameters.size(), i))
            .AddGradient(item.frames[0], 1, unused);
      };
      EXPECT_NEAR(gradient[i], (value(0.005) - value(-0.005)) / 0.01, 1e-4 + 1e-3 * std::abs(gradient[i])) << i;
    }
  }
}

TEST(Likelihood, HasTheDensityThatIsServed) {
  cv::RNG random(4);
  for (const cv::Size grid : {cv::Size(88, 50), {59, 88}, {88, 16}}) {
    const Scene scene(KnownFusion(), grid, 1, random);
    const Map fitted = fusion::Likelihood(SomeParameters()).Density(scene.ForFit());
    const Map served = Fuse(fusion::ToFusion(SomeParameters(), kNames), scene.maps, grid);
    EXPECT_LT(cv::norm(fitted, ToDensity(Resample(served, fitted.size())), cv::NORM_L1), 0.025) << grid;
  }
}

TEST(FitFusion, RecoversTheFusionThatTheGazeWasDrawnFrom) {
  const Fusion truth = KnownFusion();
  ASSERT_OK_AND_ASSIGN(const FitSummary summary,
                       FitFusion(kNames, ItemsFrom(truth, 30, 5), {.folds = 0, .shrinkage = 0}));
  const Fusion& found = summary.fusion;
  EXPECT_OK(found.Validate());
  EXPECT_TRUE(summary.converged);
  for (size_t i = 0; i < kNames.size(); ++i) EXPECT_NEAR(found.members[i].weight, truth.members[i].weight, 0.02) << i;
  EXPECT_NEAR(found.sharpening, truth.sharpening, 0.2);
  EXPECT_NEAR(found.blur, truth.blur, 0.002);
  EXPECT_NEAR(found.floor, truth.floor, 0.015);
  EXPECT_LT(cv::norm(found.center.value().shift - truth.center.value().shift), 0.01);
  EXPECT_LT(cv::norm(found.center.value().sigma - truth.center.value().sigma), 0.01);
}

TEST(FitFusion, ReportsWhatTheFusionGainsOnNewGaze) {
  Fusion truth = KnownFusion();
  truth.center.value().sigma = {10, 10};  // So that the centre bias is the uniform density.
  ASSERT_OK_AND_ASSIGN(const FitSummary summary, FitFusion(kNames, ItemsFrom(truth, 30, 2), {.folds = 3}));
  double bits = 0;
  double nss = 0;
  cv::RNG random(5);
  for (int i = 0; i < 200; ++i) {
    const Scene scene(truth, {88, 66}, 50, random);
    const Map density = ToDensity(Fuse(summary.fusion, scene.maps, {88, 66}));
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(density, mean, deviation);
    for (const GazePoint& point : scene.gaze) {
      const double value = density(cv::Point(point.pixel / 8 - cv::Point2f(0.5, 0.5)));
      bits += std::log2(value / mean[0]) / 10000;
      nss += (value - mean[0]) / deviation[0] / 10000;
    }
  }
  ASSERT_EQ(summary.folds.size(), 3);
  EXPECT_EQ(summary.folds[0].frames, 20);
  EXPECT_NEAR(summary.held_out.gain_bits, bits, 0.1 * bits);
  EXPECT_NEAR(summary.held_out.nss, nss, 0.1 * nss);
  EXPECT_NEAR(summary.held_out.center_nss, 0, 0.1);
}

TEST(FitFusion, TakesNoCreditForWhatOnlyHoldsWithinAnItem) {
  Fusion opposite = KnownFusion();
  for (Fusion::Member& member : opposite.members) member.weight *= -1;
  const std::vector<FitItem> items = {ItemsFrom(KnownFusion(), 1, 10)[0], ItemsFrom(opposite, 1, 10)[0]};
  ASSERT_OK_AND_ASSIGN(const FitSummary summary, FitFusion(kNames, items));
  EXPECT_LT(summary.held_out.gain_bits, -0.2);
}

TEST(FitFusion, WeighsALongItemNoMoreThanAShortOne) {
  Fusion other = KnownFusion();
  std::swap(other.members[0].weight, other.members[3].weight);
  std::vector<FitItem> items = {ItemsFrom(KnownFusion(), 1, 40)[0], ItemsFrom(other, 1, 8)[0]};
  const auto ratio = [&] {
    const Fusion found = FitFusion(kNames, items, {.folds = 0}).value().fusion;
    return found.members[0].weight / found.members[3].weight;
  };
  EXPECT_NEAR(ratio(), 1, 0.25);
  items[0].weight = 4;
  EXPECT_GT(ratio(), 2.5);
}

TEST(FitFusion, HoldsOutStretchesOfALoneClipAndNothingOfALoneStill) {
  ASSERT_OK_AND_ASSIGN(const FitSummary clip, FitFusion(kNames, ItemsFrom(KnownFusion(), 1, 10)));
  EXPECT_EQ(clip.folds.size(), 5);
  EXPECT_GT(clip.held_out.gain_bits, 0.1);
  ASSERT_OK_AND_ASSIGN(const FitSummary still, FitFusion(kNames, ItemsFrom(KnownFusion(), 1, 1, /*points=*/1)));
  EXPECT_TRUE(still.folds.empty());
  EXPECT_OK(still.fusion.Validate());
}

TEST(FitFusion, GivesAFlatMemberNoWeightAndRefusesIfAllAreFlat) {
  std::vector<FitItem> items = ItemsFrom(KnownFusion(), 2, 1);
  for (FitItem& item : items) item.frames[0].logs[2] = 0;
  EXPECT_EQ(FitFusion(kNames, items).value().fusion.members[2].weight, 0);
  for (FitItem& item : items) item.frames[0].logs = {item.frames[0].logs[2]};
  EXPECT_THAT(FitFusion({"c"}, items), StatusIs(absl::StatusCode::kInvalidArgument, "flat"));
  EXPECT_THAT(FitFusion(kNames, items), StatusIs(absl::StatusCode::kInvalidArgument, "1 maps for 4 members"));
  EXPECT_THAT(FitFusion(kNames, {FitItem()}), StatusIs(absl::StatusCode::kInvalidArgument, "nothing to fit"));
}

TEST(FitFusion, StaysNearItsBaseOnLittleGazeAndLeavesItOnMuch) {
  const Fusion base = {.members = {{"a", 0}, {"b", 1}, {"c", 0}, {"d", 0}}, .geometric_offset = kFitOffset};
  cv::RNG random(6);
  const Scene scene(base, {88, 66}, 1, random);
  const auto distance = [&](const Fusion& truth, int items, int points, std::optional<size_t> place) {
    const Fusion found = FitFusion(kNames, ItemsFrom(truth, items, 1, points), {.folds = 0, .base = place})->fusion;
    return cv::norm(ToDensity(Fuse(found, scene.maps, {88, 66})), ToDensity(Fuse(truth, scene.maps, {88, 66})),
                    cv::NORM_L1);
  };
  EXPECT_LT(distance(base, 1, 30, 1), 0.6 * distance(base, 1, 30, std::nullopt));
  EXPECT_LT(distance(KnownFusion(), 60, 200, 1), 0.3 * distance(KnownFusion(), 1, 200, 1));
  EXPECT_THAT(FitFusion(kNames, ItemsFrom(base, 1, 1), {.base = 4}),
              StatusIs(absl::StatusCode::kInvalidArgument, "base"));
}

TEST(FitFusion, SaysWhenItRanOutOfEvaluations) {
  EXPECT_FALSE(FitFusion(kNames, ItemsFrom(KnownFusion(), 2, 1), {.max_evaluations = 5}).value().converged);
}

}  // namespace
}  // namespace fovea
