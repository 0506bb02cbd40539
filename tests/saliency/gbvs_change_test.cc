#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include "src/saliency/models.h"
#include "tests/saliency/reference/reference.h"
#include "tests/support/footage.h"

namespace fovea {
namespace {

// Three frames, the last of which is at time 0. `picture_at` takes seconds.
FrameWindow Filmed(const std::function<cv::Mat3b(double)>& picture_at, int frames_per_second = 25) {
  FrameWindow window;
  for (int back = 2; back >= 0; --back) {
    const Timestamp time(-back * 1'000'000 / frames_per_second);
    window = window.Advance(std::make_shared<Frame>(Picture::FromMat(picture_at(Seconds(time))), time));
  }
  return window;
}

class ChangeModel : public testing::TestWithParam<reference::Model> {
 protected:
  static Map Compute(const FrameWindow& window) { return FindSaliencyModel(GetParam().name)->compute(window); }

  // A disk that crosses the still and is at (250, 80) at time 0.
  cv::Mat3b WithBall(double seconds) const {
    cv::Mat3b picture = still_.clone();
    cv::circle(picture, {250 + cvRound(200 * seconds), 80}, 12, cv::Scalar::all(255), cv::FILLED);
    return picture;
  }

  const cv::Mat3b still_ = DecodeWithFfmpeg(SamplePath("chelsea.png"), {352, 236}, 1).at(0);
};

TEST_P(ChangeModel, FollowsItsReferenceOnRealFrames) {
  for (const cv::Size size : {cv::Size(352, 200), {64, 352}}) {
    const std::vector<cv::Mat3b> frames = DecodeWithFfmpeg(SamplePath("cockatoo.mp4"), size, 123);
    for (int last = 2; last < 123; last += 30) {
      const FrameWindow window = Filmed([&](double seconds) { return frames.at(last + cvRound(seconds * 25)); });
      EXPECT_GE(reference::Likeness(Compute(window), GetParam().compute(window)), 0.98) << size << " " << last;
    }
  }
}

TEST_P(ChangeModel, GivesZerosForAStillAndForAPictureAtRest) {
  FrameWindow window = Filmed([&](double) { return still_; });
  EXPECT_EQ(cv::countNonZero(Compute(window)), 0);
  window.earlier.clear();
  EXPECT_EQ(cv::countNonZero(Compute(window)), 0);
}

TEST_P(ChangeModel, GivesZerosForACamerasNoise) {
  cv::RNG random(1);
  for (const double sigma : {0.5, 2.0, 4.0}) {
    const FrameWindow window = Filmed([&](double) {
      cv::Mat noise(still_.size(), CV_32FC3);
      random.fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(sigma));
      cv::Mat3b noisy;
      cv::add(still_, noise, noisy, cv::noArray(), CV_8U);
      return noisy;
    });
    EXPECT_EQ(cv::countNonZero(Compute(window)), 0) << sigma;
  }
}

TEST_P(ChangeModel, FindsWhatMovesAlikeAtEveryFrameRate) {
  const auto at_rate = [&](int rate) { return Compute(Filmed([&](double time) { return WithBall(time); }, rate)); };
  const Map usual = at_rate(25);
  double peak = 0;
  cv::Point place;
  cv::minMaxLoc(usual, nullptr, &peak, nullptr, &place);
  EXPECT_NEAR(peak, 1, 1e-6);
  EXPECT_LT(cv::norm(place * 4 - cv::Point(246, 80)), 16);
  EXPECT_EQ(cv::norm(at_rate(50), usual), 0);
  for (const int rate : {15, 30, 60, 120}) EXPECT_GT(Correlation(at_rate(rate), usual), 0.9) << rate;
}

INSTANTIATE_TEST_SUITE_P(, ChangeModel, testing::ValuesIn(reference::kChangeModels),
                         [](const auto& test) { return std::string(test.param.name.substr(5)); });

}  // namespace
}  // namespace fovea
