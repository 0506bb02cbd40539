// What the tests of stills have in common.
#pragma once

#include "src/media/read/decode.h"
#include "tests/media/reading.h"

namespace fovea {

inline cv::Mat3b AsShown(const Picture& picture) { return Render(picture, picture.geometry.DisplaySize()); }

// Smooth, in saturated colours, and unlike itself under any turn or mirror.
inline cv::Mat3b StillPattern(cv::Size size = {132, 130}) {
  cv::Mat3b bgr(size);
  bgr.forEach([&](cv::Vec3b& pixel, const int* at) {
    const double x = 1.0 * at[1] / size.width, y = 1.0 * at[0] / size.height;
    pixel = cv::Vec3d(128 + 80 * std::sin(5 * x + 3 * y), 60 + 150 * y, 60 + 160 * x);
  });
  return bgr;
}

// Runs a shell command in the folder, and gives the path of the file that it is to make.
inline std::string MakeWith(const std::string& command, const ScratchFolder& folder, const std::string& name) {
  const Outcome outcome =
      RunProgram({"sh", "-ec", fmt::format("cd '{}'; out={}; {}", folder.path().string(), name, command)});
  EXPECT_FALSE(ReadFile(folder / name).empty()) << command << outcome.err;
  return folder / name;
}

// The file must show this by name, through a pipe and from memory.
inline void ExpectShows(const std::string& file, const cv::Mat3b& expected, double tolerance) {
  const std::string bytes = ReadFile(file);
  ASSERT_OK_AND_ASSIGN(const Picture decoded, DecodeStill(bytes, {}));
  const cv::Mat3b shown = AsShown(decoded);
  ASSERT_EQ(shown.size(), expected.size());
  EXPECT_LE(MeanDifference(shown, expected), tolerance);
  ASSERT_OK_AND_ASSIGN(const StillFacts facts, InspectStill(bytes));
  EXPECT_EQ(facts.size, expected.size());
  EXPECT_GE(facts.decoding_bytes, decoded.ByteSize());
  for (const Reading& reading : {ReadAll(file), ReadAll(Pipe(file).path())}) {
    ASSERT_OK(reading.status);
    EXPECT_TRUE(reading.info.still);
    ASSERT_EQ(reading.frames.size(), 1);
    EXPECT_EQ(MeanDifference(AsShown(reading.frames[0].picture), shown), 0);
  }
}

}  // namespace fovea
