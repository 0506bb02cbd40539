#include "src/scoring/benchmark.h"

#include <random>

#include <opencv2/imgproc.hpp>

#include "src/base/checkpoint.h"
#include "src/scoring/bootstrap.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

const cv::Size kDisplay(96, 64);

Map Bump(cv::Point2d center, double sigma) {
  Map map(kDisplay);
  for (int y = 0; y < map.rows; ++y) {
    for (int x = 0; x < map.cols; ++x)
      map(y, x) = static_cast<float>(std::exp(-0.5 * std::pow(std::hypot(x - center.x, y - center.y) / sigma, 2)));
  }
  return ToDensity(map);
}

std::vector<GazePoint> Sample(const Map& density, int count, std::mt19937& random) {
  std::discrete_distribution<int> cell(density[0], density[0] + density.total());
  std::vector<GazePoint> points;
  for (int observer = 0; observer < count; ++observer) {
    const auto [y, x] = std::div(cell(random), density.cols);
    points.push_back({cv::Point(x, y), observer});
  }
  return points;
}

// Gaze is drawn from a centre bias that each item bends in its own way. Columns: that true density, the same as plain
// saliency, the centre bias alone, and the human ceiling.
std::vector<MetricScores> ScoreTheTruth(int observers) {
  std::mt19937 random(3);
  const Map bias = Bump({48, 32}, 14);
  Benchmark benchmark =
      Benchmark::Create(
          {.models = {MapKind::kDensity, MapKind::kSaliency, MapKind::kDensity}, .human = true, .sigma_pixels = 4})
          .value();
  std::vector<std::vector<Map>> maps;
  for (int item = 0; item < 8; ++item) {
    const Map truth =
        ToDensity(bias.mul(Bump({48 + 20 * std::cos(item * 0.8), 32 + 14 * std::sin(item * 0.8)}, 4) + 2e-4));
    maps.push_back({truth, truth, bias});
    EXPECT_OK(benchmark.AddItem({kDisplay, Sample(truth, 500, random)}));
  }
  for (size_t item = 0; item < maps.size(); ++item) EXPECT_OK(benchmark.AddToCenterBias(item, maps[item]));
  for (size_t item = 0; item < maps.size(); ++item) {
    const Benchmark::ItemScorer scorer(benchmark, item);
    for (int frame = 0; frame < 30; ++frame)
      benchmark.Record(item, scorer.Score(maps[item], Sample(maps[item][0], observers, random)));
  }
  const Bootstrap bootstrap(benchmark.ItemMeans(), benchmark.columns());
  return {bootstrap.Of(0).mean, bootstrap.Of(1).mean, bootstrap.Of(2).mean, bootstrap.Of(3).mean};
}

TEST(Benchmark, EachMetricsOwnMapBeatsTheDensityItself) {
  const std::vector<MetricScores> scores = ScoreTheTruth(10);
  const MetricScores& derived = scores[0];
  const MetricScores& plain = scores[1];
  for (const Metric metric : {kAuc, kNss, kInformationGain}) EXPECT_NEAR(derived[metric], plain[metric], 1e-5);
  for (const Metric metric : {kAucBorji, kShuffledAuc, kCc, kSim})
    EXPECT_GT(derived[metric], plain[metric] + 0.005) << kMetricNames[metric];
  EXPECT_LT(derived[kKl], plain[kKl] - 0.005);
  EXPECT_NEAR(scores[2][kShuffledAuc], 0.5, 0.04);
  EXPECT_GT(scores[2][kAuc], 0.75);
}

TEST(Benchmark, TheMapForSimBeatsTheMapForCc) {
  std::mt19937 random(8);
  const Map truth = ToDensity(Bump({30, 30}, 4) + Bump({60, 30}, 25));
  Map blurred;
  cv::GaussianBlur(truth, blurred, {}, 4, 4, cv::BORDER_CONSTANT);
  const std::vector<StimulusPoints> all = {{kDisplay, {}}};
  const Stimulus stimulus(GazePool(all), 0, 4, {}, 1000);
  double gain = 0;
  for (int frame = 0; frame < 200; ++frame) {
    const FrameScorer scorer(stimulus, Sample(truth, 4, random));
    gain += (scorer.ScoreDensity(truth, {})[kSim] - scorer.ScoreSaliency(blurred)[kSim]) / 200;
  }
  EXPECT_GT(gain, 0.02);
}

TEST(HumanCeiling, ApproachesTheTruthWithManyObserversAndNeverSeesItself) {
  const std::vector<MetricScores> scores = ScoreTheTruth(40);
  EXPECT_NEAR(scores[3][kAuc], scores[0][kAuc], 0.03);
  EXPECT_LT(scores[3][kNss], scores[0][kNss]);
  EXPECT_GT(scores[3][kNss], 0.8 * scores[0][kNss]);

  const std::vector<StimulusPoints> all = {{kDisplay, {}}};
  const HumanCeiling ceiling(GazePool(all), 0, 2, {});
  EXPECT_LT(ceiling.Score(std::vector<GazePoint>{{{10, 10}, 0}, {{10, 11}, 0}, {{80, 50}, 1}})[kNss], 0);
  EXPECT_TRUE(std::isnan(ceiling.Score(std::vector<GazePoint>{{{10, 10}, 7}, {{11, 10}, 7}})[kNss]));
}

TEST(HumanCeiling, HoldsACrowdOutInGroupsWithoutChangingItsScore) {
  // Each half of the crowd looks at one place, so the others' gaze is all but the same whoever is held out.
  const auto score_of = [](int observers) {
    std::vector<GazePoint> gaze;
    for (int i = 0; i < observers; ++i)
      gaze.push_back({2 * i < observers ? cv::Point2f(20, 20) : cv::Point2f(70, 40), i});
    const std::vector<StimulusPoints> all = {{kDisplay, {}}};
    return HumanCeiling(GazePool(all), 0, 2, {}).Score(gaze);
  };
  const MetricScores singly = score_of(256), in_groups = score_of(1000);
  for (const Metric metric : {kAuc, kNss, kInformationGain}) {
    EXPECT_NEAR(in_groups[metric], singly[metric], 0.01 * singly[metric]);
  }
}

TEST(CheckedMap, ReadsEachKindAtAnyScaleAndRefusesWhatCannotBeOne) {
  const Map density = Bump({20, 20}, 30);
  Map logarithm;
  cv::log(density, logarithm);
  for (const auto& [map, kind] :
       {std::pair{Map(density * 1e30), MapKind::kDensity}, std::pair{Map(density * 1e-25), MapKind::kDensity},
        std::pair{Map(logarithm + 300), MapKind::kLogDensity}}) {
    EXPECT_LT(cv::norm(CheckedMap(map, kind).value(), density, cv::NORM_L1), 1e-4);
  }
  EXPECT_THAT(CheckedMap(logarithm, MapKind::kDensity), StatusIs(absl::StatusCode::kInvalidArgument, "log density"));
  logarithm(0, 0) = -INFINITY;
  EXPECT_LT(CheckedMap(logarithm, MapKind::kLogDensity).value()(0, 0), 1e-30);
  EXPECT_THAT(CheckedMap(logarithm, MapKind::kSaliency), StatusIs(absl::StatusCode::kInvalidArgument, "infinity"));
  logarithm(0, 0) = NAN;
  EXPECT_THAT(CheckedMap(logarithm, MapKind::kLogDensity), StatusIs(absl::StatusCode::kInvalidArgument, "NaN"));
}

TEST(Bootstrap, MatchesTheNormalIntervalAndPairsItsDraws) {
  cv::RNG random(6);
  std::vector<std::vector<MetricScores>> by_item;
  for (int item = 0; item < 400; ++item) {
    const double ease = random.gaussian(1);
    by_item.push_back({{ease}, {ease - 0.05 + random.gaussian(0.1)}});
  }
  const Bootstrap bootstrap(by_item, 2);
  const auto width = [](const Estimate& estimate) { return estimate.high[0] - estimate.low[0]; };
  EXPECT_NEAR(width(bootstrap.Of(0)), 2 * 1.96 / 20, 0.02);
  EXPECT_NEAR(width(bootstrap.OfDifference(0, 1)), 2 * 1.96 * 0.1 / 20, 0.002);
  EXPECT_NEAR(bootstrap.OfDifference(0, 1).mean[0], 0.05, 0.015);
  EXPECT_TRUE(std::isnan(Bootstrap({by_item[0]}, 2).Of(0).low[0]));
}

TEST(HumanCeiling, EqualsBlurringTheOthersForEachObserver) {
  std::mt19937 random(5);
  const std::vector<GazePoint> gaze = Sample(Bump({40, 30}, 15), 12, random);
  const GazeGrid grid(kDisplay, 3, 96);
  double nss = 0;
  for (size_t i = 0; i < gaze.size(); ++i) {
    std::vector<GazePoint> others = gaze;
    others.erase(others.begin() + static_cast<ptrdiff_t>(i));
    nss += MeasuredMap(grid.Blur(grid.Cells(others))).Nss(grid.Cells({&gaze[i], 1})) / 12;
  }
  const std::vector<StimulusPoints> all = {{kDisplay, {}}};
  EXPECT_NEAR(HumanCeiling(GazePool(all), 0, 3, {}).Score(gaze)[kNss], nss, 1e-4);
}

TEST(GazePool, CountsAllOthersOrABoundedSampleOfThem) {
  // Every other point is at the left, which a sample with a fixed stride would miss or always hit.
  StimulusPoints stimulus{{20, 10}, {}};
  for (int i = 0; i < 64; ++i) stimulus.points.push_back({{i % 2 == 0 ? 2.F : 15.F, 4}, 0});
  GazePool pool;
  pool.Add({{40, 20}, {{{0, 0}, 0}}});
  pool.Add(stimulus);
  EXPECT_EQ(pool.CountOthers(0, {40, 20})(9, 5), 32);
  EXPECT_EQ(cv::sum(pool.CountOthers(1, {20, 10}))[0], 1);

  while (pool.points() < 4 * GazePool::MaxNegatives({40, 20})) pool.Add(stimulus);
  const Map counts = pool.CountOthers(0, {40, 20});
  EXPECT_EQ(cv::sum(counts)[0], GazePool::MaxNegatives({40, 20}));
  EXPECT_NEAR(counts(9, 5) / cv::sum(counts)[0], 0.5, 0.015);
  EXPECT_EQ(counts(0, 0), 0);
}

TEST(Bootstrap, StopsOnceItIsCancelled) {
  struct Impatient : Supervisor {
    void OnCheckpoint() override {
      if (++calls == 10) throw WorkCancelled();
    }
    int calls = 0;
  } supervisor;
  EXPECT_THROW(Bootstrap(std::vector(5, std::vector(1, MetricScores{})), 1), WorkCancelled);
}

}  // namespace
}  // namespace fovea
