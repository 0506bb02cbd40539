#include <gmock/gmock.h>

#include "client/cli/load/load_tally.h"
#include "client/cpp/send_window.h"

namespace fovea {
namespace {

TEST(LoadTally, GivesPercentilesOfTheAnalysedAndCountsTheRestAsLate) {
  LoadTally tally(/*deadline_ms=*/250.5);
  EXPECT_EQ(tally.Row("all", 0, 1), "all,0,0,0,0,0,0,0.0,,,,,");
  for (int ms = 1000; ms > 0; --ms) {
    tally.Add({FrameTiming::Kind::kAnalysed, 7, 7 + ms / 1000.0});
    tally.Add({ms % 4 == 0 ? FrameTiming::Kind::kSkipped : FrameTiming::Kind::kDropped, 7, 7});
  }
  for (const double share : {0.5, 0.9, 0.99, 1.0}) {
    EXPECT_NEAR(tally.PercentileMs(share).value(), 1002.5 * share, 2.6 * share);
  }
  EXPECT_THAT(tally.Row("all", 2, 10), testing::StartsWith("all,2,2000,1000,250,750,0,100.0,12.50,"));
}

TEST(LiveWindow, NarrowsWithEachSkipAndWidensAgainInCalm) {
  LiveWindow window;
  EXPECT_EQ(window.Size(4), 4);
  window.Answered(/*skipped=*/true);
  EXPECT_EQ(window.Size(4), 3);
  for (int i = 0; i < 50; ++i) window.Answered(/*skipped=*/true);
  EXPECT_EQ(window.Size(4), 1);
  for (int i = 0; i < 30; ++i) window.Answered(/*skipped=*/false);
  EXPECT_EQ(window.Size(4), 2);
  for (int i = 0; i < 300; ++i) window.Answered(/*skipped=*/false);
  EXPECT_EQ(window.Size(4), 4);
}

}  // namespace
}  // namespace fovea
