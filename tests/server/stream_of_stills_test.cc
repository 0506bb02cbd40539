#include "fovea/client/client.h"
#include "fovea/client/crop_stream.h"
#include "fovea/client/faces.h"
#include "tests/server/fixture.h"
#include "tests/support/portraits.h"

namespace fovea {
namespace {

// They have rising times and look alike, as the frames of a video do. The face is too small to show in 704 pixels.
std::vector<v1::Frame> StillsThatPassForAVideo() {
  std::vector<v1::Frame> stills;
  for (uint32_t i = 0; i < 3; ++i) {
    cv::Mat3b wall = PlainWall({2816, 160});
    PastePortrait(wall, {static_cast<int>(2000 + 6 * i), 40}, 64);
    stills.push_back(FrameOf(wall, i));
  }
  return stills;
}

class StreamOfStills : public testing::Test {
 protected:
  StreamOfStills() {
    for (const auto analysis : {v1::ANALYSIS_MAP, v1::ANALYSIS_FIXATIONS, v1::ANALYSIS_FACES, v1::ANALYSIS_BALLS}) {
      options_.add_analyses(analysis);
    }
    options_.mutable_crop()->set_aspect(2);
  }

  // Expects each answer's `part` to equal `part_alone` of PredictImage's answer.
  template <typename Stream>
  void ExpectAsAlone(auto open, const auto& part, const auto& part_alone) {
    open.set_stills(true);
    const auto answers = Exchange(*Stream::Open(server_.connection(), open).value(), stills_);
    ASSERT_EQ(answers.size(), stills_.size());
    for (size_t i = 0; i < answers.size(); ++i) {
      ASSERT_OK_AND_ASSIGN(const v1::Prediction alone, PredictImage(server_.connection(), stills_[i], options_));
      ASSERT_EQ(alone.faces_size(), 1);
      EXPECT_TRUE(part(answers[i]).SerializeAsString() == part_alone(alone).SerializeAsString()) << i;
      EXPECT_EQ(answers[i].frame().reset(), v1::RESET_FIRST_FRAME);
    }
  }

  TestServer server_;
  const std::vector<v1::Frame> stills_ = StillsThatPassForAVideo();
  v1::PredictOptions options_;
};

TEST_F(StreamOfStills, PredictGivesTheAnswersOfPredictImage) {
  v1::PredictRequest::Open open;
  *open.mutable_options() = options_;
  ExpectAsAlone<PredictStream>(open, std::identity(), std::identity());
}

TEST_F(StreamOfStills, DetectFindsAFaceThatVideoIsTooCoarseFor) {
  const auto face = [](const auto& answer) { return answer.faces().empty() ? v1::Face() : answer.faces(0); };
  ExpectAsAlone<DetectStream>(v1::DetectRequest::Open(), face, face);
  EXPECT_EQ(Exchange(*DetectStream::Open(server_.connection(), {}).value(), stills_).at(0).faces_size(), 0);
}

TEST_F(StreamOfStills, ComputeRemembersNoEarlierStill) {
  ExpectAsAlone<ComputeStream>(
      v1::ComputeRequest::Open(), [](const auto& answer) { return answer.maps(0); },
      [](const auto& alone) { return alone.map(); });
}

TEST_F(StreamOfStills, PlanCropCropsEachByItself) {
  v1::PlanCropRequest::Open open;
  *open.mutable_crop() = options_.crop();
  ExpectAsAlone<CropStream>(
      open, [](const auto& answer) { return answer.window(); }, [](const auto& alone) { return alone.crop(); });
}

TEST_F(StreamOfStills, LocateSearchesEachAfresh) {
  v1::MemorizeRequest request;
  *request.mutable_frame() = stills_[0];
  request.add_points()->set_x(2030);
  request.mutable_points(0)->set_y(70);
  ASSERT_OK_AND_ASSIGN(const auto memorized, server_.connection().Call<v1::MemorizeResponse>(request));
  v1::LocateRequest::Open open;
  *open.mutable_search()->mutable_remembered() = memorized.remembered();
  *options_.mutable_remembered() = open.search();
  const auto point = [](const auto& answer) { return answer.points(0); };
  ExpectAsAlone<LocateStream>(open, point, point);
}

}  // namespace
}  // namespace fovea
