#include <map>

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "src/face/spiking/layers.h"
#include "tests/support/portraits.h"

namespace fovea::rank_order {
namespace {

cv::Mat1b SmallGrayPortrait() {
  cv::Mat1b gray;
  cv::cvtColor(Portrait(), gray, cv::COLOR_BGR2GRAY);
  return AtScale(gray, {0.23F, 0.26F});
}

// The paper's rule, neuron by neuron: the potential after each spike that lies within `reach`.
template <typename Weight>
std::vector<double> RunningPotential(const Spikes& spikes, cv::Point neuron, int reach, double modulation,
                                     Weight weight) {
  std::vector<double> potentials = {0};
  for (const Spike& spike : spikes) {
    const cv::Point offset = cv::Point(spike.x, spike.y) - neuron;
    if (std::max(std::abs(offset.x), std::abs(offset.y)) > reach) continue;
    potentials.push_back(potentials.back() + std::pow(modulation, potentials.size() - 1) * weight(spike.map, offset));
  }
  return potentials;
}

TEST(Retina, FiresOnceInOrderOfContrastAndStopsEarly) {
  cv::Mat1b picture(30, 90, 120);
  picture(15, 15) = 130;
  picture(15, 45) = 20;
  picture(15, 75) = 180;
  const Spikes spikes = FireRetina(picture, 110);
  std::vector<std::pair<int, int>> order;
  for (const Spike& spike : spikes) {
    if (spike.x % 30 == 15 && spike.y == 15) order.emplace_back(spike.x, spike.map);
  }
  EXPECT_THAT(order, testing::ElementsAre(std::pair(45, 1), std::pair(75, 0), std::pair(15, 0)));
  const Spikes all = FireRetina(picture, 255);
  ASSERT_EQ(all.size(), picture.total());
  EXPECT_TRUE(std::ranges::is_sorted(all, {}, &Spike::latency));
  EXPECT_EQ(std::memcmp(all.data(), spikes.data(), sizeof(Spike) * spikes.size()), 0);
}

class SpikeKernels : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  const cv::Mat1b picture_ = SmallGrayPortrait();
  const Spikes retina_ = FireRetina(picture_, RankOrderDetector::kDefaultLastLatency);
};

TEST_P(SpikeKernels, TheFirstOrientationToReachTheThresholdFiresAlone) {
  cv::Mat1i fired(picture_.size(), -1);
  for (const Spike& spike : FireOrientations(retina_, picture_.size())) {
    ASSERT_EQ(std::exchange(fired(spike.y, spike.x), spike.map), -1);
  }
  int wrong = 0;
  for (cv::Point at; at.y < fired.rows; at.y += 3) {
    for (at.x = 0; at.x < fired.cols; at.x += 3) {
      std::map<std::pair<ptrdiff_t, double>, int> crossings;  // By time, and then the highest first.
      for (int map = 0; map < RankOrderModel::kOrientations; ++map) {
        const std::vector<double> potentials = RunningPotential(
            retina_, at, 1, kOrientationModulation,
            [map](int off, cv::Point offset) { return (off == 1 ? -1 : 1) * OrientationWeight(map, offset); });
        const auto first = std::ranges::find_if(potentials, [](double value) { return value > kOrientationThreshold; });
        if (first != potentials.end()) crossings[{first - potentials.begin(), -*first}] = map;
      }
      wrong += fired(at) != (crossings.empty() ? -1 : crossings.begin()->second) ? 1 : 0;
    }
  }
  EXPECT_GT(cv::countNonZero(fired >= 0), fired.total() / 4);
  EXPECT_LE(wrong, 2);  // Of 182. Rounding decides near ties.
}

TEST_P(SpikeKernels, FeaturePotentialsFollowTheRankOrderRule) {
  cv::RNG random(5);
  RankOrderModel model;
  for (RankOrderModel::Feature& feature : model.features) {
    feature.weights.resize(RankOrderModel::kWeights);
    random.fill(feature.weights, cv::RNG::UNIFORM, -600, 600);
  }
  const Spikes spikes = FireOrientations(retina_, picture_.size());
  const auto potentials = FeatureSynapses(model).Integrate(spikes, picture_.size());
  for (size_t i = 0; i < potentials.size(); ++i) {
    for (const cv::Point at : {cv::Point(0, 0), {18, 20}, {5, 33}, {picture_.cols - 1, picture_.rows - 1}}) {
      const auto weight = [&](int map, cv::Point offset) {
        return model.features[i].weights[(map * 15 + offset.y + 7) * 15 + offset.x + 7];
      };
      EXPECT_NEAR(potentials[i](at), RunningPotential(spikes, at, 7, kFeatureModulation, weight).back(), 20);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, SpikeKernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& test) { return hwy::TargetName(test.param); });

TEST(FaceMap, NeedsAllThreeFeaturesInTheirPlaces) {
  const RankOrderModel model{.features = {{{{-5, -4}}, {{5, -4}}, {{0, 8}}}}, .box = {-12, -16, 24, 32}};
  const auto faces = [&](const std::vector<FeatureSpike>& spikes) { return FireFaces(spikes, model, {40, 40}); };
  const FeatureSpike left{{15, 16}, 0, 2}, right{{25, 16}, 1, 2};
  EXPECT_THAT(faces({left, right}), testing::IsEmpty());
  EXPECT_THAT(faces({left, right, {{20, 8}, 2, 1}}), testing::IsEmpty());
  EXPECT_THAT(faces({left, right, {{20, 28}, 2, 1}}),
              testing::Contains(testing::Field(&FaceSpike::at, cv::Point(20, 20))).Times(1));
}

}  // namespace
}  // namespace fovea::rank_order
