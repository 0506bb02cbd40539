#include "src/render/qp_offsets.h"

#include <gtest/gtest.h>

namespace fovea {
namespace {

// A frame of 25 a second in which people look at one half only.
FrameSaliency LookingAtHalf(int index, bool left, bool starts_shot = false) {
  Map density = Map::zeros(20, 40);
  density.colRange(left ? 0 : 20, left ? 20 : 40) = 1.0F / 400;
  return {Timestamp(40'000 * index), {400, 200}, {0, 0, 400, 200}, density, starts_shot};
}

// The gaze changes sides at frame 30 of 60. Returns by how much the left is quantised more finely than the right.
std::vector<float> LeadOfTheLeft(bool cut, bool look_ahead) {
  QpOffsetFilter filter(1, look_ahead);
  std::vector<float> leads;
  for (int i = 0; i <= 60; ++i) {
    i < 60 ? filter.Add(LookingAtHalf(i, i < 30, cut && i == 30), Composition::PlainCut({0, 0, 400, 200}))
           : filter.End();
    while (const std::optional<FrameRoi> roi = filter.Take()) {
      EXPECT_EQ(roi->time, Timestamp(40'000 * leads.size()));
      leads.push_back(roi->qp_offsets(10, 35) - roi->qp_offsets(10, 4));
    }
    EXPECT_GE(std::ssize(leads), look_ahead ? i - 12 : std::min(i + 1, 60));
  }
  EXPECT_EQ(leads.size(), 60);
  return leads;
}

// Three steps for each doubling, from the least weight to one of twice the mean.
const double kFullLead = 3 * std::log2((0.1 + 0.9 * 2) / 0.1);

TEST(QpOffsetFilter, FadesFromOnePlaceToTheNext) {
  const std::vector<float> leads = LeadOfTheLeft(/*cut=*/false, /*look_ahead=*/true);
  EXPECT_NEAR(leads.at(0), kFullLead, 0.01);
  for (int i = 20; i < 40; ++i) {
    EXPECT_NEAR(leads.at(i), -leads.at(59 - i), 0.01);
    EXPECT_NEAR(leads.at(i) - leads.at(i + 1), 1.5, 1.4) << i;
  }
}

TEST(QpOffsetFilter, MixesNothingAcrossACut) {
  const std::vector<float> leads = LeadOfTheLeft(/*cut=*/true, /*look_ahead=*/true);
  EXPECT_NEAR(leads.at(29), kFullLead, 0.01);
  EXPECT_NEAR(leads.at(30), -kFullLead, 0.01);
}

TEST(QpOffsetFilter, GoesByThePastIfItCannotWait) {
  const std::vector<float> leads = LeadOfTheLeft(/*cut=*/false, /*look_ahead=*/false);
  EXPECT_NEAR(leads.at(29), kFullLead, 0.01);
  EXPECT_GT(leads.at(30), 0);
  EXPECT_NEAR(leads.at(59), -kFullLead, 0.01);
}

TEST(QpOffsetFilter, WeighsWithinTheWindow) {
  for (const int left : {0, 300}) {  // All of it is looked at alike, or none of it.
    QpOffsetFilter filter(1, /*look_ahead=*/false);
    filter.Add(LookingAtHalf(0, /*left=*/true), Composition::PlainCut({left, 0, 100, 200}));
    EXPECT_NEAR(filter.Take().value().qp_offsets(10, left / 10 + 5), 0, 0.01);
  }
}

TEST(QpOffsetFilter, WeighsOverAllPanes) {
  QpOffsetFilter filter(1, /*look_ahead=*/false);
  filter.Add(LookingAtHalf(0, /*left=*/true),
             {{{{0, 0, 100, 100}, {0, 0, 1, 0.25}}, {{300, 0, 100, 200}, {0, 0.25, 1, 0.75}}}});
  // A quarter of the output holds all the gaze, and so four times the mean.
  EXPECT_NEAR(filter.Take().value().qp_offsets(5, 5), -3 * std::log2(0.1 + 0.9 * 4), 0.01);
}

}  // namespace
}  // namespace fovea
