#include "fovea/media/reader.h"
#include "fovea/wire/convert.h"
#include "tests/server/packet_frames.h"

namespace fovea {
namespace {

std::vector<v1::Frame> DecodedFrames(const std::string& file) {
  const std::unique_ptr<MediaReader> reader = MediaReader::Open(file, {}).value();
  std::vector<v1::Frame> frames;
  while (const std::optional<TimedPicture> timed = reader->Next().value())
    frames.push_back(ToProto(*timed, frames.size()));
  return frames;
}

void ExpectOneAnswerEach(const std::vector<v1::Prediction>& answers, const std::vector<v1::Frame>& frames) {
  std::vector<uint32_t> answered;
  std::vector<uint32_t> sent;
  for (const v1::Prediction& answer : answers) answered.push_back(answer.frame().index());
  for (const v1::Frame& frame : frames) sent.push_back(frame.index());
  std::ranges::sort(answered);
  EXPECT_EQ(answered, sent);
}

TEST(Packets, GiveTheAnswersOfTheDecodedFramesInTheOrderOfDisplay) {
  TestServer server;
  for (const auto& [codec, options] :
       {std::pair{v1::VIDEO_CODEC_H264, "-c:v libx264 -bf 3 -b_strategy 0"},
        std::pair{v1::VIDEO_CODEC_HEVC, "-c:v libx265 -x265-params log-level=none"},
        std::pair{v1::VIDEO_CODEC_VP8, "-c:v libvpx"}, std::pair{v1::VIDEO_CODEC_VP9, "-c:v libvpx-vp9"},
        std::pair{v1::VIDEO_CODEC_AV1, "-c:v libaom-av1 -cpu-used 8"}}) {
    const ScratchFolder folder;
    const std::string clip = SmallClip(folder, std::string("-frames:v 10 ") + options);
    const std::vector<v1::Frame> packets = PacketFrames(clip, codec);
    std::vector<v1::Prediction> answers = Exchange(*server.Open("pqft"), packets);
    const std::vector<v1::Prediction> expected = Exchange(*server.Open("pqft"), DecodedFrames(clip));
    ExpectOneAnswerEach(answers, packets);
    ASSERT_EQ(answers.size(), expected.size());
    for (size_t i = 0; i < answers.size(); ++i) {
      answers[i].mutable_frame()->set_index(i);
      EXPECT_TRUE(answers[i].SerializeAsString() == expected[i].SerializeAsString()) << options << ", frame " << i;
    }
  }
}

TEST(Packets, ALateStartAndADamagedPacketCostOnlyTheirOwnAnswers) {
  const ScratchFolder folder;
  std::vector<v1::Frame> frames =
      PacketFrames(SmallClip(folder, "-frames:v 100 -g 45 -sc_threshold 0"), v1::VIDEO_CODEC_H264);
  frames[1].mutable_packet()->set_codec(v1::VIDEO_CODEC_H264);
  frames[1].mutable_packet()->set_extradata(frames[0].packet().extradata());
  frames[60].mutable_packet()->set_data("\xff\xff\xff\xff not a packet");
  frames.erase(frames.begin());
  TestServer server;
  const std::vector<v1::Prediction> answers = Exchange(*server.Open("center"), frames);
  ExpectOneAnswerEach(answers, frames);
  for (const v1::Prediction& answer : answers) {
    const uint32_t index = answer.frame().index();
    EXPECT_NE(answer.has_map(), answer.frame().has_error());
    EXPECT_TRUE(index != 60 || answer.frame().has_error());
    EXPECT_TRUE(answer.has_map() || (index < 90 && index != 45)) << index;
  }
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(Packets, AStreamThatFallsBehindJumpsToAKeyFrame) {
  const ScratchFolder folder;
  const std::vector<v1::Frame> frames = PacketFrames(SmallClip(folder, "-g 10 -preset veryfast"), v1::VIDEO_CODEC_H264);
  TestServer server({}, 1);
  const std::vector<v1::Prediction> lossless = Exchange(*server.Open("context"), frames);
  const std::unique_ptr<ClientCall> call = server.OpenRaw("context", v1::OVERLOAD_LATEST);
  for (const v1::Frame& frame : frames) call->Write(RequestOf(frame));
  call->CloseWriting();
  const auto [answers, status] = ReadToEnd(*call);
  EXPECT_OK(status);
  ASSERT_EQ(answers.size(), lossless.size());
  for (size_t i = 0; i < answers.size(); ++i) {
    EXPECT_EQ(answers[i].frame().index(), lossless[i].frame().index());
    EXPECT_TRUE(answers[i].frame().skipped() || answers[i].map().values() == lossless[i].map().values()) << i;
  }
  EXPECT_GT(server.Metric(R"(fovea_frames_skipped_total{rpc="GazeService/Predict"})"), 0);
  EXPECT_TRUE(answers.back().has_map());
}

TEST(Packets, ADecoderCountsTowardsTheServersMemory) {
  TestServer server({.total_bytes = 4 * kMebibyte});
  const std::unique_ptr<ClientCall> call = server.OpenRaw();
  const std::vector<v1::Frame> frames = PacketFrames(SamplePath("cockatoo.mp4"), v1::VIDEO_CODEC_H264);
  for (int i = 0; i < 20; ++i) call->Write(RequestOf(frames[i]));
  EXPECT_THAT(ReadToEnd(*call).second, StatusIs(Code::kResourceExhausted, "decoding this video"));
  EXPECT_TRUE(server.BecomesIdle());
}

}  // namespace
}  // namespace fovea
