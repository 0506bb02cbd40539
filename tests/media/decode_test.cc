#include "src/media/read/decode.h"

#include <random>

#include "tests/media/reading.h"
#include "tests/support/packets.h"

namespace fovea {
namespace {

struct Encoding {
  std::string name;
  VideoCodec codec;
  std::string options;
};

void PrintTo(const Encoding& encoding, std::ostream* out) { *out << encoding.name; }

std::string Garbled(std::string bytes, std::mt19937& random) {
  for (int i = 0; i < 3; ++i) bytes[random() % std::min<size_t>(bytes.size(), i == 0 ? 200 : SIZE_MAX)] ^= random();
  return random() % 4 == 0 ? bytes.substr(0, random() % bytes.size()) : bytes;
}

class EachCodec : public testing::TestWithParam<Encoding> {
 protected:
  std::vector<TimedPicture> DecodeClip(PacketDecoder& decoder) const {
    std::vector<TimedPicture> pictures;
    const auto keep = [&](const absl::StatusOr<std::vector<TimedPicture>>& ready) {
      ASSERT_OK(ready);
      pictures.insert(pictures.end(), ready->begin(), ready->end());
    };
    for (const VideoPacket& packet : clip_.packets) keep(decoder.Decode(packet.bytes, packet.time));
    keep(decoder.Flush());
    return pictures;
  }

  const ScratchFolder folder_;
  const std::string file_ = Convert(WritePlainClip(folder_.path()), GetParam().options, folder_ / "clip.mkv");
  const PacketClip clip_ = DemuxClip(file_);
};

TEST_P(EachCodec, MatchesFfmpegBeforeAndAfterGarbledPackets) {
  const std::vector<cv::Mat3b> expected = DecodeWithFfmpeg(file_, kPlainSize, kPlainClipFrames);
  const std::vector<double> times = ProbeTimes(file_);
  ASSERT_OK_AND_ASSIGN(const auto decoder, PacketDecoder::Open(GetParam().codec, clip_.extradata, {.max_side = 512}));
  std::mt19937 random(1);
  for (int round = 0; round < 2; ++round) {
    const Reading decoded = {.frames = DecodeClip(*decoder)};
    ASSERT_THAT(decoded.Times(), TimesNear(times, 1e-6));
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_LT(MeanDifference(Render(decoded.frames[i].picture, kPlainSize), expected[i]), 1.5);
    }
    EXPECT_THAT(decoder->Decode("", {}), StatusIs(absl::StatusCode::kInvalidArgument, "empty"));
    for (int i = 0; i < 100; ++i) {
      const VideoPacket& packet = clip_.packets[i % clip_.packets.size()];
      decoder->Decode(Garbled(packet.bytes, random), packet.time).IgnoreError();
    }
    decoder->Flush().IgnoreError();
  }
}

TEST_P(EachCodec, RefusesAPicturePastTheLimits) {
  const auto decoder = PacketDecoder::Open(GetParam().codec, clip_.extradata, {.max_side = 100, .max_pixels = 1000});
  const absl::Status status = decoder.ok() ? (*decoder)->Decode(clip_.packets[0].bytes, {}).status() : decoder.status();
  EXPECT_THAT(status, StatusIs(absl::StatusCode::kResourceExhausted, "256x144"));
}

INSTANTIATE_TEST_SUITE_P(
    Media, EachCodec,
    testing::Values(Encoding{"H264", VideoCodec::kH264, "-c copy"},
                    Encoding{"Hevc", VideoCodec::kHevc, "-c:v libx265 -preset ultrafast"},
                    Encoding{"Vp8", VideoCodec::kVp8, "-c:v libvpx -deadline realtime"},
                    Encoding{"Vp9", VideoCodec::kVp9, "-c:v libvpx-vp9 -deadline realtime -cpu-used 8"},
                    Encoding{"Av1", VideoCodec::kAv1, "-c:v libaom-av1 -usage realtime -cpu-used 8"}),
    testing::PrintToStringParamName());

TEST(PacketDecoder, AnswersAtOnceWhenPacketsCarryTheirHeadersAndAreInOrder) {
  const ScratchFolder folder;
  const PacketClip clip =
      DemuxClip(Convert(WritePlainClip(folder.path()), "-c:v libx264 -tune zerolatency", folder / "live.ts"));
  ASSERT_EQ(clip.packets.size(), kPlainClipFrames);
  ASSERT_OK_AND_ASSIGN(const auto decoder, PacketDecoder::Open(VideoCodec::kH264, "", {}));
  for (const VideoPacket& packet : clip.packets) {
    ASSERT_OK_AND_ASSIGN(const std::vector<TimedPicture> ready, decoder->Decode(packet.bytes, packet.time));
    ASSERT_EQ(ready.size(), 1);
    EXPECT_EQ(ready[0].time, packet.time);
  }
}

TEST(PacketDecoder, RefusesAPacketOfManyPictures) {
  const ScratchFolder folder;
  const PacketClip clip = DemuxClip(Convert(
      SamplePath("realshort.mp4"), "-an -s 64x48 -c:v libaom-av1 -usage realtime -cpu-used 8", folder / "clip.mkv"));
  std::string all;
  for (const VideoPacket& packet : clip.packets) all += packet.bytes;
  ASSERT_OK_AND_ASSIGN(const auto decoder, PacketDecoder::Open(VideoCodec::kAv1, clip.extradata, {}));
  absl::Status status = decoder->Decode(all, {}).status();
  status.Update(decoder->Flush().status());
  EXPECT_THAT(status, StatusIs(absl::StatusCode::kInvalidArgument, "one at a time"));
  ASSERT_OK_AND_ASSIGN(const std::vector<TimedPicture> ready, decoder->Decode(clip.packets[0].bytes, {}));
  EXPECT_EQ(ready.size(), 1);
}

TEST(DecodeStill, RefusesOtherFormats) {
  const ScratchFolder folder;
  for (const std::string& bytes : {std::string(), ReadFile(WritePlainClip(folder.path()))}) {
    EXPECT_THAT(DecodeStill(bytes, {}), StatusIs(absl::StatusCode::kInvalidArgument, "not a JPEG, PNG"));
    EXPECT_THAT(InspectStill(bytes), StatusIs(absl::StatusCode::kInvalidArgument, "not a JPEG, PNG"));
  }
}

TEST(DecodeStill, GivesAPictureWithinTheLimitsOrAnErrorForGarbledBytes) {
  const FrameLimits limits = {.max_side = 512};
  std::mt19937 random(2);
  for (const char* kind : {"ExifJpeg6", "ProgressiveJpeg", "ExifPng", "AlphaWebp"}) {
    const ScratchFolder folder;
    const std::string bytes = ReadFile(WriteMediaKind(kind, folder.path()).file);
    EXPECT_THAT(DecodeStill(bytes.substr(0, bytes.size() / 2), {}),
                StatusIs(absl::StatusCode::kInvalidArgument, "truncated"));
    for (int i = 0; i < 150; ++i) {
      const absl::StatusOr<Picture> picture = DecodeStill(Garbled(bytes, random), limits);
      if (picture.ok()) {
        EXPECT_OK(limits.Check(picture->size.width, picture->size.height));
        Thumbnail(*picture);
      } else {
        EXPECT_TRUE(absl::IsInvalidArgument(picture.status()) || absl::IsResourceExhausted(picture.status()));
      }
    }
  }
}

}  // namespace
}  // namespace fovea
