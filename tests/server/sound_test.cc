#include "fovea/analyzer.h"
#include "server/frames/frame_intake.h"
#include "src/store/sqlite/state_folder.h"
#include "src/wire/dropped_sound.h"
#include "tests/server/packet_frames.h"
#include "tests/support/clicks.h"

namespace fovea {
namespace {

void SetSound(v1::Frame& frame, const Sound& sound) { *frame.mutable_sound() = ToProto({.sound = sound}, 0).sound(); }

// What the analyses get of each frame, in the order of the answers. The first `dropped` are replaced while they wait.
std::vector<std::shared_ptr<const Frame>> FramesTakenIn(const std::vector<v1::Frame>& sent, ByteBudget& budget,
                                                        int dropped = 0) {
  const ScratchFolder folder;
  const ServerOptions options;
  FrameCache uploads(0, {});
  Catalogue catalogue{Store(StateFolderDatabase(folder / "state"))};
  const Caller caller;
  Metrics all;
  RpcMetrics metrics(all, all.ForRpc("GazeService/Predict"));
  std::vector<std::shared_ptr<const Frame>> frames;
  FrameIntake intake({options, budget, uploads, catalogue, {catalogue, nullptr}, caller, metrics},
                     [&](ReceivedFrame received) {
                       frames.push_back(received.Load(metrics).frame);
                       return MakeAnswerJob("");
                     });
  intake.Listen();
  for (const v1::Frame& frame : sent) {
    const bool drops = dropped-- > 0;
    const std::unique_ptr<Input> input = intake.Accept(frame, drops ? v1::OVERLOAD_LATEST : v1::OVERLOAD_LOSSLESS);
    if (drops) {
      input->Drop();
      EXPECT_EQ(input->bytes_after_drop(), frame.sound().samples().size());
    }
    if (!input->Unpack(drops ? Input::Freshness::kDropped : Input::Freshness::kFresh).ok()) return {};
  }
  EXPECT_OK(intake.End()->Unpack(Input::Freshness::kFresh));
  return frames;
}

std::vector<v1::Frame> ReorderedPackets(const ScratchFolder& folder) {
  return PacketFrames(SmallClip(folder, "-frames:v 18 -c:v libx264 -bf 3 -b_strategy 0"), v1::VIDEO_CODEC_H264);
}

TEST(SoundOfFrames, AClickReachesItsFramesHoweverTheyAreSent) {
  const ScratchFolder folder;
  const std::vector<v1::Frame> pixels = SampleFrames(18, {64, 48}), packets = ReorderedPackets(folder);
  ASSERT_FALSE(std::ranges::is_sorted(packets, {}, &v1::Frame::time_seconds));
  std::vector<v1::Frame> stills = pixels;
  for (v1::Frame& frame : stills) frame.set_still("P5 2 2 255 abcd");
  for (const std::vector<v1::Frame>& kind : {pixels, stills, packets}) {
    for (const bool whole_spans : {true, false}) {
      std::vector<v1::Frame> sent = kind;
      for (double until = 0; v1::Frame & frame : sent) {
        const double time = frame.time_seconds();
        SetSound(frame, whole_spans ? ClickPiece(time - 0.2, time, 16'000, 1) : ClickPiece(until, time, 48'000, 2));
        until = std::max(until, time);
      }
      ByteBudget budget(1024 * kMebibyte);
      const auto frames = FramesTakenIn(sent, budget);
      ASSERT_EQ(frames.size(), 18);
      for (const std::shared_ptr<const Frame>& frame : frames) {
        ASSERT_NE(frame, nullptr);
        EXPECT_NEAR(ClickHeard(frame->sound(), frame->time()).value_or(0),
                    ShouldHearClick(frame->time()) ? kClickSeconds : 0, 1e-6);
      }
    }
  }
}

// At 20 a second, each with what is new since the one before. The last should hear the click, but does not bring it.
std::vector<v1::Frame> FramesWithPieces() {
  std::vector<v1::Frame> frames = SampleFrames(14, {64, 48});
  for (int i = 0; v1::Frame & frame : frames) {
    frame.set_time_seconds(0.05 * i++);
    SetSound(frame, ClickPiece(frame.time_seconds() - 0.05, frame.time_seconds(), 48'000, 2));
  }
  return frames;
}

double ClickOfLast(const std::vector<v1::Frame>& sent, int dropped = 0) {
  ByteBudget budget(1024 * kMebibyte);
  const std::shared_ptr<const Frame> last = FramesTakenIn(sent, budget, dropped).at(sent.size() - 1);
  return ClickHeard(last->sound(), last->time()).value_or(0);
}

TEST(SoundOfFrames, OutlastsAFrameThatTheServerDrops) {
  EXPECT_NEAR(ClickOfLast(FramesWithPieces(), /*dropped=*/13), kClickSeconds, 1e-6);
}

TEST(SoundOfFrames, IsCarriedOnFromFramesThatAClientDrops) {
  for (const int without_sound : {0, 12, 13}) {
    std::vector<v1::Frame> frames = FramesWithPieces();
    frames[without_sound].clear_sound();
    for (size_t i = 1; i < frames.size(); ++i) PrependSound(frames[i - 1].sound(), frames[i]);
    EXPECT_NEAR(ClickOfLast({frames.back()}), kClickSeconds, 1e-6) << without_sound;
    EXPECT_LT(frames.back().sound().samples().size(), 0.21 * 48'000 * 4);
  }
}

TEST(SoundOfFrames, IsNotCarriedIntoAFrameThatItDoesNotFit) {
  const std::vector<v1::Frame> frames = FramesWithPieces();
  const std::vector<std::function<void(v1::Frame&)>> changes = {
      [](v1::Frame& frame) { frame.mutable_sound()->set_rate(44'100); },
      [](v1::Frame& frame) { frame.mutable_sound()->set_start_seconds(1e9); },
      [](v1::Frame& frame) { frame.set_time_seconds(NAN); }, [](v1::Frame& frame) { frame.set_time_seconds(0); },
      [](v1::Frame& frame) { frame.set_time_seconds(60); }};
  for (const auto& change : changes) {
    v1::Frame frame = frames[12];
    change(frame);
    PrependSound(frames[11].sound(), frame);
    EXPECT_EQ(frame.sound().samples(), frames[12].sound().samples());
  }
}

TEST(SoundOfFrames, CountsInTheStreamsMemory) {
  std::vector<v1::Frame> sent = SampleFrames(1, {64, 48});
  ByteBudget budget(kMebibyte);
  EXPECT_EQ(FramesTakenIn(sent, budget).size(), 1);
  SetSound(sent[0], ClickPiece(0, 0.1, 44'100, 2));
  EXPECT_EQ(FramesTakenIn(sent, budget).size(), 0);
  EXPECT_EQ(budget.used(), 0);
}

std::unique_ptr<PredictStream> OpenForFaces(TestServer& server, bool stills = false) {
  v1::PredictRequest::Open open;
  open.mutable_options()->add_analyses(v1::ANALYSIS_FACES);
  open.set_stills(stills);
  return PredictStream::Open(server.connection(), open).value();
}

TEST(SoundOfFrames, IsAskedForOnlyWhereItIsUsed) {
  TestServer server;
  EXPECT_EQ(OpenForFaces(server)->info().sound_seconds(), 0.2);
  EXPECT_EQ(OpenForFaces(server, /*stills=*/true)->info().sound_seconds(), 0);
  EXPECT_EQ(server.Open("center")->info().sound_seconds(), 0);
}

TEST(SoundOfFrames, TheLibraryChecksItOnlyWhereItIsUsed) {
  const TimedPicture bad = {Picture::FromMat(cv::Mat1b(48, 64, 90)), {}, {.samples = {1, 2}, .rate = 100}};
  Analyzer faces = Analyzer::Create({.analyses = {"faces"}}).value();
  Analyzer maps = Analyzer::Create({.saliency = {"center"}}).value();
  EXPECT_THAT(std::string(faces.Analyze(bad).status().message()), testing::HasSubstr("sound.rate is 100"));
  EXPECT_OK(faces.Analyze({bad.picture, {}, ClickPiece(-0.2, 0, 48'000, 2)}));
  EXPECT_OK(maps.Analyze(bad));
}

TEST(SoundOfFrames, BadSoundFailsItsFrameAlone) {
  const std::map<uint32_t, std::pair<std::function<void(v1::Sound&)>, std::string>> faults = {
      {1, {[](v1::Sound& sound) { sound.set_rate(0); }, "sound.rate is 0"}},
      {3, {[](v1::Sound& sound) { sound.set_rate(UINT32_MAX); }, "sound.rate is 4294967295"}},
      {5, {[](v1::Sound& sound) { sound.set_channels(9); }, "sound.channels is 9"}},
      {7, {[](v1::Sound& sound) { sound.set_channels(3); }, "3 channels"}},
      {9, {[](v1::Sound& sound) { sound.set_samples("odd"); }, "3 bytes"}},
      {11, {[](v1::Sound& sound) { sound.set_samples(std::string(64'002, 0)); }, "limit of 2 s"}},
      {13, {[](v1::Sound& sound) { sound.set_start_seconds(NAN); }, "sound.start_seconds is nan"}}};
  const ScratchFolder folder;
  TestServer server;
  for (std::vector<v1::Frame> frames : {SampleFrames(18, {64, 48}), ReorderedPackets(folder)}) {
    for (v1::Frame& frame : frames) SetSound(frame, ClickPiece(0, 0.2, 16'000, 1));
    for (const auto& [index, fault] : faults) fault.first(*frames[index].mutable_sound());
    const std::vector<v1::Prediction> answers = Exchange(*OpenForFaces(server), frames);
    ASSERT_EQ(answers.size(), frames.size());
    for (const v1::Prediction& answer : answers) {
      const auto fault = faults.find(answer.frame().index());
      ASSERT_EQ(answer.frame().has_error(), fault != faults.end()) << answer.frame().DebugString();
      if (fault == faults.end()) continue;
      EXPECT_THAT(answer.frame().error().message(), testing::HasSubstr(fault->second.second));
    }
  }
}

}  // namespace
}  // namespace fovea
