#include "src/saliency/learned/learned.h"

#include <future>

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include "src/saliency/model_maps.h"
#include "tests/support/footage.h"

namespace fovea {
namespace {

using Shot = std::vector<cv::Mat3b>;

std::vector<ModelMaps> AdvanceThroughShot(const Shot& shot, double rate, std::string_view model = "learned") {
  ModelMaps maps;
  maps.Add(*FindSaliencyModel(model));
  FrameWindow window;
  std::vector<ModelMaps> planned;
  for (const cv::Mat3b& picture : shot) {
    const Timestamp time(std::lround(1e6 * static_cast<double>(planned.size()) / rate));
    window = window.Advance(std::make_shared<Frame>(Picture::FromMat(picture), time));
    maps.Advance(window);
    planned.push_back(maps);
  }
  return planned;
}

Map LastMap(const Shot& shot, double rate = 30, std::string_view model = "learned") {
  return AdvanceThroughShot(shot, rate, model).back().Compute().front();
}

// In shares of the picture's sides.
double MassIn(const Map& map, cv::Rect2d part) {
  const cv::Rect cells(cv::Rect2d(part.x * map.cols, part.y * map.rows, part.width * map.cols, part.height * map.rows));
  return cv::sum(map(cells))[0] / cv::sum(map)[0];
}

const cv::Mat3b& AstronautInColor() {
  static const cv::Mat3b picture = DecodeWithFfmpeg(SamplePath("astronaut.png"), {352, 352}, 1).at(0);
  return picture;
}

cv::Mat3b Mottled(cv::Size size) {
  cv::Mat3b noise(size / 8), ground;
  cv::RNG(3).fill(noise, cv::RNG::UNIFORM, 90, 150);
  cv::resize(noise, ground, size, 0, 0, cv::INTER_CUBIC);
  return ground;
}

// Two equal discs on a ground that drifts by `pan` pixels a second. The right one also swings up and down.
Shot TwoDiscs(double rate, double pan = 0) {
  const cv::Mat3b ground = Mottled({480, 200});
  Shot shot;
  for (int index = 0; index <= rate * 1.5; ++index) {
    const double t = index / rate;
    cv::Mat3b world = ground.clone(), view;
    const auto disc = [&](double x, double y) {
      cv::circle(world, cv::Point(cv::Point2d(x + 1.5 * pan, y) * 16), 11 * 16, {30, 40, 220}, cv::FILLED, cv::LINE_AA,
                 4);
    };
    disc(110, 100);
    disc(242, 100 + 25 * std::sin(2 * CV_PI * t));
    cv::warpAffine(world, view, cv::Matx23d(1, 0, -pan * t, 0, 1, 0), {352, 200});
    shot.push_back(view);
  }
  return shot;
}

const cv::Rect2d kLeftHalf(0, 0, 0.5, 1), kAstronautsHead(0.32, 0.1, 0.24, 0.26);
const cv::Rect2d kLeftDisc(0.25, 0.3, 0.125, 0.4), kRightDisc(0.625, 0.3, 0.125, 0.4);

TEST(Learned, LooksAtAFace) {
  for (const char* const model : {"learned", "learned-still", "faces"}) {
    EXPECT_GT(MassIn(LastMap({AstronautInColor()}, 30, model), kAstronautsHead), 4 * kAstronautsHead.area()) << model;
  }
}

TEST(Learned, LooksAtText) {
  cv::Mat3b picture = Mottled({352, 200});
  cv::putText(picture, "EXIT 24", {230, 60}, cv::FONT_HERSHEY_DUPLEX, 0.6, {250, 250, 250}, 1, cv::LINE_AA);
  EXPECT_GT(MassIn(LastMap({picture}), {0.6, 0.15, 0.35, 0.25}), 0.35);
}

TEST(Learned, PrefersWhatMovesAlsoWhileTheCameraPans) {
  EXPECT_NEAR(MassIn(LastMap(TwoDiscs(30), 30, "learned-still"), kLeftHalf), 0.5, 0.15);
  for (const double pan : {0, 60}) {
    const Map map = LastMap(TwoDiscs(30, pan));
    EXPECT_GT(MassIn(map, kRightDisc), 2.3 * MassIn(map, kLeftDisc)) << pan;
  }
}

// The camera follows the astronaut's head past a fence. In the last frames a trunk hides it.
Shot BehindFenceAndTrunk() {
  constexpr int kFrames = 45, kPan = 4, kFencePan = 9;
  const cv::Mat3b ground = Mottled({352 + kPan * kFrames, 200});
  cv::Mat3b head;
  cv::resize(AstronautInColor()(cv::Rect(105, 15, 100, 140)), head, {40, 56}, 0, 0, cv::INTER_AREA);
  Shot shot;
  for (int index = 0; index < kFrames; ++index) {
    cv::Mat3b& picture = shot.emplace_back(ground.colRange(kPan * index, kPan * index + 352).clone());
    head.copyTo(picture(cv::Rect({90, 60}, head.size())));
    for (int x = -kFencePan * index; x < 352; x += 70)
      cv::rectangle(picture, cv::Rect(x, 125, 8, 75), cv::Scalar(240, 240, 240), cv::FILLED);
    const int trunk = 70 + kFencePan * (kFrames - 1 - index);
    cv::rectangle(picture, cv::Rect(trunk, 0, 110, 200), cv::Scalar(40, 60, 70), cv::FILLED);
  }
  return shot;
}

TEST(Learned, StaysWithAFollowedSubjectPastAFenceAndBehindATrunk) {
  const std::vector<ModelMaps> planned = AdvanceThroughShot(BehindFenceAndTrunk(), 30);
  const cv::Rect2d head(80 / 352., 0.25, 60 / 352., 0.38);
  EXPECT_GT(MassIn(planned[25].Compute()[0], head), 6 * head.area());
  EXPECT_GT(MassIn(planned.back().Compute()[0], head), 2 * head.area());
}

TEST(Learned, IsTheSameAt24And60FramesASecond) {
  EXPECT_GT(Correlation(LastMap(TwoDiscs(24, 30), 24), LastMap(TwoDiscs(60, 30), 60)), 0.97);
}

TEST(Learned, IgnoresBlackBars) {
  cv::Mat3b content, barred(200, 352, cv::Vec3b());
  cv::resize(AstronautInColor(), content, {200, 200}, 0, 0, cv::INTER_AREA);
  content.copyTo(barred.colRange(76, 276));
  const Map map = LastMap(Shot(8, barred));
  EXPECT_GT(MassIn(map, {76 / 352., 0, 200 / 352., 1}), 0.99);

  // Bars above and below leave the scale as it is, so the map is the same.
  content = AstronautInColor().rowRange(0, 200);
  cv::copyMakeBorder(content, barred, 32, 32, 0, 0, cv::BORDER_CONSTANT | cv::BORDER_ISOLATED);
  EXPECT_GT(Correlation(LastMap(Shot(8, barred)).rowRange(8, 58), LastMap(Shot(8, content))), 0.97);
}

TEST(Learned, KeepsItsMemoryWhileASubtitleComesAndGoesInABlackBar) {
  Shot shot;
  for (const cv::Mat3b& picture : TwoDiscs(20)) {
    cv::copyMakeBorder(picture, shot.emplace_back(), 32, 32, 0, 0, cv::BORDER_CONSTANT);
    if (shot.size() <= 10 || shot.size() > 16) continue;
    cv::putText(shot.back(), "Which one moves?", {100, 252}, cv::FONT_HERSHEY_DUPLEX, 0.5, {250, 250, 250});
  }
  const std::vector<ModelMaps> planned = AdvanceThroughShot(shot, 20);
  const auto map = [&](size_t i) { return planned[i].Compute()[0]; };
  const cv::Rect2d lower_bar(0, 0.89, 1, 0.11);
  // Only the memory tells the discs apart.
  for (size_t i = 8; i < planned.size(); ++i) EXPECT_GT(MassIn(map(i), kRightDisc), 2 * MassIn(map(i), kLeftDisc)) << i;
  EXPECT_GT(MassIn(map(15), lower_bar), 0.02);
  EXPECT_LT(MassIn(map(30), lower_bar), 0.001);
}

TEST(LocalMotionModel, MarksWhatMovesApartFromAPanAndNothingInAStill) {
  for (const double pan : {0, 60}) {
    const Map map = LastMap(TwoDiscs(30, pan), 30, "local-motion");
    const cv::Rect2d swing(0.6, 0.25, 0.18, 0.5);
    EXPECT_GT(MassIn(map, swing), 0.7) << pan;
  }
  EXPECT_EQ(cv::countNonZero(LastMap(Shot(3, AstronautInColor()), 30, "local-motion")), 0);
}

TEST(LocalMotionModel, IsTheSameAt24And60FramesASecond) {
  EXPECT_GT(Correlation(LastMap(TwoDiscs(24, 30), 24, "local-motion"), LastMap(TwoDiscs(60, 30), 60, "local-motion")),
            0.95);
}

TEST(Learned, DoesNotFlickerOnANoisyStillScene) {
  Shot shot;
  for (cv::RNG random(1); shot.size() < 60;) {
    cv::Mat noise(200, 352, CV_16SC3);
    random.fill(noise, cv::RNG::NORMAL, 0, 3);
    cv::add(AstronautInColor().rowRange(0, 200), noise, shot.emplace_back(), cv::noArray(), CV_8U);
  }
  const std::vector<ModelMaps> planned = AdvanceThroughShot(shot, 30);
  for (size_t i = 20; i < planned.size(); ++i) {
    // The share of the density that moves from one frame to the next.
    EXPECT_LT(cv::norm(ToDensity(planned[i].Compute()[0]), ToDensity(planned[i - 1].Compute()[0]), cv::NORM_L1) / 2,
              0.02);
  }
}

TEST(Learned, GivesTheSameBytesWhoeverAsksWhen) {
  const Shot shot = TwoDiscs(30, 20);  // Longer than the states that may be pending.
  std::vector<Map> in_order;
  for (const ModelMaps& maps : AdvanceThroughShot(shot, 30)) in_order.push_back(maps.Compute().front());
  EXPECT_EQ(cv::norm(LastMap({shot.begin(), shot.begin() + 10}), in_order[9]), 0);

  const std::vector<ModelMaps> planned = AdvanceThroughShot(shot, 30);
  const auto differences = [&](size_t step) {
    double sum = 0;
    for (size_t i = planned.size(); i >= step; i -= step) sum += cv::norm(planned[i - 1].Compute()[0], in_order[i - 1]);
    return sum;
  };
  auto other = std::async(std::launch::async, differences, 1);
  EXPECT_EQ(differences(3) + other.get(), 0);
}

TEST(Learned, HasFewerKeyframesWhileFramesAreDroppedButOneEverySecond) {
  // Only a keyframe can find the face that appears.
  const cv::Mat3b ground = Mottled({352, 352});
  const auto face_cue = [&](int steps, uint32_t dropped) {
    std::shared_ptr<const TemporalSaliencyState> state;
    FrameWindow window;
    for (int step = 0; step <= steps; ++step) {
      const Picture picture = Picture::FromMat(step == 0 ? ground : AstronautInColor());
      window = window.Advance(std::make_shared<Frame>(picture, std::chrono::milliseconds(200 * step)));
      state = LearnedGaze::BuiltIn().Follow(window, state, dropped);
    }
    const auto [inside, cues] = LearnedGaze::CuesOf(*state);
    return cues.ptr(20, 38)[2];  // The cue for a face, on her nose.
  };
  EXPECT_GT(face_cue(3, 0), 128);
  EXPECT_LT(face_cue(3, 29), 32);
  EXPECT_GT(face_cue(7, 29), 128);
}

TEST(Learned, HasHalfTheKeyframesWhileLittleChangesButNotInItsFirstVersion) {
  const cv::Mat3b ground = Mottled({352, 352});
  const auto face_cue = [&](int milliseconds, int brightening, int version = 2) {
    cv::Mat3b later(ground + cv::Scalar::all(brightening));
    cv::resize(AstronautInColor()(cv::Rect(105, 30, 100, 110)), later(cv::Rect(140, 140, 60, 66)), {60, 66});
    std::shared_ptr<const TemporalSaliencyState> state;
    FrameWindow window;
    for (int time = 0; time <= milliseconds; time += 50) {
      const Picture picture = Picture::FromMat(time == 0 ? ground : later);
      window = window.Advance(std::make_shared<Frame>(picture, std::chrono::milliseconds(time)));
      state = LearnedGaze::BuiltIn(version).Follow(window, state);
    }
    const auto [inside, cues] = LearnedGaze::CuesOf(*state);
    return cues.ptr(44, 42)[2];
  };
  EXPECT_LT(face_cue(350, 0), 32);
  EXPECT_GT(face_cue(550, 0), 128);
  EXPECT_GT(face_cue(350, 40), 128);
  EXPECT_GT(face_cue(350, 0, 1), 128);
}

TEST(Learned, StaysInRangeOnAnyShapeAndRate) {
  for (const cv::Size size : {cv::Size(1, 1), {3000, 8}, {9, 700}, {333, 351}}) {
    Shot shot;
    for (cv::RNG random(2); shot.size() < 3;) random.fill(shot.emplace_back(size), cv::RNG::UNIFORM, 0, 256);
    for (const double rate : {0.001, 2.0, 1000.0}) {
      const Map map = LastMap(shot, rate);
      EXPECT_TRUE(cv::checkRange(map, true, nullptr, 1e-12, 1.000001)) << size << rate;
    }
  }
}

TEST(Learned, Int8AgreesWithFloats) {
  const LearnedGaze& built_in = LearnedGaze::BuiltIn();
  const LearnedGaze exact(built_in.appearance().weights(), built_in.video().weights(),
                          {.precision = nn::Precision::kFloat});
  const Shot shot = DecodeWithFfmpeg(SamplePath("cockatoo.mp4"), {352, 200}, 8);
  FrameWindow window;
  std::shared_ptr<const TemporalSaliencyState> state;
  for (int index = 0; index < 8; ++index) {
    window =
        window.Advance(std::make_shared<Frame>(Picture::FromMat(shot[index]), std::chrono::milliseconds(50 * index)));
    state = exact.Follow(window, state);
  }
  EXPECT_GT(Correlation(state->map(), LastMap(shot, 20)), 0.98);
}

}  // namespace
}  // namespace fovea
