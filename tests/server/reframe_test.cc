#include <google/protobuf/text_format.h>

#include "src/payload/edit_plan.h"
#include "src/payload/scene.h"
#include "tests/server/fixture.h"

namespace fovea {
namespace {

class PlanEditRpc : public testing::Test {
 protected:
  // A face, which is on the left in even shots and on the right in odd ones.
  static CropScene FaceScene(int frame, int shot_frames) {
    const bool left = frame / shot_frames % 2 == 0;
    CropScene scene{.seconds = frame / 25.0, .display_size = {1280, 720}, .follows_cut = frame % shot_frames == 0};
    scene.gaze = cv::Mat1b(9, 16, uchar{5});
    scene.gaze(3, left ? 2 : 13) = 255;
    scene.faces = {
        {.id = 1 + static_cast<uint32_t>(frame / shot_frames), .box = {left ? 120.F : 1000.F, 180, 160, 200}}};
    return scene;
  }

  static std::vector<std::string> FaceScenes(int frames, int shot_frames) {
    std::vector<std::string> scenes;
    for (int frame = 0; frame < frames; ++frame) scenes.push_back(SerializeScene(FaceScene(frame, shot_frames)));
    return scenes;
  }

  static std::unique_ptr<ClientCall> Start(const TestServer& server, const std::string& first_request) {
    std::unique_ptr<ClientCall> call = server.connection().Start(*v1::PlanEditRequest::descriptor());
    v1::PlanEditRequest request;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(first_request, &request));
    call->Write(request);
    return call;
  }

  absl::StatusOr<std::vector<EditPlan>> Plan(const std::string& open, const std::vector<std::string>& scenes,
                                             size_t batch = 256) {
    const std::unique_ptr<ClientCall> call = Start(server_, "open {" + open + "}");
    FOVEA_RETURN_IF_ERROR(call->ReadReply<v1::PlanEditResponse>().status());
    for (size_t sent = 0; sent < scenes.size();) {
      v1::PlanEditRequest request;
      for (size_t i = 0; i < batch && sent < scenes.size(); ++i) request.mutable_scenes()->add_scenes(scenes[sent++]);
      call->Write(request);
      FOVEA_ASSIGN_OR_RETURN(const auto receipt, call->ReadReply<v1::PlanEditResponse>());
      EXPECT_EQ(receipt.taken(), sent);
    }
    call->CloseWriting();
    std::map<uint32_t, v1::EditPlan> merged;
    for (v1::PlanEditResponse response;; merged[response.part().index()].MergeFrom(response.part().plan())) {
      FOVEA_ASSIGN_OR_RETURN(const bool more, call->Read(response));
      if (!more) break;
      part_bytes_.push_back(response.ByteSizeLong());
    }
    std::vector<EditPlan> plans;
    for (const auto& [index, plan] : merged) {
      FOVEA_ASSIGN_OR_RETURN(plans.emplace_back(), FromProto(plan));
    }
    return plans;
  }

  static bool Shows(const EditPlan& plan, int frame, const cv::Rect2d& box) {
    return std::ranges::any_of(plan.SegmentAt(frame).PanesAt(frame), [&](const Pane& pane) {
      return pane.source.contains(box.tl()) && pane.source.contains(box.br());
    });
  }

  static constexpr const char* kTall = "plans { aspect: 0.5625 }";
  TestServer server_;
  std::vector<size_t> part_bytes_;
};

TEST_F(PlanEditRpc, GivesAPlanForEachAspect) {
  ASSERT_OK_AND_ASSIGN(const auto plans, Plan("plans { aspect: 0.5625 layouts: LAYOUT_WINDOW } "
                                              "plans { aspect: 1 layouts: LAYOUT_FIT backdrop: BACKDROP_BLACK }",
                                              FaceScenes(100, 50), /*batch=*/7));
  ASSERT_EQ(plans.size(), 2);
  EXPECT_EQ(plans[0].source, (PlanSource{{1280, 720}, 100, 4}));
  for (int frame = 0; frame < 100; ++frame) {
    EXPECT_TRUE(Shows(plans[0], frame, FaceScene(frame, 50).faces[0].box)) << frame;
    EXPECT_EQ(plans[0].SegmentAt(frame).layout, Layout::kWindow);
    EXPECT_EQ(plans[1].SegmentAt(frame).layout, Layout::kFit);
  }
  EXPECT_EQ(plans[1].aspect, 1);
  EXPECT_EQ(plans[1].backdrop, Backdrop::kBlack);
  EXPECT_EQ(server_.Metric(R"(fovea_frames_total{rpc="ReframeService/PlanEdit"})"), 100);
}

TEST_F(PlanEditRpc, PlansAStill) {
  const std::string open = std::string("still: true ") + kTall;
  ASSERT_OK_AND_ASSIGN(const auto plans, Plan(open, FaceScenes(1, 1)));
  EXPECT_EQ(plans.at(0).source.frames, 1);
  EXPECT_TRUE(Shows(plans[0], 0, FaceScene(0, 1).faces[0].box));
  EXPECT_THAT(Plan(open, FaceScenes(2, 1)), StatusIs(Code::kInvalidArgument, "a still has one scene"));
}

TEST_F(PlanEditRpc, KeepsTheNumbersOfFramesAfterOnesWithoutAScene) {
  std::vector<std::string> scenes = FaceScenes(100, 50);
  for (const int frame : {0, 1, 20, 99}) scenes[frame].clear();
  ASSERT_OK_AND_ASSIGN(const auto plans, Plan(kTall, scenes));
  EXPECT_EQ(plans.at(0).source.frames, 100);
  EXPECT_EQ(plans[0].SegmentAt(50).frames.first, 50);
  for (const int frame : {0, 20, 99}) EXPECT_TRUE(Shows(plans[0], frame, FaceScene(frame, 50).faces[0].box)) << frame;
  EXPECT_THAT(Plan(kTall, {"", ""}), StatusIs(Code::kInvalidArgument, "none of the 2 frames had a scene"));
}

TEST_F(PlanEditRpc, GivesAValidPlanWhateverTheTimesAndSizes) {
  std::vector<std::string> scenes;
  cv::RNG random(1);
  for (int frame = 0; frame < 300; ++frame) {
    CropScene scene = FaceScene(frame, 40);
    scene.seconds = std::array{scene.seconds, 0.0, -1e12, 1e12, 5 - scene.seconds}[frame / 20 % 5];
    if (frame > 200) scene.display_size = {random.uniform(1280, 1300), random.uniform(720, 4000)};
    scenes.push_back(SerializeScene(scene));
  }
  ASSERT_OK_AND_ASSIGN(const auto plans,
                       Plan("plans { aspect: 0.01 } plans { aspect: 1 } plans { aspect: 100 }", scenes));
  EXPECT_EQ(plans.at(2).source.frames, 300);
}

TEST_F(PlanEditRpc, SendsALongPlanInParts) {
  constexpr int kShots = 12'000;
  ASSERT_OK_AND_ASSIGN(const auto plans, Plan("plans { aspect: 0.5625 layouts: LAYOUT_FIT }", FaceScenes(kShots, 1)));
  EXPECT_EQ(plans.at(0).segments.size(), kShots);
  EXPECT_THAT(part_bytes_,
              testing::AllOf(testing::SizeIs(testing::Gt(1)), testing::Each(testing::Lt(1.1 * kMebibyte))));
}

TEST_F(PlanEditRpc, RefusesBadRequests) {
  const auto refused = [](const char* message) { return StatusIs(Code::kInvalidArgument, message); };
  EXPECT_THAT(Plan("", {}), refused("give from 1 to 16 aspects"));
  EXPECT_THAT(Plan("plans { aspect: 1 } plans {}", {}), refused("plans[1]: "));
  EXPECT_THAT(Plan("plans { aspect: 1 layouts: 9 }", {}), refused("not a layout"));
  EXPECT_THAT(Plan("plans { aspect: 1 margins { left: nan } }", {}), refused("margin"));
  std::vector<std::string> scenes = FaceScenes(257, 50);
  EXPECT_THAT(Plan(kTall, scenes, 257), refused("at most 256"));
  scenes[3] = "not a scene";
  EXPECT_THAT(Plan(kTall, scenes), refused("frame 3: it is not a scene"));
  EXPECT_THAT(Start(server_, "scenes {}")->ReadReply<v1::PlanEditResponse>(), refused("`open` first"));
}

TEST_F(PlanEditRpc, CountsItsMemory) {
  const TestServer small({.total_bytes = 128 * kMebibyte});
  const std::string open = std::string("open {") + kTall + "}";
  std::vector<std::unique_ptr<ClientCall>> calls;
  absl::Status status;
  while (status.ok() && calls.size() < 30) {
    status = calls.emplace_back(Start(small, open))->ReadReply<v1::PlanEditResponse>().status();
  }
  EXPECT_GT(calls.size(), 1);
  EXPECT_THAT(status, StatusIs(Code::kResourceExhausted, "planning an edit takes"));
  calls.clear();
  EXPECT_TRUE(Eventually([&] { return Start(small, open)->ReadReply<v1::PlanEditResponse>().ok(); }));
}

}  // namespace
}  // namespace fovea
