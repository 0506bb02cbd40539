#include "src/scoring/frame_scorer.h"

#include <set>

#include <gtest/gtest.h>
#include <hwy/highway.h>
#include <opencv2/imgproc.hpp>

#include "src/scoring/ranks.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

std::vector<GazePoint> PointsAt(const std::vector<cv::Point>& pixels) {
  std::vector<GazePoint> points;
  for (const cv::Point pixel : pixels) points.push_back({pixel, static_cast<int>(points.size())});
  return points;
}

// The expected values are what pysaliency and the MIT benchmark's MATLAB code give.
TEST(Metrics, MatchTheBenchmarksCodeOnASmallMap) {
  const Map saliency({3, 4}, {0, 1, 1, 2, 1, 4, 6, 2, 0, 2, 3, 2});
  const MeasuredMap gaze(Map({3, 4}, {0, 1, 1, 0, 1, 3, 5, 2, 0, 1, 2, 0}));
  const std::vector<StimulusPoints> all = {{{4, 3}, {}}, {{4, 3}, PointsAt({{3, 0}, {2, 2}, {1, 1}})}};
  const Stimulus stimulus(GazePool(all), 0, 1, {}, 100);
  const FrameScorer scorer(stimulus, PointsAt({{2, 1}, {1, 1}, {3, 1}, {2, 1}}));
  const MetricScores scores = scorer.ScoreSaliency(saliency);
  EXPECT_NEAR(scores[kAuc], 0.84375, 1e-6);
  EXPECT_NEAR(scores[kShuffledAuc], 0.75, 1e-6);
  EXPECT_NEAR(scores[kAucJudd], 0.944444, 1e-6);
  EXPECT_NEAR(scores[kAucBorji], 0.805, 0.002);
  EXPECT_NEAR(scores[kNss], 1.530931, 1e-6);
  EXPECT_NEAR(scores[kInformationGain], 1.042481, 1e-6);
  EXPECT_NEAR(MeasuredMap(saliency).Cc(gaze), 0.889836, 1e-6);
  EXPECT_NEAR(MeasuredMap(saliency).Sim(gaze), 0.8125, 1e-6);
  EXPECT_NEAR(MeasuredMap(saliency).Kl(gaze), 0.200544, 1e-6);

  for (const float level : {0.F, 0.1F, -3.F}) {
    const Map flat(3, 4, level);
    const MetricScores chance = scorer.ScoreSaliency(flat);
    for (const Metric metric : {kAuc, kAucJudd, kAucBorji, kShuffledAuc}) EXPECT_NEAR(chance[metric], 0.5, 1e-9);
    for (const Metric metric : {kNss, kCc, kInformationGain}) EXPECT_NEAR(chance[metric], 0, 1e-9);
    EXPECT_NEAR(MeasuredMap(flat).Sim(gaze), 0.583333, 1e-6);
    EXPECT_NEAR(MeasuredMap(flat).Kl(gaze), 0.594544, 1e-6);
  }
}

double ShareBeaten(double value, const std::vector<double>& negatives) {
  double sum = 0;
  for (const double negative : negatives) sum += negative < value ? 1 : negative == value ? 0.5 : 0;
  return sum / static_cast<double>(negatives.size());
}

// The definitions, in doubles.
MetricScores PlainScores(const cv::Mat1d& map, const std::vector<cv::Point>& fixated,
                         const std::vector<cv::Point>& others, double sigma) {
  cv::Mat1d counts = cv::Mat1d::zeros(map.size());
  for (const cv::Point pixel : fixated) ++counts(pixel);
  cv::Mat1d gaze;
  const int taps = 2 * cvRound(4 * sigma) + 1;
  cv::GaussianBlur(counts, gaze, {taps, taps}, sigma, sigma, cv::BORDER_REFLECT);
  const auto density = [](const cv::Mat1d& m) {
    const cv::Mat1d lifted = m - std::min(0.0, *std::min_element(m.begin(), m.end()));
    return cv::Mat1d(lifted / cv::sum(lifted)[0]);
  };
  const auto standardised = [](const cv::Mat1d& m) {
    const cv::Mat1d centred = m - cv::mean(m)[0];
    return cv::Mat1d(centred / std::sqrt(cv::mean(centred.mul(centred))[0]));
  };
  const cv::Mat1d p = density(map);
  const cv::Mat1d q = density(gaze);
  const cv::Mat1d z = standardised(map);
  const std::vector<double> all(map.begin(), map.end());
  std::vector<double> shuffled;
  for (const cv::Point pixel : others) shuffled.push_back(map(pixel));

  constexpr double kEpsilon = 2.2204e-16;
  const auto n = static_cast<double>(fixated.size());
  MetricScores scores{};
  for (const cv::Point pixel : fixated) {
    scores[kAuc] += ShareBeaten(map(pixel), all) / n;
    scores[kShuffledAuc] += ShareBeaten(map(pixel), shuffled) / n;
    scores[kNss] += z(pixel) / n;
    scores[kInformationGain] += std::log2((p(pixel) + kEpsilon) * static_cast<double>(all.size())) / n;
  }
  scores[kCc] = cv::mean(z.mul(standardised(gaze)))[0];
  for (int i = 0; i < std::ssize(all); ++i) {
    scores[kSim] += std::min(p(i), q(i));
    scores[kKl] += q(i) * std::log(kEpsilon + q(i) / (p(i) + kEpsilon));
  }
  std::set<double, std::greater<>> thresholds = {-1e9};
  for (const cv::Point pixel : fixated) thresholds.insert(map(pixel));
  cv::Point2d last;
  for (const double threshold : thresholds) {
    const cv::Mat above = map >= threshold;
    const cv::Point2d point(cv::mean(above, counts == 0)[0] / 255,
                            cv::mean(counts, above)[0] * cv::countNonZero(above) / n);
    scores[kAucJudd] += (point.x - last.x) * (point.y + last.y) / 2;
    last = point;
  }
  return scores;
}

TEST(ScoreMap, MatchesTheDefinitionsOnAPartOfALargerMap) {
  Map whole(40, 50);
  cv::RNG(1).fill(whole, cv::RNG::UNIFORM, 0, 7);
  const Map map = whole(cv::Rect(3, 2, 40, 30));
  const std::vector<cv::Point> fixated = {{5, 5}, {30, 12}, {31, 12}, {39, 29}}, others = {{1, 2}, {20, 20}, {8, 25}};
  const MetricScores expected = PlainScores(map, fixated, others, 2);
  ASSERT_OK_AND_ASSIGN(const MetricScores scores, ScoreMap(map, map.size(), PointsAt(fixated),
                                                           {.sigma_pixels = 2, .other_gaze = PointsAt(others)}));
  for (const Metric metric : {kAuc, kAucJudd, kShuffledAuc, kNss, kCc, kSim, kKl, kInformationGain}) {
    EXPECT_NEAR(scores[metric], expected[metric], 1e-4) << kMetricNames[metric];
  }
}

TEST(ScoreMap, StretchesTheMapAndGainsOverTheBaseline) {
  const Map halves({1, 2}, {3, 1});
  const std::vector<GazePoint> gaze = PointsAt({{2, 40}});
  ASSERT_OK_AND_ASSIGN(const MetricScores alone, ScoreMap(halves, {200, 100}, gaze));
  EXPECT_NEAR(alone[kInformationGain], std::log2(1.5), 1e-4);
  EXPECT_TRUE(std::isnan(alone[kShuffledAuc]));
  EXPECT_NEAR(ScoreMap(halves, {200, 100}, gaze, {.baseline = Map({1, 2}, {1, 3})}).value()[kInformationGain],
              std::log2(3), 1e-4);
}

TEST(ScoreMap, NamesWhatItCannotScore) {
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  const Map map = Map::ones(3, 4);
  const std::vector<GazePoint> gaze = PointsAt({{3, 2}});
  EXPECT_THAT(ScoreMap({}, {4, 3}, gaze), StatusIs(kInvalid, "needs a map"));
  EXPECT_THAT(ScoreMap(map, {4, 3}, {}), StatusIs(kInvalid, "at least one gaze point"));
  EXPECT_THAT(ScoreMap(map, {}, gaze), StatusIs(kInvalid, "(3, 2) lies outside the 0x0 picture"));
  EXPECT_THAT(ScoreMap(map, {4, 3}, gaze, {.other_gaze = {{{NAN, 0}}}}), StatusIs(kInvalid, "lies outside"));
  EXPECT_THAT(ScoreMap(Map(3, 4, NAN), {4, 3}, gaze), StatusIs(kInvalid, "NaN"));
  EXPECT_THAT(ScoreMap(map, {4, 3}, gaze, {.sigma_pixels = -1}), StatusIs(kInvalid, "sigma"));
  EXPECT_THAT(ScoreMap(map, {4, 3}, gaze, {.baseline = Map(1, 1, -1.F)}), StatusIs(kInvalid, "the baseline"));
}

TEST(FrameScorer, MatchesTheDefinitionsOnEveryInstructionSet) {
  cv::RNG random(9);
  const auto random_pixels = [&](cv::Size size, int count) {
    std::vector<cv::Point> pixels(count);
    for (cv::Point& pixel : pixels) pixel = {random.uniform(0, size.width), random.uniform(0, size.height)};
    return pixels;
  };
  // Lengths on either side of a vector and of a run; few points, and so many that they are searched.
  for (const auto& [size, count] :
       {std::pair{cv::Size(5, 3), 2}, std::pair{cv::Size(17, 1), 1}, std::pair{cv::Size(33, 31), 20},
        std::pair{cv::Size(41, 25), 20}, std::pair{cv::Size(64, 48), 1200}, std::pair{cv::Size(160, 90), 40}}) {
    Map map(size);
    random.fill(map, cv::RNG::UNIFORM, count == 20 ? -40 : 9, 200);
    if (count < 100) map = Map(cv::Mat1i(Map(map / 8)));  // Ties.
    const std::vector<cv::Point> fixated = random_pixels(size, count);
    const std::vector<cv::Point> others = random_pixels(size, 300);
    const std::vector<StimulusPoints> all = {{size, {}}, {size, PointsAt(others)}};
    const Stimulus stimulus(GazePool(all), 0, 3, {}, 1000);
    const MetricScores expected = PlainScores(cv::Mat1d(map), fixated, others, 3);
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      const MetricScores actual = FrameScorer(stimulus, PointsAt(fixated)).ScoreSaliency(map);
      for (const Metric metric : {kAuc, kAucJudd, kShuffledAuc, kNss, kCc, kSim, kKl, kInformationGain}) {
        EXPECT_NEAR(actual[metric], expected[metric], 5e-6) << kMetricNames[metric] << size << hwy::TargetName(target);
      }
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(AucBorji, OfADensityIsThatOfItsEqualisedMap) {
  Map map(50, 80);
  cv::RNG(4).fill(map, cv::RNG::NORMAL, 0, 3);
  cv::exp(map, map);
  cv::Mat1i order;
  cv::sortIdx(map.reshape(1, 1), order, cv::SORT_ASCENDING);
  Map equalised(map.size());
  std::vector<cv::Point> cells;
  for (int rank = 0; rank < order.cols; ++rank) {
    equalised(order(rank)) = static_cast<float>(rank);
    if (rank > 1500 && rank % 97 == 0) cells.emplace_back(order(rank) % map.cols, order(rank) / map.cols);
  }
  EXPECT_NEAR(AucBorjiEqualised(RanksAt(map, cells)), AucBorji(equalised, cells), 1e-3);
  EXPECT_GT(AucBorji(equalised, cells), AucBorji(map, cells) + 0.1);
}

}  // namespace
}  // namespace fovea
