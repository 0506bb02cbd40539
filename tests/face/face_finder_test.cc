#include "src/face/face_finder.h"

#include <gmock/gmock.h>

#include "tests/support/portraits.h"

namespace fovea {
namespace {

// Returns the detections that the test has set.
class ScriptedDetector : public FaceDetector {
 public:
  std::vector<Face> Detect(const cv::Mat3b& /*picture*/, const FaceSearch& search) const override {
    std::vector<Face> faces = answer;
    std::erase_if(faces, [&](const Face& face) { return face.score < search.min_score; });
    return faces;
  }
  float smallest_face() const override { return 16; }
  float default_min_score() const override { return 0.5; }

  std::vector<Face> answer;
};

class FaceFinderTest : public testing::Test {
 protected:
  // Shows the portrait at any fraction of a pixel. The detector then sees it with this score and this error.
  void Place(cv::Point2f corner, float scale, float score = 0.9F, cv::Point2f error = {}) {
    const cv::Point2f shift = MoveFace({}, {scale, scale}, corner).mouth;
    cv::warpAffine(smooth_portrait_, picture_, cv::Matx23f(scale, 0, shift.x, 0, scale, shift.y), picture_.size(),
                   cv::INTER_LINEAR, cv::BORDER_TRANSPARENT);
    truth_ = MoveFace(kPortraitFace, {scale, scale}, corner);
    detector_->answer.emplace_back(MoveFace(truth_, {1, 1}, error)).score = score;
  }

  std::vector<TrackedFace> Next(double interval = 1.0 / 30) {
    const auto time = std::chrono::duration_cast<Timestamp>(std::chrono::duration<double>(now_ += interval));
    window_ = window_.Advance(std::make_shared<const Frame>(Picture::FromMat(picture_), time, finder_.detail()));
    FaceFinder::Work work = finder_.Plan(window_);
    finder_.Measure(window_, work);
    was_key_frame_ = work.key_frame;
    picture_ = PlainWall(picture_.size());
    detector_->answer.clear();
    return finder_.Update(window_, work);
  }

  const cv::Mat3b smooth_portrait_ = [] {
    cv::Mat3b smooth;
    cv::blur(Portrait(), smooth, {3, 3});
    return smooth;
  }();
  const std::shared_ptr<ScriptedDetector> detector_ = std::make_shared<ScriptedDetector>();
  FaceFinder finder_{detector_, {}};
  FrameWindow window_;
  cv::Mat3b picture_ = PlainWall({352, 200});
  Face truth_;
  double now_ = 0;
  bool was_key_frame_ = false;
};

TEST_F(FaceFinderTest, KeyFramesAreRareYetNoFaceWaitsOver100Ms) {
  for (const auto& [rate, spacing] : {std::pair(5.0, 1), {15, 1}, {24, 2}, {29.97, 3}, {60, 6}, {120, 12}}) {
    window_ = {};
    for (int frame = 0; frame <= 2 * spacing; ++frame) {
      Next(1 / rate);
      EXPECT_EQ(was_key_frame_, frame % spacing == 0) << rate << " " << frame;
    }
    EXPECT_LE((spacing - 1) / rate, 0.1);
  }
}

TEST_F(FaceFinderTest, FollowsMotionAndZoomWithoutLagAndDampsTheDetectorsNoise) {
  cv::RNG random(1);
  cv::Point2f last_error;
  double jitter = 0, noise = 0;
  for (int frame = 0; frame < 45; ++frame) {
    const auto t = static_cast<float>(frame);
    const cv::Point2f error = frame == 0 ? cv::Point2d() : cv::Point2d(random.gaussian(2), random.gaussian(2));
    Place({120 + 100 * std::sin(t / 7), 20 + t}, 0.4F + t / 150, 0.9F, error);
    const std::vector<TrackedFace> faces = Next();
    ASSERT_EQ(faces.size(), 1) << frame;
    EXPECT_EQ(faces[0].id, 1);
    EXPECT_NEAR(faces[0].face.box.width, truth_.box.width, 1.5);
    const cv::Point2f off = faces[0].face.mouth - truth_.mouth;
    EXPECT_LT(cv::norm(off), 2.5) << frame;  // The face moves up to 14 pixels a frame.
    jitter += cv::norm(off - std::exchange(last_error, off));
    noise += cv::norm(error);
  }
  EXPECT_LT(jitter, noise / 5);
}

TEST_F(FaceFinderTest, AFaceSurvivesOneMissButNotTwo) {
  std::string seen;
  for (const float score : {0.9F, 0.F, 0.9F, 0.3F, 0.3F, 0.F, 0.F, 0.9F}) {
    Place({50, 50}, 0.5, score);
    const std::vector<TrackedFace> faces = Next(0.1);
    seen += faces.empty() ? "-" : std::to_string(faces[0].id);
  }
  EXPECT_EQ(seen, "111111-1");
}

TEST_F(FaceFinderTest, AFaceThatVanishesLeavesNoGhostAndItsIdIsNotReused) {
  Place({50, 50}, 0.5);
  ASSERT_EQ(Next().size(), 1);
  EXPECT_THAT(Next(), testing::IsEmpty());
  EXPECT_FALSE(was_key_frame_);
  Next(1);
  Place({50, 50}, 0.5);
  EXPECT_EQ(Next(0.1).at(0).id, 2);
  window_ = {};
  Place({50, 50}, 0.5);
  EXPECT_EQ(Next().at(0).id, 3);
}

TEST_F(FaceFinderTest, FacesThatPassEachOtherKeepTheirIds) {
  for (int frame = 0; frame < 30; ++frame) {
    const auto step = static_cast<float>(8 * frame);
    Place({10 + step, 20}, 0.45F, 0.9F);
    Place({250 - step, 90}, 0.45F, 0.8F);
    const std::vector<TrackedFace> faces = Next();
    ASSERT_EQ(faces.size(), 2);
    EXPECT_EQ(faces[1].id, 2);
    EXPECT_TRUE(IsSameFace(faces[1].face, truth_));
  }
}

TEST_F(FaceFinderTest, TheDetailFollowsFromTheSmallestFace) {
  EXPECT_EQ(LongSide(finder_.detail()), 704);
  for (const auto& [share, side] : {std::pair(0.5F, 704), {0.02F, 1408}, {0.005F, 5632}, {0.F, 11264}})
    EXPECT_EQ(LongSide(FaceFinder(detector_, {.smallest_face = share}).detail()), side);
}

}  // namespace
}  // namespace fovea
