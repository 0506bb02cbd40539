#include <random>

#include "tests/server/fixture.h"

namespace fovea {
namespace {

TEST(UnrulyClient, OneThatNeverReadsIsHeldBackAndHarmsNobody) {
  TestServer server({.stream_bytes = 2 * kMebibyte});
  const std::vector<v1::Frame> frames = SampleFrames(3);
  const std::unique_ptr<ClientCall> deaf = server.OpenRaw("center");
  std::atomic<bool> enough = false;
  std::atomic<size_t> sent = 0;
  const std::jthread sender([&] {
    for (const v1::PredictRequest request = RequestOf(frames[0]); !enough && deaf->Write(request);) ++sent;
    deaf->CloseWriting();
  });
  const auto queued = [&] { return server.Metric("fovea_queued_bytes") - server.Metric("fovea_state_bytes"); };
  EXPECT_TRUE(Eventually([&] {
    const size_t before = sent;
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    return sent == before && queued() > 2 * kMebibyte;
  }));
  EXPECT_LT(queued(), 2.5 * kMebibyte);
  EXPECT_EQ(Exchange(*server.Open(), frames).size(), frames.size());

  enough = true;
  const auto [answers, status] = ReadToEnd(*deaf);
  EXPECT_OK(status);
  EXPECT_EQ(answers.size(), sent);
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(UnrulyClient, ThoseThatCancelAtRandomTimesChangeNoOtherAnswer) {
  TestServer server({}, 3);
  const std::vector<v1::Frame> frames = SampleFrames(12);
  const std::string expected = Exchange(*server.Open(), frames).back().SerializeAsString();
  {
    std::vector<std::jthread> clients;
    for (unsigned seed = 0; seed < 3; ++seed) {
      clients.emplace_back([&, seed] {
        std::mt19937 random(seed);
        for (int round = 0; round < 40; ++round) {
          const std::unique_ptr<ClientCall> call = server.connection().Start(*v1::PredictRequest::descriptor());
          const std::jthread canceller([&call, delay = std::chrono::microseconds(random() % 15'000)] {
            std::this_thread::sleep_for(delay);
            call->Cancel();
          });
          call->Write(TestServer::OpenRequest("", random() % 2 == 0 ? v1::OVERLOAD_LATEST : v1::OVERLOAD_LOSSLESS));
          for (size_t i = random() % frames.size(); i > 0; --i) call->Write(RequestOf(frames[i]));
          if (random() % 2 == 0) call->CloseWriting();
          if (random() % 2 == 0) ReadToEnd(*call);
        }
      });
    }
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(Exchange(*server.Open(), frames).back().SerializeAsString() == expected);
  }
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(Overload, LatestSkipsStaleFramesSaysWhichAndAnswersTheLast) {
  TestServer server({}, 1);
  const std::unique_ptr<ClientCall> call = server.OpenRaw("", v1::OVERLOAD_LATEST);
  const cv::Mat3b small = DecodeWithFfmpeg(SamplePath("chelsea.png"), {32, 24}, 1).at(0);
  constexpr uint32_t kFrames = 300;
  for (uint32_t i = 0; i < kFrames; ++i) call->Write(RequestOf(FrameOf(small, i)));
  call->CloseWriting();
  const auto [answers, status] = ReadToEnd(*call);
  EXPECT_OK(status);
  ASSERT_EQ(answers.size(), kFrames);
  int skipped = 0;
  for (uint32_t i = 0; i < kFrames; ++i) {
    EXPECT_EQ(answers[i].frame().index(), i);
    EXPECT_NE(answers[i].frame().skipped(), answers[i].has_map());
    skipped += answers[i].frame().skipped() ? 1 : 0;
  }
  EXPECT_GT(skipped, 0);
  EXPECT_TRUE(answers.back().has_map());
  EXPECT_EQ(server.Metric(R"(fovea_frames_skipped_total{rpc="GazeService/Predict"})"), skipped);
}

TEST(Overload, TheClientDropsAtTheSourceOnceItsWindowIsFull) {
  TestServer server;
  const auto stream = server.Open("center", v1::OVERLOAD_LATEST);
  const uint32_t window = stream->info().window();
  for (uint32_t i = 0; i < window + 3; ++i) {
    EXPECT_EQ(stream->Send(FrameOf(cv::Mat1b::eye(8, 8), i)), i < window ? Sent::kYes : Sent::kDropped);
  }
  const std::vector<v1::Prediction> answers = Exchange(*stream, {});
  ASSERT_EQ(answers.size(), window + 3);
  for (uint32_t i = 0; i < answers.size(); ++i) {
    EXPECT_EQ(answers[i].frame().index(), i);
    EXPECT_TRUE(i < window || answers[i].frame().skipped());
  }
}

TEST(Stopping, LetsAStreamFinishWithinTheGrace) {
  TestServer server;
  const auto stream = server.Open();
  const std::vector<v1::Frame> frames = SampleFrames(5);
  const std::jthread stopper([&] { server->Stop(std::chrono::minutes(5)); });
  EXPECT_TRUE(Eventually([&] { return !PredictStream::Open(Connection::To(server->address()), {}).ok(); }));
  EXPECT_EQ(Exchange(*stream, frames).size(), frames.size());
}

TEST(Stopping, ThenAnswersWhatItReceivedAndSaysThatItStops) {
  TestServer server({}, 1);
  const std::unique_ptr<ClientCall> call = server.OpenRaw();
  for (const v1::Frame& frame : SampleFrames(8)) call->Write(RequestOf(frame));
  const std::string unpacked = R"(fovea_stage_seconds_count{rpc="GazeService/Predict",stage="queue"})";
  ASSERT_TRUE(Eventually([&] { return server.Metric(unpacked) == 9; }));
  const std::jthread stopper([&] { server->Stop({}); });
  const auto [answers, status] = ReadToEnd(*call);
  EXPECT_EQ(answers.size(), 8);
  EXPECT_THAT(status, StatusIs(Code::kUnavailable, "stopping"));
}

}  // namespace
}  // namespace fovea
