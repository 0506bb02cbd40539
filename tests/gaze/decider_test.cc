#include "src/gaze/decider.h"

#include <functional>
#include <vector>

#include <gmock/gmock.h>
#include <opencv2/core.hpp>

namespace fovea {
namespace {

using Offer = std::vector<GazeCandidate>;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pair;

const GazeCandidate kThePeak{{GazeReason::kDensity}, {300, 200}};
GazeCandidate AFace(int id, float priority) { return {{GazeReason::kFace, id}, {100.F * id, 100}, priority}; }
GazeCandidate ABall(float priority) { return {{GazeReason::kBall, 7}, {500, 300}, priority}; }
const GazeCandidate kThePoint{{GazeReason::kRemembered, 2}, {50, 50}};

// When the gaze turned to what, over three seconds.
std::vector<std::pair<double, GazeTarget>> TurnsOfGaze(const std::function<Offer(double)>& offer, double rate = 30) {
  GazeDecider decider;
  decider.StartShot({640, 360});
  std::vector<std::pair<double, GazeTarget>> turns;
  for (int frame = 0; frame < 3 * rate; ++frame) {
    const GazeTarget target = decider.Decide(offer(frame / rate), frame / rate).target;
    if (turns.empty() || turns.back().second != target) turns.emplace_back(frame / rate, target);
  }
  return turns;
}

auto TurnAt(double seconds, const GazeCandidate& to) { return Pair(DoubleNear(seconds, 0.11), to.target); }

TEST(GazeDecider, RanksAPointOverABallOverAFaceOverTheDensity) {
  Offer offer;
  for (const GazeCandidate& candidate : {kThePeak, AFace(1, 4), ABall(1), kThePoint}) {
    offer.push_back(candidate);
    EXPECT_THAT(TurnsOfGaze([&](double) { return offer; }), ElementsAre(Pair(0, candidate.target)));
  }
  EXPECT_THAT(TurnsOfGaze([](double) { return Offer{kThePeak, AFace(1, 0.9F), ABall(0.9F)}; }),
              ElementsAre(Pair(0, kThePeak.target)));
}

TEST(GazeDecider, TakesABallAtOnceAndLeavesItSoonAfterItsBounceAtAnyRate) {
  for (const double rate : {10, 30, 120}) {
    const auto offer = [](double t) { return Offer{AFace(1, 4), ABall(t >= 1 && t < 2 ? 2 : 0), kThePeak}; };
    EXPECT_THAT(TurnsOfGaze(offer, rate),
                ElementsAre(TurnAt(0, AFace(1, 4)), Pair(1, ABall(1).target), TurnAt(2.4, AFace(1, 4))));
  }
}

TEST(GazeDecider, DoesNotFlicker) {
  cv::RNG random(1);
  const auto missed_often = [&](double t) {
    return t == 0 || random(2) == 0 ? Offer{kThePoint, kThePeak} : Offer{kThePeak};
  };
  const auto near_ties = [&](double) {
    return Offer{AFace(1, random.uniform(2.F, 3.F)), AFace(2, random.uniform(2.F, 3.F))};
  };
  const auto on_the_edge = [&](double t) { return Offer{AFace(1, t == 0 ? 1 : random.uniform(0.4F, 1.2F)), kThePeak}; };
  const auto false_face = [](double t) { return t > 1 && t < 1.2 ? Offer{AFace(1, 4), kThePeak} : Offer{kThePeak}; };
  EXPECT_EQ(TurnsOfGaze(missed_often).size(), 1);
  EXPECT_EQ(TurnsOfGaze(near_ties).size(), 1);
  EXPECT_EQ(TurnsOfGaze(on_the_edge).size(), 1);
  EXPECT_EQ(TurnsOfGaze(false_face).size(), 1);
}

TEST(GazeDecider, TurnsToAFaceThatStaysClearlyAhead) {
  EXPECT_THAT(TurnsOfGaze([](double t) { return Offer{AFace(1, 2), AFace(2, t < 1 ? 1 : 4), kThePeak}; }),
              ElementsAre(TurnAt(0, AFace(1, 2)), TurnAt(1.25, AFace(2, 4))));
}

TEST(GazeDecider, WaitsForALostFaceHoldsOnBlankFramesAndStaysInThePicture) {
  GazeDecider decider;
  decider.StartShot({640, 360});
  EXPECT_EQ(decider.Decide({}, 0).point, cv::Point2f(319.5, 179.5));
  decider.Decide(Offer{AFace(1, 4)}, 1);
  decider.Shift({-150, 10});
  const GazeDecision lost = decider.Decide(Offer{kThePeak}, 1.125);
  EXPECT_TRUE(lost.waiting);
  EXPECT_EQ(lost.held_seconds, 0.125);
  EXPECT_EQ(lost.point, cv::Point2f(0, 110));
  decider.Shift({150, -10});
  const GazeCandidate renumbered{{GazeReason::kFace, 9}, {105, 100}, 4};
  EXPECT_EQ(decider.Decide(Offer{renumbered, kThePeak}, 1.2).target, renumbered.target);
  decider.StartShot({640, 360});
  const GazeDecision blank = decider.Decide({}, 1.3);
  EXPECT_EQ(blank.target.reason, GazeReason::kHold);
  EXPECT_EQ(blank.point, renumbered.point);
}

}  // namespace
}  // namespace fovea
