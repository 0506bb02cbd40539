#include <latch>

#include "client/cpp/replay_log.h"
#include "fovea/client/faces.h"
#include "fovea/client/retry.h"
#include "tests/server/import_fusion.h"
#include "tests/server/packet_frames.h"

namespace fovea {
namespace {

class Resuming : public testing::Test {
 protected:
  std::unique_ptr<Server> StartServer() const {
    return Server::Start({.listen = address_, .workers = 2, .state = scratch_ / "state"}).value();
  }

  std::unique_ptr<PredictStream> Open(const std::string& model) const {
    return PredictStream::Open(connection_, TestServer::OpenRequest(model, v1::OVERLOAD_LOSSLESS).open()).value();
  }

  // As Exchange(), but the server is restarted before each of the frames `restarts`.
  template <typename Stream>
  auto ExchangeWithRestarts(Stream& stream, const std::vector<v1::Frame>& frames, const std::set<size_t>& restarts) {
    const std::jthread sender([&] {
      for (size_t i = 0; i < frames.size(); ++i) {
        if (restarts.contains(i)) server_.reset();
        if (server_ == nullptr) server_ = StartServer();
        EXPECT_EQ(stream.Send(frames[i]), Sent::kYes);
      }
      stream.CloseSending();
    });
    std::vector<typename Stream::Answer> answers;
    for (auto answer = stream.Receive(); answer.value_or(std::nullopt); answer = stream.Receive()) {
      answers.push_back(**answer);
    }
    EXPECT_OK(stream.Receive());
    return answers;
  }

  const ScratchFolder scratch_;
  const std::string address_ = "unix:" + (scratch_ / "socket");
  std::unique_ptr<Server> server_ = StartServer();
  const Connection connection_ = Connection::To(address_);
};

void ExpectTheSameMaps(const std::vector<v1::Prediction>& answers, const std::vector<v1::Prediction>& expected,
                       int restarts) {
  ASSERT_EQ(answers.size(), expected.size());
  int resumed = 0;
  for (size_t i = 0; i < answers.size(); ++i) {
    EXPECT_EQ(answers[i].frame().index(), expected[i].frame().index());
    EXPECT_EQ(answers[i].frame().time_seconds(), expected[i].frame().time_seconds());
    EXPECT_TRUE(answers[i].map().values() == expected[i].map().values()) << i;
    resumed += answers[i].frame().reset() == v1::RESET_RESUMED ? 1 : 0;
  }
  EXPECT_EQ(resumed, restarts);
}

TEST_F(Resuming, AnswersEachFrameOnceWithThePinnedVersion) {
  std::vector<v1::Frame> frames = SampleFrames(40, {176, 100});
  for (v1::Frame& frame : frames) frame.set_index(frame.index() / 3);  // Indices need not differ.
  ASSERT_OK(AddLabVersion(connection_, "pqft"));                       // It looks at earlier frames.
  const std::vector<v1::Prediction> expected = Exchange(*Open("lab"), frames);
  const auto stream = Open("lab");
  ASSERT_OK(AddLabVersion(connection_, "center"));
  ExpectTheSameMaps(ExchangeWithRestarts(*stream, frames, {14, 30}), expected, 2);
}

TEST_F(Resuming, GoesBackToAKeyFrameForVideoPackets) {
  const std::vector<v1::Frame> packets = PacketFrames(
      SmallClip(scratch_, "-frames:v 90 -c:v libx264 -g 16 -sc_threshold 0 -bf 3 -b_strategy 0"), v1::VIDEO_CODEC_H264);
  const std::vector<v1::Prediction> expected = Exchange(*Open("pqft"), packets);
  ExpectTheSameMaps(ExchangeWithRestarts(*Open("pqft"), packets, {75}), expected, 1);
}

TEST_F(Resuming, GivesNoFaceIdTwice) {
  const cv::Mat3b portrait = DecodeWithFfmpeg(SamplePath("astronaut.png"), {256, 256}, 1).at(0);
  std::vector<v1::Frame> frames;
  for (uint32_t i = 0; i < 40; ++i) frames.push_back(FrameOf(portrait, i));
  std::set<uint32_t> used;
  uint32_t current = 0;
  for (const v1::FrameFaces& answer : ExchangeWithRestarts(**DetectStream::Open(connection_, {}), frames, {14, 30})) {
    ASSERT_EQ(answer.faces_size(), 1);
    if (answer.frame().reset() != v1::RESET_UNSPECIFIED) used.insert(current = answer.faces(0).id());
    EXPECT_EQ(answer.faces(0).id(), current);
  }
  EXPECT_EQ(used.size(), 3);
}

TEST_F(Resuming, FailsRatherThanAnswerWithOtherContentAfterARestore) {
  ASSERT_OK(AddLabVersion(connection_, "pqft"));
  const auto stream = Open("lab");
  {
    const TestServer other({}, 1, scratch_ / "backup");
    ASSERT_OK_AND_ASSIGN(const v1::ModelVersion namesake, AddLabVersion(other.connection(), "center"));
    ASSERT_EQ(namesake.version(), 1);
  }
  const std::jthread restorer([&] {
    server_.reset();
    server_ = Server::Start({.listen = address_, .workers = 2, .state = scratch_ / "backup"}).value();
  });
  EXPECT_THAT(stream->Receive(), StatusIs(Code::kUnavailable, "could not be resumed: lab@1 has other content"));
}

TEST_F(Resuming, FailsRatherThanAnswerWithAnotherVersion) {
  ASSERT_OK(AddLabVersion(connection_, "pqft"));
  const auto stream = Open("lab");
  ASSERT_OK(AddLabVersion(connection_, "center"));
  ASSERT_OK(DeleteVersion(connection_, "lab", 1));
  const std::jthread restarter([&] {
    server_.reset();
    server_ = StartServer();
  });
  EXPECT_THAT(stream->Receive(), StatusIs(Code::kUnavailable, "could not be resumed: there is no lab@1"));
  EXPECT_EQ(stream->Send(SampleFrames(1)[0]), Sent::kEnded);
}

TEST_F(Resuming, EndsWhenRetriesTimeOut) {
  connection_.patience().set_seconds(0.1);
  const auto stream = Open("");
  const std::jthread stopper([&] { server_.reset(); });
  EXPECT_THAT(stream->Receive(), StatusIs(Code::kUnavailable, "stopping"));
}

TEST_F(Resuming, EndsWhenTheCallsAreCancelled) {
  std::latch waiting(1);
  connection_.patience().set_seconds(86400);
  connection_.patience().set_listener([&](const std::string&) { waiting.count_down(); });
  const auto stream = Open("");
  const std::jthread stopper([&] {
    server_.reset();
    waiting.wait();
    connection_.CancelCalls();
  });
  EXPECT_FALSE(stream->Receive().ok());
}

TEST_F(Resuming, DoesNotWaitForAServerThatItNeverReached) {
  const Connection wrong = Connection::To("unix:" + (scratch_ / "nobody"));
  wrong.patience().set_listener([](const std::string& line) { ADD_FAILURE() << line; });
  EXPECT_THAT(PredictStream::Open(wrong, {}), StatusIs(Code::kUnavailable, "does not answer"));
}

TEST(ReplayLog, KeepsAtMostAGibibyteOfUnansweredFrames) {
  const auto request = std::make_shared<v1::PlanCropRequest>();  // It stands for every frame.
  request->mutable_frame()->set_still(std::string(10 * kMebibyte, 'x'));
  ReplayLog log(8);
  const auto send = [&](int count) {
    for (int i = 0; i < count; ++i) {
      log.Add(request, *request->mutable_frame());
      EXPECT_EQ(log.TakeUnsent(), request);
    }
  };
  send(110);
  EXPECT_EQ(request.use_count(), 1 + 1024 / 10);
  ReplayLog broken = log;
  EXPECT_FALSE(broken.Rewind());
  for (uint32_t serial = 0; serial < 110; ++serial) log.Answer(serial);
  send(8);
  for (uint32_t serial = 110; serial < 118; ++serial) log.Answer(serial);
  EXPECT_TRUE(log.Rewind());
}

TEST(ReplayLog, SendsAFrameOnceAndThenItsThumbnail) {
  const auto frame = std::make_shared<v1::Frame>();
  const auto thumbnail = std::make_shared<v1::PlanCropRequest>();
  frame->set_index(7);
  thumbnail->mutable_frame()->set_index(9);
  ReplayLog log(8);
  log.Add(frame, *frame, thumbnail);
  ASSERT_TRUE(log.Rewind());  // A break before it was sent.
  EXPECT_EQ(log.TakeUnsent(), frame);
  EXPECT_EQ(frame.use_count(), 1);
  ASSERT_TRUE(log.Rewind());
  EXPECT_EQ(log.TakeUnsent(), thumbnail);
  EXPECT_EQ(log.Answer(thumbnail->frame().index()), 7);
}

TEST(ReplayLog, KeepsOnlyTheWarmUpAndGivesUpOnAnEndlessGroupOfPictures) {
  const auto feed = [](ReplayLog& log, const v1::Frame& frame, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
      const auto request = std::make_shared<v1::Frame>(frame);
      log.Add(request, *request);
      log.TakeUnsent();
      EXPECT_EQ(log.Answer(i), 0);
      EXPECT_EQ(log.Answer(i), std::nullopt);
    }
  };
  ReplayLog pictures(3);
  feed(pictures, {}, 100);
  ASSERT_TRUE(pictures.Rewind());
  for (const uint32_t serial : {97, 98, 99}) EXPECT_EQ(static_cast<v1::Frame&>(*pictures.TakeUnsent()).index(), serial);
  EXPECT_EQ(pictures.TakeUnsent(), nullptr);

  ReplayLog packets(3);
  v1::Frame delta;
  delta.mutable_packet()->set_data("delta");
  feed(packets, delta, 5000);
  EXPECT_FALSE(packets.Rewind());
}

}  // namespace
}  // namespace fovea
