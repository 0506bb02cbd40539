#include <gtest/gtest.h>

#include "fovea/client/resume_rules.h"
#include "fovea/v1/gaze_service.pb.h"

namespace fovea {
namespace {

TEST(TrackIds, OfBallsStayWithinACallAndNeverComeBackAfterIt) {
  TrackIds ids;
  const auto renumbered = [&](int64_t track) {
    v1::Prediction answer;
    answer.add_balls()->set_track(track);
    ids.Renumber(answer);
    return answer.balls(0).track();
  };
  EXPECT_EQ(renumbered(5), 5);
  EXPECT_EQ(renumbered(0), 0);
  ids.StartNewCall();
  const int64_t next = renumbered(0);
  EXPECT_GT(next, 5);
  EXPECT_GT(renumbered(1), next);
  EXPECT_EQ(renumbered(0), next);
}

}  // namespace
}  // namespace fovea
