#include <future>

#include "fovea/client/crop_stream.h"
#include "fovea/client/faces.h"
#include "fovea/client/retry.h"
#include "fovea/client/trajectories.h"
#include "tests/server/import_fusion.h"
#include "tests/server/packet_frames.h"
#include "tests/support/ball_scene.h"
#include "tests/support/portraits.h"

namespace fovea {
namespace {

class IdleStream : public testing::Test {
 protected:
  IdleStream() {
    connection_.patience().set_seconds(0);  // A pause is no outage.
    connection_.patience().set_listener([](const std::string& line) { ADD_FAILURE() << line; });
  }

  int IdleEndings(const std::string& rpc) const {
    const double count = server_.Metric(fmt::format(R"(fovea_calls_total{{code="DEADLINE_EXCEEDED",rpc="{}"}})", rpc));
    return std::max(0, static_cast<int>(count));
  }

  // Until the server has ended two other silent calls in turn. A client that kept reopening would be ended meanwhile.
  void LetTimePass() const {
    for (int i = 0; i < 2; ++i) {
      const auto call = connection_.Start(*v1::ComputeRequest::descriptor());
      v1::ComputeResponse none;
      EXPECT_TRUE(IsIdleTimeout(call->Read(none).status()));
    }
  }

  // As Exchange(), but before frame `pause` the sender is silent until the server has ended `endings` calls.
  template <typename Stream>
  auto ExchangeWithPause(Stream& stream, const std::string& rpc, const std::vector<v1::Frame>& frames, size_t pause,
                         int endings = 1) {
    const std::jthread sender([&] {
      for (size_t i = 0; i <= frames.size(); ++i) {
        if (i == pause) {
          const int before = IdleEndings(rpc);
          EXPECT_TRUE(Eventually([&] { return IdleEndings(rpc) >= endings; }));
          LetTimePass();
          EXPECT_LE(IdleEndings(rpc), before + endings);
        }
        if (i < frames.size()) {
          EXPECT_EQ(stream.Send(frames[i]), Sent::kYes);
        }
      }
      stream.CloseSending();
    });
    std::vector<typename Stream::Answer> answers;
    for (auto answer = stream.Receive(); answer.value_or(std::nullopt); answer = stream.Receive()) {
      answers.push_back(**answer);
    }
    EXPECT_EQ(answers.size(), frames.size()) << stream.Receive().status();
    return answers;
  }

  TestServer server_{{.idle_seconds = 0.5}};
  const Connection& connection_ = server_.connection();
};

TEST_F(IdleStream, GoesOnAfterEachOfManyPausesWithItsVersionAndNewIds) {
  cv::Mat3b wall = PlainWall({256, 192});
  PastePortrait(wall, {150, 20}, 90);
  ASSERT_OK(AddLabVersion(connection_, "pqft"));
  v1::PredictRequest::Open open = TestServer::OpenRequest("lab", v1::OVERLOAD_LATEST).open();
  open.mutable_options()->add_analyses(v1::ANALYSIS_MAP);
  open.mutable_options()->add_analyses(v1::ANALYSIS_FACES);
  ASSERT_OK_AND_ASSIGN(const auto stream, PredictStream::Open(connection_, open));
  ASSERT_OK(AddLabVersion(connection_, "center"));
  v1::Prediction last;
  for (uint32_t i = 0; i < 6; ++i) {  // More often than a stream may break at one frame.
    ASSERT_TRUE(i == 0 || server_.BecomesIdle());
    stream->Send(FrameOf(wall, i));
    ASSERT_OK_AND_ASSIGN(const auto answer, stream->Receive());
    ASSERT_EQ(answer->faces_size(), 1);
    cv::Point peak;
    cv::minMaxLoc(MapOf(*answer), nullptr, nullptr, nullptr, &peak);
    EXPECT_GT(peak.x, 0.57 * answer->map().width());  // On the portrait, not in the centre.
    if (i > 0) {
      EXPECT_GT(answer->faces(0).id(), last.faces(0).id());
      EXPECT_NE(answer->frame().reset(), v1::RESET_UNSPECIFIED);
    }
    last = *answer;
  }
}

TEST_F(IdleStream, GivesABallANewTrack) {
  const BallFootage footage({.frame_rate = 20, .throws = {{.velocity = {260, -300}}}, .clutter = 300});
  std::vector<v1::Frame> frames;
  for (int i = 0; i < 16; ++i) frames.push_back(FrameOf(footage.Render(i), i));
  const auto answers = ExchangeWithPause(*AnticipateStream::Open(connection_, {}).value(),
                                         "TrajectoryService/Anticipate", frames, /*pause=*/12);
  ASSERT_EQ(answers.at(11).balls_size(), 1);
  ASSERT_EQ(answers.at(15).balls_size(), 1);
  EXPECT_GT(answers[15].balls(0).track(), answers[11].balls(0).track());
  EXPECT_EQ(answers[12].frame().reset(), v1::RESET_RESUMED);
}

TEST_F(IdleStream, EndsWellIfNoFrameFollowsThePause) {
  const std::vector<v1::Frame> frames = SampleFrames(2, {176, 100});
  ExchangeWithPause(*DetectStream::Open(connection_, {}).value(), "FaceService/Detect", frames, /*pause=*/2);
}

TEST_F(IdleStream, LosesNoFrameThatAPlannerHeldBack) {
  const std::vector<v1::Frame> frames = SampleFrames(16, {176, 100});
  v1::PlanCropRequest::Open open;
  open.mutable_crop()->set_aspect(1);
  open.mutable_model()->set_name("pqft");
  const auto paused = ExchangeWithPause(*CropStream::Open(connection_, open).value(), "GazeService/PlanCrop", frames,
                                        /*pause=*/12, /*endings=*/2);
  const auto unbroken = Exchange(*CropStream::Open(connection_, open).value(), frames);
  for (size_t i = 0; i < paused.size(); ++i) EXPECT_NEAR(paused[i].window().x(), unbroken.at(i).window().x(), 2) << i;
}

TEST_F(IdleStream, LosesNoPacketThatTheDecoderHeldBack) {
  const ScratchFolder scratch;
  const std::vector<v1::Frame> packets =
      PacketFrames(SmallClip(scratch, "-frames:v 20 -c:v libx264 -bf 3 -b_strategy 0"), v1::VIDEO_CODEC_H264);
  const auto paused = ExchangeWithPause(*server_.Open("pqft"), "GazeService/Predict", packets, 10, /*endings=*/2);
  const auto unbroken = Exchange(*server_.Open("pqft"), packets);
  for (size_t i = 0; i < paused.size(); ++i)
    EXPECT_TRUE(paused[i].map().values() == unbroken.at(i).map().values()) << i;
}

TEST_F(IdleStream, OfPositionsGoesOn) {
  ASSERT_OK_AND_ASSIGN(SampleStream stream, SampleStream::Open(connection_, {}));
  const auto rolling = [](int from, int to) {
    v1::BallSamples batch;
    for (int i = from; i < to; ++i) {
      v1::BallSamples::Sample& sample = *batch.add_samples();
      sample.set_time_seconds(i / 50.0);
      sample.mutable_position()->set_x(4 * i);
    }
    return batch;
  };
  ASSERT_OK(stream.Anticipate(rolling(0, 30)));
  ASSERT_TRUE(Eventually([&] { return IdleEndings("TrajectoryService/Anticipate") > 0; }));
  ASSERT_OK_AND_ASSIGN(const auto answer, stream.Anticipate(rolling(30, 31)));
  EXPECT_NEAR(answer->balls(0).velocity().x(), 200, 10);
}

TEST(IdleStreamOnAFullServer, WaitsForAPlace) {
  TestServer server({.streams = 1, .idle_seconds = 0.5});
  const auto stream = server.Open("center");
  ASSERT_TRUE(server.BecomesIdle());
  const auto usurper = server.OpenRaw("center");  // It stays until it is ended as idle too.
  ASSERT_EQ(stream->Send(FrameOf(PlainWall({64, 64}), 7)), Sent::kYes);
  ASSERT_OK_AND_ASSIGN(const auto answer, stream->Receive());
  EXPECT_EQ(answer->frame().index(), 7);
}

TEST_F(IdleStream, CanBeCancelledWhileItHasNoCall) {
  for (const bool by_connection : {false, true}) {
    const auto stream = server_.Open("center");
    auto ending = std::async(std::launch::async, [&] { return stream->Receive().status(); });
    ASSERT_TRUE(server_.BecomesIdle());
    by_connection ? connection_.CancelCalls() : stream->Cancel();
    EXPECT_EQ(ending.get().code(), Code::kCancelled);
  }
}

TEST_F(IdleStream, GoesOnIfItsAnswersWereLeftUnread) {
  constexpr uint32_t kFrames = 12;  // The window. Their answers are more than the connection buffers.
  v1::ComputeRequest::Open open;
  for (int i = 0; i < 32; ++i) open.add_models()->set_name("center");
  ASSERT_OK_AND_ASSIGN(const auto stream, ComputeStream::Open(connection_, open));
  for (uint32_t i = 0; i < kFrames; ++i) ASSERT_EQ(stream->Send(FrameOf(PlainWall({64, 64}), i)), Sent::kYes);
  ASSERT_TRUE(Eventually([&] { return IdleEndings("SaliencyService/Compute") > 0; }));
  for (uint32_t i = 0; i < kFrames; ++i) {
    ASSERT_OK_AND_ASSIGN(const auto answer, stream->Receive());
    EXPECT_EQ(answer->frame().index(), i);
  }
}

}  // namespace
}  // namespace fovea
