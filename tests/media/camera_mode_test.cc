#include <fmt/format.h>

#include "src/media/net/camera.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

// A USB 2 camera: its plain pixels are slow at large sizes.
const std::vector<CameraMode> kWebcamModes = {{"yuyv422", {640, 480}, 30},  {"yuyv422", {640, 480}, 15},
                                              {"yuyv422", {1920, 1080}, 5}, {"mjpeg", {640, 480}, 30},
                                              {"mjpeg", {1280, 720}, 60},   {"mjpeg", {1920, 1080}, 29.97},
                                              {"mjpeg", {1920, 1080}, 15},  {"h264", {1920, 1080}, 30}};

std::string ChosenMode(cv::Size current, const CameraMode& wanted) {
  const CameraMode mode = ChooseCameraMode(kWebcamModes, current, wanted).value();
  return fmt::format("{} {}x{} {}", mode.format, mode.size.width, mode.size.height, mode.rate);
}

TEST(CameraMode, IsTheFastestAtTheCurrentSizeAndPlainIfThatIsAsFast) {
  EXPECT_EQ(ChosenMode({1920, 1080}, {}), "mjpeg 1920x1080 29.97");
  EXPECT_EQ(ChosenMode({640, 480}, {}), "yuyv422 640x480 30");
}

TEST(CameraMode, FollowsEachWish) {
  EXPECT_EQ(ChosenMode({1920, 1080}, {.format = "yuyv422"}), "yuyv422 1920x1080 5");
  EXPECT_EQ(ChosenMode({640, 480}, {.size = {1280, 720}}), "mjpeg 1280x720 60");
  EXPECT_EQ(ChosenMode({1920, 1080}, {.rate = 15}), "mjpeg 1920x1080 15");
  EXPECT_EQ(ChosenMode({1920, 1080}, {.format = "mjpeg", .rate = 30}), "mjpeg 1920x1080 29.97");
  EXPECT_EQ(ChosenMode({640, 480}, {.rate = 60}), "mjpeg 1280x720 60");  // No other size reaches it.
}

TEST(CameraMode, ListsTheModesIfNoneFits) {
  EXPECT_THAT(ChooseCameraMode(kWebcamModes, {640, 480}, {.format = "yuyv422", .rate = 60}).status(),
              StatusIs(absl::StatusCode::kInvalidArgument, "yuyv422 640x480 at 30, 15; yuyv422 1920x1080 at 5; mjpeg"));
}

}  // namespace
}  // namespace fovea
