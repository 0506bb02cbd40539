// Without an overlay, stills travel to the server as files and in batches. With one, as pixels and one by one.
#include "tests/e2e/programs.h"
#include "tests/support/media_kinds.h"

namespace fovea {
namespace {

std::map<std::string, std::string> TablesIn(const std::filesystem::path& folder) {
  std::map<std::string, std::string> tables;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(".jsonl") || name.ends_with(".npy")) tables[name] = ReadFile(entry.path());
  }
  return tables;
}

Words SortedComplaints(const Outcome& outcome) {
  Words lines = Lines(outcome.err);
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("fovea:"); });
  std::ranges::sort(lines);
  return lines;
}

TEST(StillBatches, GiveTheSameFilesAndComplaintsAsSingleStills) {
  const ScratchFolder folder;
  const std::filesystem::path stills = folder / "stills";
  std::filesystem::create_directory(stills);
  for (const std::string kind : {"CmykJpeg", "ExifJpeg6", "JpegWithSecondPicture", "SixteenBitGreyPng", "Bmp"}) {
    const ScratchFolder own;
    const std::filesystem::path file = WriteMediaKind(kind, own.path()).file;
    std::filesystem::copy_file(file, stills / (kind + file.extension().string()));
  }
  const std::string jpeg = ReadFile(Convert(SamplePath("astronaut.png"), "-vf scale=200:200", stills / "face.jpg"));
  WriteFile(stills / "cut.jpg", jpeg.substr(0, jpeg.size() / 2));
  WriteFile(stills / "two-frames.jpg", jpeg + jpeg);
  WriteFile(stills / "text.png", "no picture");
  Convert(SamplePath("realshort.mp4"), "-frames:v 3 -vf scale=64:48 -f apng", stills / "three-frames.png");
  Convert(SamplePath("chelsea.png"), "-vf scale=1000:16", stills / "too-wide.png");

  const ServerProcess server;
  const auto predict = [&](const std::string& kinds) {
    return Fovea({"predict", stills, "--write", kinds, "--out", folder / kinds, "--max-frame-side", "999", "--threads",
                  "2", "--server", server.address()});
  };
  const Outcome batched = predict("jsonl,maps");
  EXPECT_THAT(server.Metrics(), testing::Not(HasSubstr("fovea_frames_total{rpc=\"GazeService/PredictImages\"} 0")));
  const Outcome single = predict("jsonl,maps,overlay");
  EXPECT_EQ(batched.exit_code, 1);
  EXPECT_THAT(batched.err, testing::AllOf(HasSubstr("cut.jpg"), HasSubstr("text.png"), HasSubstr("too-wide.png")));
  EXPECT_EQ(SortedComplaints(batched), SortedComplaints(single));
  const auto tables = TablesIn(folder / "jsonl,maps"), expected = TablesIn(folder / "jsonl,maps,overlay");
  ASSERT_EQ(tables.size(), expected.size());
  for (const auto& [name, bytes] : expected) EXPECT_TRUE(tables.at(name) == bytes) << name;
  EXPECT_EQ(Lines(tables.at("two-frames.jsonl")).size(), 2);
  EXPECT_EQ(Lines(tables.at("three-frames.jsonl")).size(), 3);
}

}  // namespace
}  // namespace fovea
