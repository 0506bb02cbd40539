// Streams that are joined between two key frames.
#include "src/media/read/decode.h"
#include "tests/media/reading.h"
#include "tests/support/packets.h"

namespace fovea {
namespace {

struct JoinedKind {
  std::string name;
  std::string extension;
  std::string options;
  std::optional<VideoCodec> codec;  // If a PacketDecoder takes it.
};

void PrintTo(const JoinedKind& kind, std::ostream* out) { *out << kind.name; }

class JoinedStream : public testing::TestWithParam<JoinedKind> {};

// Each picture must be the whole stream's, to the bit, counted from the end.
void ExpectEndOf(const Reading& whole, const std::vector<TimedPicture>& joined) {
  ASSERT_THAT(joined.size(), testing::AllOf(testing::Ge(8), testing::Le(whole.frames.size() - 4)));
  for (size_t i = 1; i <= joined.size(); ++i) {
    EXPECT_EQ(MeanDifference(joined[joined.size() - i].picture.planes[0],
                             whole.frames[whole.frames.size() - i].picture.planes[0]),
              0)
        << i;
  }
}

TEST_P(JoinedStream, GivesOnlyPicturesThatAreRight) {
  const JoinedKind& kind = GetParam();
  const ScratchFolder folder;
  const std::string file = Convert(SamplePath("realshort.mp4"), "-an -s 96x64 -r 30 -g 12 " + kind.options,
                                   folder / ("whole" + kind.extension));
  const Reading whole = ReadAll(file);
  const std::string joined =
      Convert(file, "-c copy -copyinkf -bsf:v noise=drop=lt(n\\,4)", folder / ("joined" + kind.extension));
  for (const int threads : {1, 3}) {
    const Reading reading = ReadAll(joined, {.threads = threads});
    EXPECT_OK(reading.status);
    ExpectEndOf(whole, reading.frames);
  }
  if (!kind.codec) return;

  const PacketClip clip = DemuxClip(file);
  ASSERT_OK_AND_ASSIGN(const auto decoder, PacketDecoder::Open(*kind.codec, clip.extradata, {}));
  for (int round = 0; round < 2; ++round) {  // A flushed decoder waits for a key frame again.
    std::vector<TimedPicture> pictures;
    const auto keep = [&](const absl::StatusOr<std::vector<TimedPicture>>& ready) {
      if (ready.ok()) pictures.insert(pictures.end(), ready->begin(), ready->end());
    };
    for (const VideoPacket& packet : std::span(clip.packets).subspan(4))
      keep(decoder->Decode(packet.bytes, packet.time));
    keep(decoder->Flush());
    ExpectEndOf(whole, pictures);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Media, JoinedStream,
    testing::Values(
        JoinedKind{"Hevc", ".mkv", "-c:v libx265 -x265-params log-level=none:pools=none:scenecut=0", VideoCodec::kHevc},
        JoinedKind{"OpenH264", ".mkv", "-c:v libx264 -x264-params open-gop=1:scenecut=0", VideoCodec::kH264},
        JoinedKind{"RefreshedH264", ".mkv", "-c:v libx264 -bf 0 -x264-params intra-refresh=1", VideoCodec::kH264},
        JoinedKind{"Mpeg2", ".ts", "-c:v mpeg2video -bf 2"}, JoinedKind{"Mpeg4", ".mkv", "-c:v mpeg4 -bf 2"},
        JoinedKind{"Wmv", ".mkv", "-c:v wmv2"}, JoinedKind{"Theora", ".mkv", "-c:v libtheora"},
        JoinedKind{"Vp8", ".webm", "-c:v libvpx -deadline realtime", VideoCodec::kVp8},
        JoinedKind{"Vp9", ".webm", "-c:v libvpx-vp9 -deadline realtime -cpu-used 8", VideoCodec::kVp9},
        JoinedKind{"Av1", ".mkv", "-c:v libaom-av1 -usage realtime -cpu-used 8", VideoCodec::kAv1}),
    [](const auto& kind) { return kind.param.name; });

TEST(JoiningAStream, WithoutAnyKeyFrameSaysSo) {
  const ScratchFolder folder;
  const std::string file =
      Convert(WritePlainClip(folder.path()), "-c:v mpeg4 -sc_threshold 1e9 -bsf:v noise=drop=key", folder / "clip.mkv");
  const Reading reading = ReadAll(file);
  EXPECT_TRUE(reading.frames.empty());
  EXPECT_THAT(reading.status, StatusIs(absl::StatusCode::kDataLoss, "starts between key frames"));
}

TEST(JoiningAStream, AKeyFrameThatAnEditListHidesStillCounts) {
  const ScratchFolder folder;
  const std::string file = Convert(WritePlainClip(folder.path()), "-c:v mpeg4 -sc_threshold 1e9 -output_ts_offset -0.1",
                                   folder / "clip.mp4");
  EXPECT_EQ(ReadAll(file).frames.size(), kPlainClipFrames - 2);
}

}  // namespace
}  // namespace fovea
