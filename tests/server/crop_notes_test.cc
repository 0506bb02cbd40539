#include "fovea/client/crop_stream.h"
#include "tests/server/fixture.h"
#include "tests/support/portraits.h"

namespace fovea {
namespace {

class PlanCropNotes : public testing::Test {
 protected:
  struct Replies {
    std::vector<v1::CropNotes> notes;
    std::vector<std::string> crops;
    absl::Status ending;
  };

  // A head between black bars, which a cut takes to the other side.
  static std::vector<v1::PlanCropRequest> Clip(uint32_t frames) {
    std::vector<v1::PlanCropRequest> requests(frames);
    for (uint32_t i = 0; i < frames; ++i) {
      const bool cut = i >= frames / 2;
      cv::Mat3b wall = PlainWall(cut ? cv::Size(320, 192) : cv::Size(352, 192));
      PastePortrait(wall, {cut ? 20 : 230 + static_cast<int>(i), 50}, 80);
      wall.rowRange(0, 16) = cv::Vec3b();
      wall.rowRange(176, 192) = cv::Vec3b();
      *requests[i].mutable_frame() = FrameOf(wall, i);
    }
    return requests;
  }

  Replies Plan(const std::vector<v1::PlanCropRequest>& frames, bool maps = true) {
    v1::PlanCropRequest open;
    open.mutable_open()->mutable_crop()->set_aspect(9.0 / 16);
    open.mutable_open()->set_maps(maps);
    open.mutable_open()->set_receipts(true);
    open.mutable_open()->set_notes(true);
    const std::unique_ptr<ClientCall> call = server_.connection().Start(*open.GetDescriptor());
    call->Write(open);
    for (const v1::PlanCropRequest& frame : frames) call->Write(frame);
    call->CloseWriting();
    Replies replies;
    for (v1::PlanCropResponse response;;) {
      const absl::StatusOr<bool> more = call->Read(response);
      replies.ending = more.status();
      if (!more.value_or(false)) return replies;
      if (response.has_notes()) replies.notes.push_back(response.notes());
      if (response.has_crop()) replies.crops.push_back(response.crop().SerializeAsString());
    }
  }

  TestServer server_;
};

TEST_F(PlanCropNotes, GiveTheSamePlanAsTheFrames) {
  std::vector<v1::PlanCropRequest> frames = Clip(12);
  const Replies first = Plan(frames);
  ASSERT_EQ(first.notes.size(), frames.size());
  EXPECT_EQ(first.notes[0].faces_size(), 4);
  EXPECT_GE(first.notes[0].bars(1), 16);
  for (size_t i = 0; i < frames.size(); ++i) {
    *frames[i].mutable_notes() = first.notes[i];
    if (i < 9) frames[i].mutable_frame()->clear_content();
  }
  const Replies second = Plan(frames);
  EXPECT_OK(second.ending);
  EXPECT_TRUE(second.crops == first.crops);
  EXPECT_EQ(server_.Metric(R"(fovea_frames_total{rpc="GazeService/PlanCrop"})"), 12 + 3);
}

TEST_F(PlanCropNotes, AreRefusedOnceChanged) {
  v1::PlanCropRequest sound;
  *sound.mutable_notes() = Plan(Clip(1)).notes.at(0);
  sound.mutable_frame();
  EXPECT_OK(Plan({sound}).ending);
  EXPECT_THAT(Plan({sound}, /*maps=*/false).ending, StatusIs(Code::kInvalidArgument, "too large"));
  const std::vector<void (*)(v1::CropNotes&)> changes = {
      [](v1::CropNotes& notes) { notes.Clear(); },
      [](v1::CropNotes& notes) { notes.clear_gaze_down(); },
      [](v1::CropNotes& notes) { notes.mutable_gaze_across()->Truncate(1); },
      [](v1::CropNotes& notes) { notes.set_gaze_across(1, NAN); },
      [](v1::CropNotes& notes) { notes.set_gaze_across(1, 1); },
      [](v1::CropNotes& notes) { notes.set_contrast(-1); },
      [](v1::CropNotes& notes) { notes.mutable_crop()->mutable_frame()->set_skipped(true); },
      [](v1::CropNotes& notes) { notes.add_faces(1); },
      [](v1::CropNotes& notes) { notes.set_faces(2, 0); },
      [](v1::CropNotes& notes) { notes.set_faces(0, INFINITY); },
      [](v1::CropNotes& notes) { notes.mutable_bars()->RemoveLast(); },
      [](v1::CropNotes& notes) { notes.set_bars(0, 353); },
      [](v1::CropNotes& notes) { notes.mutable_crop()->mutable_frame()->set_width(UINT_MAX); },
      [](v1::CropNotes& notes) { notes.mutable_crop()->mutable_frame()->set_time_seconds(NAN); }};
  for (size_t i = 0; i < changes.size(); ++i) {
    v1::PlanCropRequest changed = sound;
    changes[i](*changed.mutable_notes());
    EXPECT_THAT(Plan({changed}).ending, StatusIs(Code::kInvalidArgument, "as an earlier stream gave")) << i;
  }
  sound.mutable_frame()->mutable_packet();
  EXPECT_THAT(Plan({sound}).ending, StatusIs(Code::kInvalidArgument, "takes no notes"));
  EXPECT_TRUE(server_.BecomesIdle());
}

TEST(ReplayLog, KeepsOnlyNotesOfFramesBeforeTheWarmUp) {
  ReplayLog log(2);
  std::vector<std::weak_ptr<v1::PlanCropRequest>> sent;
  for (uint32_t serial = 0; serial < 6; ++serial) {
    const auto request = std::make_shared<v1::PlanCropRequest>();
    request->mutable_frame()->set_still("pixels");
    log.Add(request, *request->mutable_frame());
    log.TakeUnsent();
    sent.push_back(request);
    if (serial == 5) break;  // It has no receipt yet.
    const auto noted = std::make_shared<v1::PlanCropRequest>();
    noted->mutable_notes()->add_faces(1);
    noted->mutable_frame()->set_index(serial);
    log.Note(noted, *noted->mutable_frame());
  }
  for (int breaks = 0; breaks < 2; ++breaks) {
    ASSERT_TRUE(log.Rewind());
    for (uint32_t serial = 0; serial < 6; ++serial) {
      const auto request = std::static_pointer_cast<v1::PlanCropRequest>(log.TakeUnsent());
      EXPECT_EQ(request->frame().index(), serial);
      EXPECT_EQ(request->frame().has_still(), serial >= 3);
      EXPECT_EQ(sent[serial].expired(), serial < 3);
      EXPECT_EQ(request->notes().faces_size(), serial < 5 ? 1 : 0);
    }
  }
}

}  // namespace
}  // namespace fovea
