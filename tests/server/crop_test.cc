#include "fovea/analyzer.h"
#include "fovea/client/crop_stream.h"
#include "fovea/client/retry.h"
#include "fovea/wire/convert.h"
#include "src/reframe/director.h"
#include "src/reframe/live_director.h"
#include "tests/server/packet_frames.h"
#include "tests/support/portraits.h"

namespace fovea {
namespace {

v1::PlanCropRequest::Open PortraitPlan() {
  v1::PlanCropRequest::Open open;
  open.mutable_crop()->set_aspect(9.0 / 16);
  return open;
}

v1::PredictRequest::Open LivePortrait() {
  v1::PredictRequest::Open open;
  open.mutable_options()->mutable_crop()->set_aspect(9.0 / 16);
  return open;
}

// A head on a wall. `face` gets its box.
v1::Frame HeadAt(int left, uint32_t index, cv::Rect* face = nullptr) {
  cv::Mat3b wall = PlainWall({352, 192});
  const Face pasted = PastePortrait(wall, {left, 40}, 80);
  if (face != nullptr) *face = pasted.box;
  return FrameOf(wall, index);
}

// Cheap to analyse, for long streams.
std::vector<v1::Frame> TinyFrames(size_t count, const std::function<int(size_t)>& left_of_spot) {
  std::vector<v1::Frame> frames;
  for (size_t i = 0; i < count; ++i) {
    cv::Mat3b wall = PlainWall({64, 32});
    wall(cv::Rect(left_of_spot(i), 12, 6, 6)) = cv::Vec3b(0, 0, 255);
    frames.push_back(FrameOf(wall, i));
    frames.back().set_source_width(640);
    frames.back().set_source_height(320);
    frames.back().set_time_seconds(0.25 * static_cast<double>(i));
  }
  return frames;
}

TEST(PlanCrop, AnswersEachFrameInOrderWithPredictsMap) {
  TestServer server;
  cv::Rect face;
  std::vector<v1::Frame> frames;
  for (uint32_t i = 0; i < 6; ++i) frames.push_back(HeadAt(250, i, &face));
  frames[3].clear_content();
  v1::PlanCropRequest::Open open = PortraitPlan();
  open.set_maps(true);
  const auto stream = CropStream::Open(server.connection(), open, /*frames_at_once=*/1).value();
  EXPECT_THAT(stream->info().models(),
              testing::ElementsAre(testing::StartsWith("learned@"), testing::StartsWith("learned-faces@")));
  const std::vector<v1::FrameCrop> crops = Exchange(*stream, frames);
  const std::vector<v1::Prediction> live =
      Exchange(*PredictStream::Open(server.connection(), LivePortrait()).value(), frames);
  ASSERT_EQ(crops.size(), frames.size());
  for (size_t i = 0; i < crops.size(); ++i) {
    EXPECT_EQ(crops[i].frame().SerializeAsString(), live[i].frame().SerializeAsString());
    EXPECT_TRUE(crops[i].map().values() == live[i].map().values());
    for (const cv::Rect window : {FromProto(crops[i].window()), FromProto(live[i].crop())}) {
      EXPECT_EQ(window.size(), i == 3 ? cv::Size() : cv::Size(108, 192));
      EXPECT_EQ(window & face, i == 3 ? cv::Rect() : face);
    }
  }
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(PlanCrop, AnswersALongShotWithinTheWindowThatItStates) {
  TestServer server;
  v1::PlanCropRequest request;
  *request.mutable_open() = PortraitPlan();
  const std::unique_ptr<ClientCall> call = server.connection().Start(*request.GetDescriptor());
  call->Write(request);
  v1::PlanCropResponse response;
  ASSERT_TRUE(call->Read(response).value());
  EXPECT_GT(response.opened().window(), Remit::kCropHeldFrames);
  EXPECT_GT(server.Metric("fovea_queued_bytes"), Remit::kCropHeldFrames * CropScene::kMaxBytes);
  request.mutable_frame();  // Bad frames are held like any other, and cost nothing.
  for (size_t i = 0; i < Remit::kCropHeldFrames; ++i) call->Write(request);
  ASSERT_TRUE(call->Read(response).value());
  EXPECT_TRUE(response.crop().frame().has_error());
  call->Cancel();
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(PlanCrop, TakesVideoPackets) {
  TestServer server;
  const ScratchFolder folder;
  const auto packets = PacketFrames(SmallClip(folder, "-frames:v 12 -c:v libx264 -bf 3"), v1::VIDEO_CODEC_H264);
  const auto crops = Exchange(*CropStream::Open(server.connection(), PortraitPlan(), 1).value(), packets);
  EXPECT_EQ(std::ranges::count_if(crops, &v1::FrameCrop::has_window), 12);
}

// The server answers such a packet only once the decoder cannot be holding it back any more.
TEST(PlanCrop, GetsPastPacketsBeforeTheFirstKeyFrameOneAtATime) {
  TestServer server;
  const ScratchFolder folder;
  auto packets = PacketFrames(SmallClip(folder, "-frames:v 70 -g 60 -sc_threshold 0"), v1::VIDEO_CODEC_H264);
  packets[1].mutable_packet()->set_codec(v1::VIDEO_CODEC_H264);
  packets[1].mutable_packet()->set_extradata(packets[0].packet().extradata());
  packets.erase(packets.begin());
  const auto crops = Exchange(*CropStream::Open(server.connection(), PortraitPlan(), 1).value(), packets);
  EXPECT_EQ(crops.size(), 69);
  EXPECT_EQ(std::ranges::count_if(crops, &v1::FrameCrop::has_window), 10);
}

TEST(PlanCrop, RefusesWhatItCannotDo) {
  TestServer server({.total_bytes = 8 * kMebibyte});
  const auto refusal = [&](const std::function<void(v1::PlanCropRequest::Open&)>& change) {
    v1::PlanCropRequest::Open open = PortraitPlan();
    change(open);
    return CropStream::Open(server.connection(), open).status().ToString();
  };
  server.connection().patience().set_seconds(0);
  using testing::HasSubstr;
  EXPECT_THAT(refusal([](auto& open) { open.clear_crop(); }), HasSubstr("aspect is 0"));
  EXPECT_THAT(refusal([](auto& open) { open.mutable_crop()->mutable_handover(); }), HasSubstr("handover"));
  EXPECT_THAT(refusal([](auto& open) { open.set_overload(v1::OVERLOAD_LATEST); }), HasSubstr("ask Predict"));
  EXPECT_THAT(refusal([](auto& open) { open.set_maps(true); }), HasSubstr("--max-total-bytes"));
  EXPECT_EQ(refusal([](auto&) {}), "OK");
}

TEST(PredictImage, CropsAStillAsPlanCropDoes) {
  TestServer server;
  cv::Rect face;
  const v1::Frame frame = HeadAt(20, 0, &face);
  const cv::Rect window = FromProto(PredictImage(server.connection(), frame, LivePortrait().options()).value().crop());
  EXPECT_EQ(window & face, face);
  EXPECT_EQ(
      window,
      FromProto(Exchange(*CropStream::Open(server.connection(), PortraitPlan()).value(), {frame}).at(0).window()));
}

TEST(LiveCrop, GoesByTheClientsOwnTimesThoughTheyAreFinerThanMicroseconds) {
  Analyzer cues = Analyzer::Create({.analyses = {"crop"}, .saliency = {"achanta"}}).value();
  LiveDirector exact(Remit::OfCrop(9.0 / 16)), rounded(Remit::OfCrop(9.0 / 16));
  std::vector<cv::Rect> expected, if_rounded, served;
  std::vector<v1::Frame> frames;
  for (int i = 0; i < 180; ++i) {
    cv::Mat3b wall = PlainWall({64, 32});
    wall(cv::Rect(8 + std::abs(i % 96 - 48), 12, 6, 6)) = cv::Vec3b(0, 0, 255);
    Picture picture = Picture::FromMat(wall);
    picture.geometry.source_size = {1 << 20, 1 << 19};  // So that the slightest change moves a window by a pixel.
    const std::chrono::duration<double> time(i / 30.0);
    frames.emplace_back(ToProto({picture}, i)).set_time_seconds(time.count());
    CropScene scene = *cues.Analyze(picture, std::chrono::round<Timestamp>(time)).value().crop_scene;
    if_rounded.push_back(WindowOf(rounded.Next(scene)));
    scene.seconds = time.count();
    expected.push_back(WindowOf(exact.Next(scene)));
  }
  ASSERT_NE(expected, if_rounded);
  TestServer server;
  v1::PredictRequest::Open open = LivePortrait();
  open.mutable_options()->mutable_model()->set_name("achanta");
  for (const v1::Prediction& answer : Exchange(*PredictStream::Open(server.connection(), open).value(), frames))
    served.push_back(FromProto(answer.crop()));
  EXPECT_EQ(served, expected);
}

TEST(LiveCrop, GivesTheHandedOverWindowUpToItsTimeAndNotAMomentLonger) {
  TestServer server;
  const cv::Rect earlier(40, 40, 18, 32);
  for (const double time : {0.25, 0.2499999}) {
    v1::PredictRequest::Open open = LivePortrait();
    v1::CropHandover& handover = *open.mutable_options()->mutable_crop()->mutable_handover();
    handover.set_time_seconds(time);
    *handover.mutable_window() = ToCropWindow(earlier);
    const auto answers =
        Exchange(*PredictStream::Open(server.connection(), open).value(), TinyFrames(2, [](size_t) { return 12; }));
    EXPECT_EQ(FromProto(answers.at(0).crop()), earlier);
    EXPECT_EQ(FromProto(answers.at(1).crop()) == earlier, time == 0.25);
  }
}

// The server is replaced once `answered` frames have their windows and `sent` have been sent. The spot has moved a
// little by then, so a window that started afresh would start elsewhere.
template <typename Stream, typename Open, typename WindowOf>
void ExpectNoJumpOnResuming(const Open& open, WindowOf window_of, size_t answered, size_t sent, int shift) {
  const ScratchFolder scratch;
  const ServerOptions options{.listen = "unix:" + (scratch / "socket"), .workers = 2, .state = scratch / "state"};
  std::unique_ptr<Server> server = Server::Start(options).value();
  const auto stream = Stream::Open(Connection::To(options.listen), open).value();
  const auto frames = TinyFrames(sent + 6, [&](size_t i) { return i < sent / 2 ? 12 : 12 + shift; });
  std::atomic<size_t> received = 0;
  const std::jthread sender([&] {
    for (size_t i = 0; i < frames.size(); ++i) {
      if (i == sent) {
        EXPECT_TRUE(Eventually([&] { return received >= answered; }));
        server.reset();
        server = Server::Start(options).value();
      }
      EXPECT_EQ(stream->Send(frames[i]), Sent::kYes);
    }
    stream->CloseSending();
  });
  int left = 0;
  int resumed = 0;
  for (; const auto answer = stream->Receive().value(); ++received) {
    EXPECT_EQ(answer->frame().index(), received);
    const int now = std::invoke(window_of, *answer).x();
    const int before = std::exchange(left, now);
    if (answer->frame().reset() != v1::RESET_RESUMED) continue;
    EXPECT_NEAR(now, before, 2);
    ++resumed;
  }
  EXPECT_EQ(received, frames.size());
  EXPECT_EQ(resumed, 1);
}

TEST(CropResuming, PlannedWindowsDoNotJump) {
  v1::PlanCropRequest::Open open = PortraitPlan();
  open.mutable_model()->set_name("achanta");
  ExpectNoJumpOnResuming<CropStream>(open, &v1::FrameCrop::window, /*answered=*/40, /*sent=*/84, /*shift=*/2);
}

// The shot is too short to be settled before its end, so all of its frames are held.
TEST(CropResuming, KeepsThumbnailsThatGiveTheSameMaps) {
  constexpr uint32_t kFrames = 12;
  const ScratchFolder scratch;
  const ServerOptions options{.listen = "unix:" + (scratch / "socket"), .workers = 2, .state = scratch / "state"};
  std::unique_ptr<Server> server = Server::Start(options).value();
  v1::PlanCropRequest::Open open = PortraitPlan();
  open.set_maps(true);
  cv::Mat3b wall = PlainWall({1280, 720});
  const cv::Rect face = PastePortrait(wall, {100, 200}, 240).box;
  std::vector<v1::Frame> frames;
  for (uint32_t i = 0; i < kFrames; ++i) frames.push_back(FrameOf(wall, i));
  const auto unbroken = Exchange(*CropStream::Open(Connection::To(options.listen), open).value(), frames);

  const auto stream = CropStream::Open(Connection::To(options.listen), open).value();
  const std::jthread sender([&] {
    for (const v1::Frame& frame : frames) EXPECT_EQ(stream->Send(frame), Sent::kYes);
    server.reset();
    ServerOptions only_thumbnails = options;
    only_thumbnails.limits.frame.max_side = 640;
    server = Server::Start(only_thumbnails).value();
    stream->CloseSending();
  });
  for (const v1::FrameCrop& expected : unbroken) {
    const v1::FrameCrop answer = stream->Receive().value().value();
    EXPECT_EQ(answer.frame().index(), expected.frame().index());
    EXPECT_EQ(answer.frame().time_seconds(), expected.frame().time_seconds());
    EXPECT_TRUE(answer.map().values() == expected.map().values()) << answer.frame().error().message();
    EXPECT_EQ(FromProto(answer.window()) & face, face);
  }
}

TEST(CropResuming, LiveWindowsDoNotJump) {
  v1::PredictRequest::Open open = LivePortrait();
  open.mutable_options()->mutable_model()->set_name("achanta");
  ExpectNoJumpOnResuming<PredictStream>(open, &v1::Prediction::crop, /*answered=*/24, /*sent=*/24, /*shift=*/1);
}

}  // namespace
}  // namespace fovea
