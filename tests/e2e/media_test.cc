#include "tests/e2e/programs.h"
#include "tests/support/media_kinds.h"

namespace fovea {
namespace {

class EveryKindOfMedia : public testing::TestWithParam<MediaKind> {};

TEST_P(EveryKindOfMedia, GivesThePlainFilesPredictionsThroughAServer) {
  const ScratchFolder in;
  const ScratchFolder out;
  const MediaPair pair = GetParam().write(in.path());
  const ServerProcess server;
  const Outcome outcome = Fovea({"predict", pair.file, pair.plain, "--model", "manual-fusion", "--write",
                                 "jsonl,maps,overlay", "--out", out.path(), "--server", server.address()});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const Words files = Lines(outcome.out);
  ASSERT_EQ(files.size(), 6);

  const std::vector<v1::Prediction> first = ReadPredictions(files[0]);
  const std::vector<v1::Prediction> second = ReadPredictions(files[3]);
  ASSERT_EQ(first.size(), GetParam().still ? 1 : kPlainClipFrames);
  ASSERT_EQ(second.size(), first.size());
  EXPECT_EQ(first[0].frame().width(), second[0].frame().width());
  EXPECT_EQ(first[0].frame().height(), second[0].frame().height());
  const std::vector<cv::Mat1f> first_maps = ReadMaps(files[2]);
  const std::vector<cv::Mat1f> second_maps = ReadMaps(files[5]);
  for (size_t i = 0; i < first.size(); ++i) {
    EXPECT_GT(Correlation(first_maps.at(i), second_maps.at(i)), 0.95) << i;
    EXPECT_TRUE(!GetParam().same_times ||
                std::abs(first[i].frame().time_seconds() - second[i].frame().time_seconds()) < 1e-3);
  }
}

INSTANTIATE_TEST_SUITE_P(Media, EveryKindOfMedia, testing::ValuesIn(MediaKinds()),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace fovea
