#include "src/render/reframe/densities_file.h"

#include <opencv2/core.hpp>

#include "tests/support/files.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

using absl::StatusCode;
using testing::ElementsAre;

const std::string kFirstDensities = FOVEA_FIXTURE_DIR "/densities/version-1.densities";

absl::StatusOr<std::vector<KeptGaze>> AllDensities(const std::string& file, const std::string& fingerprint = "abc") {
  std::vector<KeptGaze> frames;
  const absl::Status status = ReadDensities(file, fingerprint, [&](const KeptGaze& frame) {
    frames.push_back(frame);
    return absl::OkStatus();
  });
  if (!status.ok()) return status;
  return frames;
}

TEST(DensitiesFile, OfTheFirstVersionStillOpens) {
  ASSERT_OK_AND_ASSIGN(const std::vector<KeptGaze> frames, AllDensities(kFirstDensities));
  ASSERT_EQ(frames.size(), 4);
  const auto cells = [&](int frame) { return std::vector<int>(frames[frame].gaze.begin(), frames[frame].gaze.end()); };
  EXPECT_EQ(frames[0].gaze.size(), cv::Size(3, 2));
  EXPECT_THAT(cells(0), ElementsAre(0, 85, 170, 255, 0, 0));
  EXPECT_THAT(cells(1), ElementsAre(255, 85, 0, 0, 0, 170));
  EXPECT_TRUE(frames[2].gaze.empty());
  EXPECT_THAT(cells(3), ElementsAre(85, 255));
  for (int i = 0; i < 4; ++i) EXPECT_EQ(frames[i].starts_shot, i == 0 || i == 3);
}

TEST(DensitiesFile, GivesBackWhatWasWritten) {
  const ScratchFolder folder;
  std::vector<KeptGaze> frames = {{cv::Mat1b(25, 44), true}, {cv::Mat1b(25, 44)}, {}, {}, {cv::Mat1b(44, 25), true}};
  ASSERT_OK_AND_ASSIGN(PendingFile file, PendingFile::Create(folder / "a.densities"));
  ASSERT_OK_AND_ASSIGN(DensitiesWriter writer, DensitiesWriter::Open(file, "abc"));
  for (cv::RNG random(1); KeptGaze & frame : frames) {
    if (!frame.gaze.empty()) random.fill(frame.gaze, cv::RNG::UNIFORM, 0, 256);
    ASSERT_OK(writer.Add(frame));
  }
  ASSERT_OK(writer.Finish());
  ASSERT_OK(file.Commit());
  ASSERT_OK_AND_ASSIGN(const std::vector<KeptGaze> read, AllDensities(folder / "a.densities"));
  ASSERT_EQ(read.size(), frames.size());
  for (size_t i = 0; i < read.size(); ++i) {
    EXPECT_EQ(read[i].starts_shot, frames[i].starts_shot);
    ASSERT_EQ(read[i].gaze.size(), frames[i].gaze.size());
    EXPECT_TRUE(read[i].gaze.empty() || cv::norm(read[i].gaze, frames[i].gaze, cv::NORM_INF) <= 2) << i;
  }
}

TEST(DensitiesFile, IsFoundOnlyIfWholeAndOfThisSource) {
  const ScratchFolder folder;
  const std::string plan = folder / "renamed.json", whole = ReadFile(kFirstDensities);
  EXPECT_THAT(FindDensities(plan, "abc", 4), StatusIs(StatusCode::kNotFound, "there is no"));
  for (size_t length = 0; length < whole.size(); ++length) {
    WriteFile(folder / "a.densities", whole.substr(0, length));
    EXPECT_THAT(FindDensities(plan, "abc", 4), StatusIs(StatusCode::kDataLoss, "is damaged")) << length;
  }
  WriteFile(folder / "a.densities", "fovea densities 2 abc\n");
  EXPECT_THAT(FindDensities(plan, "abc", 4), StatusIs(StatusCode::kUnimplemented, "later version"));
  WriteFile(folder / "b.densities", whole);
  EXPECT_EQ(FindDensities(plan, "abc", 4).value_or(""), folder / "b.densities");
  WriteFile(folder / "a.densities", whole);
  EXPECT_EQ(FindDensities(folder / "b.9x16.plan.json", "abc", 4).value_or(""), folder / "b.densities");
  EXPECT_THAT(FindDensities(plan, "other", 4), StatusIs(StatusCode::kNotFound, "another file's"));
  EXPECT_THAT(FindDensities(plan, "abc", 5), StatusIs(StatusCode::kInvalidArgument, "too few"));
}

}  // namespace
}  // namespace fovea
