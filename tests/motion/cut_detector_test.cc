#include "src/motion/cut_detector.h"

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include "tests/support/footage.h"

namespace fovea {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const cv::Size kSize(352, 200);

std::vector<size_t> Cuts(const std::vector<cv::Mat3b>& pictures) {
  CutDetector detector;
  std::vector<size_t> cuts;
  for (size_t i = 0; i < pictures.size(); ++i) {
    if (detector.StartsShot(Frame(Picture::FromMat(pictures[i]), {}))) cuts.push_back(i);
  }
  return cuts;
}

TEST(CutDetector, FindsEachSplice) {
  std::vector<cv::Mat3b> pictures = DecodeWithFfmpeg(SamplePath("cockatoo.mp4"), kSize, 20);
  for (const cv::Mat3b& picture : DecodeWithFfmpeg(SamplePath("realshort.mp4"), kSize, 20)) pictures.push_back(picture);
  pictures.resize(50, DecodeWithFfmpeg(SamplePath("chelsea.png"), kSize, 1).at(0));
  pictures.resize(60, cv::Mat3b::zeros(kSize));
  pictures.resize(70, pictures[0]);
  EXPECT_THAT(Cuts(pictures), ElementsAre(20, 40, 50, 60));
}

TEST(CutDetector, FindsASpliceBetweenBlackBars) {
  std::vector<cv::Mat3b> pictures;
  for (const char* name : {"cockatoo.mp4", "realshort.mp4"}) {
    for (const cv::Mat3b& picture : DecodeWithFfmpeg(SamplePath(name), {112, 200}, 10)) {
      cv::copyMakeBorder(picture, pictures.emplace_back(), 0, 0, 120, 120, cv::BORDER_CONSTANT);
    }
  }
  EXPECT_THAT(Cuts(pictures), ElementsAre(10));
}

TEST(CutDetector, FindsASpliceButNoSubtitleInBarsThatAreNotQuiteBlack) {
  std::vector<cv::Mat3b> pictures;
  for (const char* name : {"cockatoo.mp4", "realshort.mp4"}) {
    for (const cv::Mat3b& picture : DecodeWithFfmpeg(SamplePath(name), {352, 148}, 10)) {
      cv::copyMakeBorder(picture, pictures.emplace_back(), 26, 26, 0, 0, cv::BORDER_CONSTANT, cv::Scalar::all(16));
      if (pictures.size() <= 4 || pictures.size() > 15) continue;
      cv::putText(pictures.back(), "One line, two shots", {95, 192}, cv::FONT_HERSHEY_DUPLEX, 0.5, {250, 250, 250});
    }
  }
  EXPECT_THAT(Cuts(pictures), ElementsAre(10));
}

TEST(CutDetector, IgnoresAWildHandHeldShot) {
  EXPECT_THAT(Cuts(DecodeWithFfmpeg(SamplePath("cockatoo.mp4"), kSize, 280)), IsEmpty());
}

TEST(CutDetector, IgnoresAPanAFlashAndAFade) {
  const cv::Mat3b scene = DecodeWithFfmpeg(SamplePath("astronaut.png"), {900, 400}, 1).at(0);
  std::vector<cv::Mat3b> pictures;
  for (int i = 0; i < 40; ++i) {
    const double gain = i == 10 ? 1.6 : std::min(1.0, (42 - i) / 20.0);
    pictures.emplace_back(scene(cv::Rect({12 * i, 100}, kSize)) * gain);
  }
  EXPECT_THAT(Cuts(pictures), IsEmpty());
}

TEST(CutDetector, IgnoresNoiseInTheDark) {
  cv::RNG random(3);
  std::vector<cv::Mat3b> pictures;
  for (int i = 0; i < 20; ++i) random.fill(pictures.emplace_back(kSize), cv::RNG::UNIFORM, 0, 12);
  EXPECT_THAT(Cuts(pictures), IsEmpty());
}

}  // namespace
}  // namespace fovea
