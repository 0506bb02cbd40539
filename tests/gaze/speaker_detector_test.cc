#include "src/gaze/speaker_detector.h"

#include <gtest/gtest.h>

#include "src/gaze/crop_cues.h"
#include "tests/support/warps.h"

namespace fovea {
namespace {

// The astronaut's head, `shift` pixels right of its place at `left`, with the mouth this far open.
TrackedFace DrawHead(cv::Mat1b& picture, int left, float shift, int opening) {
  cv::Mat1b head = Astronaut()(cv::Rect(144, 36, 160, 160)).clone();
  if (opening > 0) cv::ellipse(head, {81, 111}, {14, opening}, 0, 0, 360, 30, cv::FILLED);
  cv::getRectSubPix(head, head.size(), {79.5F - shift, 79.5F}, picture(cv::Rect(left, 100, 160, 160)));
  const cv::Point2f corner(static_cast<float>(left) + shift, 100);
  return {static_cast<uint32_t>(left),
          {.box = cv::Rect2f(36, 34, 90, 104) + corner, .mouth = cv::Point2f(81, 111) + corner}};
}

TEST(SpeakerDetector, TellsATalkingMouthFromASwayingHeadAtAnyRate) {
  for (const int rate : {15, 25, 60}) {
    SpeakerDetector detector;
    CropCueAnalysis cues;
    FrameWork work{.prediction = {.display_size = {640, 360}, .densities = {{ToDensity(Map(50, 88, 1.0F)), false}}}};
    FrameWindow& window = work.window;
    Prediction& prediction = work.prediction;
    std::vector<std::optional<float>> talk;
    for (int i = 0; i < rate; ++i) {
      const double t = static_cast<double>(i) / rate;
      cv::Mat1b picture(360, 640, 128);
      prediction.faces = {DrawHead(picture, 40, static_cast<float>(6 * std::sin(7 * t)), 0),
                          DrawHead(picture, 440, 0, cvRound(5 + 5 * std::sin(25 * t)))};
      window = window.Advance(
          std::make_shared<Frame>(Picture::FromMat(picture), std::chrono::milliseconds(1000 * i / rate)));
      talk = detector.Update(window, prediction.faces);
      ASSERT_EQ(talk[0].has_value(), i > 0);
      std::any own;
      cues.Measure(work, own);
      cues.Update(work, own);
    }
    EXPECT_GT(talk[1].value(), talk[0].value() + 1) << rate;
    EXPECT_LT(prediction.crop_scene->gaze_across[44], 0.45) << rate;
  }
}

TEST(SpeakerDetector, SaysNothingOfAFaceThatIsAloneTinyOrOutside) {
  cv::Mat1b picture(360, 640, 128);
  std::vector<TrackedFace> faces = {DrawHead(picture, 40, 0, 0)};
  FrameWindow window;
  for (const int time : {0, 40}) {
    window = window.Advance(std::make_shared<Frame>(Picture::FromMat(picture), std::chrono::milliseconds(time)));
  }
  SpeakerDetector detector;
  EXPECT_FALSE(detector.Update(window, faces).at(0));
  faces.push_back({2, {.box = {300, 20, 9, 9}}});
  faces.push_back({3, {.box = {636, -50, 90, 90}}});
  const std::vector<std::optional<float>> talk = detector.Update(window, faces);
  EXPECT_TRUE(talk.at(0) && !talk.at(1) && !talk.at(2));
}

}  // namespace
}  // namespace fovea
