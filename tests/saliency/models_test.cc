#include "src/saliency/models.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include "tests/saliency/reference/reference.h"
#include "tests/support/footage.h"

namespace fovea {
namespace {

// The last picture is the current one.
FrameWindow WindowOf(const std::vector<cv::Mat3b>& pictures) {
  FrameWindow window;
  for (const cv::Mat3b& bgr : pictures)
    window = window.Advance(std::make_shared<Frame>(Picture::FromMat(bgr), Timestamp{}));
  return window;
}

// Twenty, landscape and portrait.
std::vector<FrameWindow> RealWindows() {
  std::vector<FrameWindow> windows;
  const auto add_clip = [&](std::string_view name, cv::Size size, int count, int step) {
    const std::vector<cv::Mat3b> frames = DecodeWithFfmpeg(SamplePath(name), size, count * step);
    for (int i = 0; i < count * step; i += step)
      windows.push_back(WindowOf({frames.at(i), frames.at(i + 1), frames.at(i + 2)}));
  };
  add_clip("cockatoo.mp4", {352, 200}, 11, 14);
  add_clip("realshort.mp4", {352, 264}, 3, 11);
  for (const auto& [name, size] : {std::pair("astronaut.png", cv::Size(512, 512)), {"chelsea.png", {450, 300}}}) {
    const cv::Mat3b still = DecodeWithFfmpeg(SamplePath(name), size, 1).at(0);
    windows.push_back(WindowOf({still(cv::Rect(50, 0, 352, 288))}));
    windows.push_back(WindowOf({still(cv::Rect(0, size.height - 200, 440, 200))}));
    windows.push_back(WindowOf({still(cv::Rect(140, 0, 170, 300))}));
  }
  return windows;
}

cv::Mat3b Noise(cv::Size size, int seed = 1) {
  cv::Mat3b picture(size);
  cv::RNG(seed).fill(picture, cv::RNG::UNIFORM, 0, 256);
  return picture;
}

std::vector<std::pair<std::string, cv::Mat3b>> DegeneratePictures(cv::Size size) {
  const auto flat = [&](const cv::Vec3b& colour) { return cv::Mat3b(size, colour); };
  cv::Mat1b levels;
  cv::extractChannel(Noise(size), levels, 0);
  cv::Mat3b grey;
  cv::cvtColor(levels, grey, cv::COLOR_GRAY2BGR);
  cv::Mat3b halves = flat({255, 0, 0});
  halves.colRange(0, size.width / 2).setTo(cv::Scalar(0, 200, 255));
  cv::Mat3b checks = flat({0, 0, 0});
  for (int i = 0; i < size.area(); ++i) checks(i) = cv::Vec3b::all((i / size.width + i) % 2 * 255);
  cv::Mat3b speck = flat({90, 90, 90});
  speck(1, 1) = {90, 91, 90};
  return {{"black", flat({0, 0, 0})},
          {"white", flat({255, 255, 255})},
          {"flat", flat({30, 140, 220})},
          {"grey noise", grey},
          {"noise", Noise(size)},
          {"halves", halves},
          {"checks", checks},
          {"speck", speck}};
}

bool IsInUnitRange(const Map& map) {
  return !map.empty() &&
         std::all_of(map[0], map[0] + map.total(), [](float value) { return value >= 0 && value <= 1; });
}

bool HaveSameBytes(const Map& a, const Map& b) {
  return a.size() == b.size() && std::memcmp(a.data, b.data, a.total() * sizeof(float)) == 0;
}

class ClassicModel : public testing::TestWithParam<reference::Model> {
 protected:
  ClassicModel() { cv::setNumThreads(1); }

  static Map Compute(const FrameWindow& window) { return FindSaliencyModel(GetParam().name)->compute(window); }
  static double Likeness(const FrameWindow& window) {
    return reference::Likeness(Compute(window), GetParam().compute(window));
  }
};

TEST_P(ClassicModel, FollowsItsReferenceOnRealFrames) {
  const std::vector<FrameWindow> windows = RealWindows();
  ASSERT_EQ(windows.size(), 20);
  double mean = 0;
  for (const FrameWindow& window : windows) mean += Likeness(window) / 20;
  const std::string_view name = GetParam().name;
  EXPECT_GE(mean, name == "gbvs" ? 0.99 : name == "wavelet" ? 0.93 : 0.95);
}

TEST_P(ClassicModel, FollowsItsReferenceOnThinAndGreyFrames) {
  const cv::Mat3b still = DecodeWithFfmpeg(SamplePath("astronaut.png"), {352, 352}, 1).at(0);
  cv::Mat1b levels;
  cv::cvtColor(still.rowRange(20, 160), levels, cv::COLOR_BGR2GRAY);
  cv::Mat3b grey;
  cv::cvtColor(levels, grey, cv::COLOR_GRAY2BGR);
  EXPECT_GE(Likeness(WindowOf({still.rowRange(50, 114)})), 0.9);
  EXPECT_GE(Likeness(WindowOf({still.colRange(130, 194)})), 0.9);
  EXPECT_GE(Likeness(WindowOf({grey})), 0.9);
}

TEST_P(ClassicModel, StaysInRangeOnDegenerateFrames) {
  for (const cv::Size size : {cv::Size(352, 288), {352, 64}, {64, 352}}) {
    for (const auto& [name, picture] : DegeneratePictures(size)) {
      EXPECT_TRUE(IsInUnitRange(Compute(WindowOf({picture})))) << name << " " << size;
      EXPECT_TRUE(IsInUnitRange(Compute(WindowOf({Noise(size), picture, picture})))) << name << " after noise " << size;
    }
  }
}

TEST_P(ClassicModel, FindsNoStructureInTheMiddleOfAFlatFrame) {
  const Map map = Compute(WindowOf({cv::Mat3b(288, 352, cv::Vec3b(30, 140, 220))}));
  const Map middle = map(cv::Rect(cv::Point(map.size() / 4), map.size() / 2));
  EXPECT_LT(cv::norm(middle - middle(0, 0), cv::NORM_INF), 0.01);
}

TEST_P(ClassicModel, TakesViewsFromThinToSquare) {
  for (int side = 64; side <= kViewLongSide; side += 36) {
    for (const cv::Size size : {cv::Size(kViewLongSide, side), {side, kViewLongSide}}) {
      const Map map = Compute(WindowOf({Noise(size)}));
      EXPECT_TRUE(IsInUnitRange(map)) << size;
      EXPECT_NEAR(cv::norm(map, cv::NORM_INF), 1, 1e-6) << size;
    }
  }
}

TEST_P(ClassicModel, GivesTheSameBytesWhateverTheThreadOrHistory) {
  std::vector<FrameWindow> windows;
  std::vector<Map> expected;
  for (int side = 64; side < 140; side += 4) {  // More sizes than the cache keeps.
    const cv::Size size(kViewLongSide, side);
    windows.push_back(WindowOf({Noise(size, 1), Noise(size, 2), Noise(size, 3)}));
    std::jthread([&] { expected.push_back(Compute(windows.back())); }).join();  // With fresh scratch.
  }
  std::vector<std::jthread> threads;
  for (const size_t step : {1, 7, 18}) {
    threads.emplace_back([&, step] {
      for (size_t i = 0; i < windows.size(); ++i) {
        const size_t index = i * step % windows.size();
        EXPECT_TRUE(HaveSameBytes(Compute(windows[index]), expected[index])) << index;
      }
    });
  }
}

INSTANTIATE_TEST_SUITE_P(, ClassicModel, testing::ValuesIn(reference::kModels), [](const auto& test) {
  std::string name(test.param.name);
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST(Pqft, SeesWhatChangedSinceTheFrameBeforeLast) {
  const cv::Mat3b still = DecodeWithFfmpeg(SamplePath("chelsea.png"), {352, 236}, 1).at(0);
  cv::Mat3b marked = still.clone();
  marked(cv::Rect(260, 170, 10, 10)).setTo(255);
  const auto pqft = FindSaliencyModel("pqft")->compute;

  const Map at_rest = pqft(WindowOf({still}));
  const Map rise = pqft(WindowOf({marked, still, still})) - at_rest;
  cv::Point peak;
  cv::minMaxLoc(rise, nullptr, nullptr, nullptr, &peak);
  EXPECT_LT(cv::norm(peak - cv::Point(265 * rise.cols / still.cols, 175 * rise.rows / still.rows)), 3);
  EXPECT_TRUE(HaveSameBytes(pqft(WindowOf({marked, still})), at_rest));
}

}  // namespace
}  // namespace fovea
