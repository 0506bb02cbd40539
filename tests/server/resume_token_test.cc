#include "fovea/client/faces.h"
#include "fovea/internal/v1/resume_token.pb.h"
#include "src/store/version.h"
#include "tests/server/fixture.h"
#include "tests/server/import_fusion.h"
#include "tests/support/portraits.h"

namespace fovea {
namespace {

using testing::ElementsAre;

v1::PredictRequest::Open OpenWithToken(const std::string& model, const std::string& token) {
  v1::PredictRequest::Open open = TestServer::OpenRequest(model, v1::OVERLOAD_LOSSLESS).open();
  open.set_resume_token(token);
  return open;
}

TEST(ResumeToken, ModelsAreListedByRoleWithTheirChecksums) {
  TestServer server;
  ASSERT_OK(AddLabVersion(server.connection(), "pqft"));
  v1::PredictRequest::Open open = OpenWithToken("lab", "");
  open.mutable_options()->add_analyses(v1::ANALYSIS_BALLS);
  open.mutable_options()->add_analyses(v1::ANALYSIS_FACES);
  ASSERT_OK_AND_ASSIGN(const auto stream, PredictStream::Open(server.connection(), open));
  std::vector<std::pair<v1::ModelRole, std::string>> listed;
  for (const v1::PinnedModel& model : stream->info().pinned_models())
    listed.emplace_back(model.role(), model.reference());
  EXPECT_THAT(listed, ElementsAre(std::pair(v1::MODEL_ROLE_SALIENCY, "lab@1"),
                                  std::pair(v1::MODEL_ROLE_FACES, "learned-faces@2"),
                                  std::pair(v1::MODEL_ROLE_TRAJECTORY, "physics@1")));
  EXPECT_EQ(stream->info().pinned_models(0).sha256(), Sha256(FusionOfOne("pqft").payload));
}

TEST(ResumeToken, KeepsTwoVersionsOfOneModelApartOnAnotherServer) {
  const ScratchFolder scratch;
  TestServer first({}, 1, scratch / "state"), second({}, 1, scratch / "state");
  ASSERT_OK(AddLabVersion(first.connection(), "pqft"));
  ASSERT_OK(AddLabVersion(first.connection(), "center"));
  v1::ComputeRequest::Open open;
  open.add_models()->set_name("lab@1");
  open.add_models()->mutable_fusion()->add_members()->set_model("center");
  open.mutable_models(1)->mutable_fusion()->mutable_members(0)->set_weight(1);
  open.add_models()->set_name("lab");
  open.set_resume_token(ComputeStream::Open(first.connection(), open).value()->info().resume_token());
  ASSERT_OK(AddLabVersion(first.connection(), "gbvs"));
  ASSERT_OK_AND_ASSIGN(const auto resumed, ComputeStream::Open(second.connection(), open));
  EXPECT_THAT(resumed->info().models(), ElementsAre("lab@1", "custom-fusion", "lab@2"));
}

TEST(ResumeToken, PinsTheVersionsOfPredictImages) {
  TestServer server;
  ASSERT_OK(AddLabVersion(server.connection(), "pqft"));
  v1::PredictImagesRequest request;
  request.mutable_options()->mutable_model()->set_name("lab");
  *request.add_frames() = SampleFrames(1)[0];
  request.set_resume_token(server.Open("lab")->info().resume_token());
  ASSERT_OK(AddLabVersion(server.connection(), "center"));
  EXPECT_THAT(server.connection().Call<v1::PredictImagesResponse>(request).value().models(), ElementsAre("lab@1"));
}

TEST(ResumeToken, ComesOnlyWithAnswersThatChangeIt) {
  TestServer server;
  cv::Mat3b wall = PlainWall({256, 192});
  PastePortrait(wall, {150, 20}, 90);
  v1::DetectRequest open;
  open.mutable_open();
  for (const uint32_t id : {1, 2, 3}) {
    const auto call = server.connection().Start(*v1::DetectRequest::descriptor());
    call->Write(open);
    v1::DetectResponse response;
    ASSERT_OK(call->ReadReply(response));
    for (uint32_t i = 0; i < 4; ++i) {
      v1::DetectRequest request;
      *request.mutable_frame() = FrameOf(wall, i);
      call->Write(request);
      ASSERT_OK(call->ReadReply(response));
      ASSERT_EQ(response.faces().faces_size(), 1);
      EXPECT_EQ(response.faces().faces(0).id(), id);
      EXPECT_EQ(response.resume_token().empty(), i > 0);
      if (i == 0) open.mutable_open()->set_resume_token(response.resume_token());
    }
  }
}

TEST(ResumeToken, IsRefusedUnlessAServerCouldHaveGivenItForTheseOptions) {
  TestServer server;
  const std::string token = server.Open("pqft")->info().resume_token();
  const auto open = [&](const std::string& model, const std::string& bytes) {
    return PredictStream::Open(server.connection(), OpenWithToken(model, bytes)).status();
  };
  const auto changed = [&](const std::function<void(internal::v1::ResumeToken&)>& change) {
    internal::v1::ResumeToken parsed;
    EXPECT_TRUE(parsed.ParseFromString(token));
    change(parsed);
    return parsed.SerializeAsString();
  };
  EXPECT_OK(open("pqft", token));
  EXPECT_THAT(open("gbvs", token), StatusIs(Code::kInvalidArgument, "a stream with pqft@1, but the options name gbvs"));
  for (const std::string& bad : {
           std::string("no token"),
           token.substr(0, token.size() - 1),
           changed([](auto& parsed) { parsed.clear_format(); }),
           changed([](auto& parsed) { parsed.set_last_track_id(UINT32_MAX); }),
           changed([](auto& parsed) { parsed.mutable_models(0)->set_reference("pqft@default"); }),
           changed([](auto& parsed) { parsed.mutable_models(0)->set_sha256(std::string(10'000, 'a')); }),
           changed([](auto& parsed) { parsed.mutable_crop()->mutable_window()->set_w(-2); }),
       }) {
    EXPECT_THAT(open("pqft", bad), StatusIs(Code::kInvalidArgument, "resume_token is not one that a server gave"));
  }
  EXPECT_THAT(open("", changed([](auto& parsed) { parsed.mutable_models(0)->set_reference("learned-faces@2"); })),
              StatusIs(Code::kInvalidArgument, "choose a saliency model"));
}

}  // namespace
}  // namespace fovea
