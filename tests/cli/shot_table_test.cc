#include "client/cli/predict/shot_table.h"

#include <gtest/gtest.h>

namespace fovea {
namespace {

TEST(ShotTable, GivesEachChangeOnceWithItsLatestExtent) {
  std::vector<v1::FrameStatus> frames(30);
  for (uint32_t i = 0; i < frames.size(); ++i) {
    frames[i].set_index(i);
    frames[i].set_time_seconds(i / 30.0);
  }
  const auto change = [&](int frame, v1::Reset reset, double first, double last) {
    frames[frame].set_reset(reset);
    frames[frame].mutable_shot_change()->set_first_seconds(first);
    frames[frame].mutable_shot_change()->set_last_seconds(last);
  };
  frames[0].set_reset(v1::RESET_FIRST_FRAME);
  change(10, v1::RESET_CUT, 0.2, 0.333333);
  frames[11].set_reset(v1::RESET_RESUMED);
  change(14, v1::RESET_UNSPECIFIED, 0.166667, 0.4);
  frames[20].set_reset(v1::RESET_SIZE_CHANGE);
  change(29, v1::RESET_CUT, 0.966667, 0.966667);
  ShotTable table;
  std::string rows;
  for (const v1::FrameStatus& frame : frames) rows += table.Add(frame);
  EXPECT_EQ(rows, "5,12,0.167,0.400,10\n");
  EXPECT_EQ(table.Finish(), "29,29,0.967,0.967,29\n");
  EXPECT_EQ(table.Finish(), "");
}

}  // namespace
}  // namespace fovea
