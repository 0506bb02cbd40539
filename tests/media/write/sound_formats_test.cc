// Sound and subtitles that FFmpeg 5.1 misreads by itself.
#include "tests/media/header_edits.h"
#include "tests/media/write/transcoding.h"

namespace fovea {
namespace {

struct PcmForm {
  const char* codec;
  const char* quicktime_type;
  int bits;
  int rate = 48'000;
};

void PrintTo(const PcmForm& form, std::ostream* out) { *out << form.codec; }

class PcmInMp4 : public testing::TestWithParam<PcmForm> {};

TEST_P(PcmInMp4, SoundsAsInAMov) {
  const auto [codec, quicktime_type, bits, rate] = GetParam();
  const ScratchFolder folder;
  const std::string mov = folder / "in.mov", mp4 = folder / "in.mp4";
  Ffmpeg({"-f", "lavfi", "-i", fmt::format("sine=d=0.3:r={}", rate), "-f", "lavfi", "-i", "testsrc=s=32x32:d=0.3",
          "-map", "0", "-map", "1", "-ac", "2", "-c:a", codec, "-brand", "isom", mov});
  WriteFile(mp4, ReadFile(mov));
  const std::string_view name = codec;
  // The entry says 16 bits, whatever the truth, and has no room for a high rate.
  const std::string entry = BigEndianBytes(1, 8) + BigEndianBytes(0, 8) + BigEndianBytes(2, 2) + BigEndianBytes(16, 2) +
                            BigEndianBytes(0, 4) + BigEndianBytes(48'000, 2) + BigEndianBytes(0, 2) +
                            BoxOf("pcmC", BigEndianBytes(name.ends_with("le") ? 1 : 0, 5) + BigEndianBytes(bits, 1)) +
                            (rate > 65'535 ? BoxOf("srat", BigEndianBytes(rate, 8)) : "");
  EditSampleEntry(mp4, quicktime_type,
                  [&](const std::string&) { return BoxOf(name.starts_with("pcm_f") ? "fpcm" : "ipcm", entry); });

  const auto sound_of = [&](const std::string& input, const std::string& output) {
    EXPECT_OK(TranscodeAll(input, folder / output).status());
    return Ffmpeg({"-i", folder / output, "-f", "s16le", "-"});
  };
  const std::string expected = sound_of(mov, "expected.mp4");
  ASSERT_GT(expected.size(), 50'000);
  EXPECT_TRUE(sound_of(mp4, "file.mp4") == expected);
  EXPECT_TRUE(sound_of(Pipe(mp4).path(), "pipe.mp4") == expected);
}

INSTANTIATE_TEST_SUITE_P(Media, PcmInMp4,
                         testing::Values(PcmForm{"pcm_s16le", "sowt", 16}, PcmForm{"pcm_s16be", "twos", 16},
                                         PcmForm{"pcm_s24be", "in24", 24}, PcmForm{"pcm_s24le", "lpcm", 24, 96'000},
                                         PcmForm{"pcm_s32le", "in32", 32}, PcmForm{"pcm_f32be", "fl32", 32},
                                         PcmForm{"pcm_f64le", "fl64", 64}),
                         [](const auto& form) { return form.param.codec; });

std::string WithOneCue(const ScratchFolder& folder, const std::string& text, const std::string& options,
                       const std::string& name) {
  WriteFile(folder / "cue.srt", "1\n00:00:00,100 --> 00:00:00,300\n" + text + "\n");
  return Convert(folder / "cue.srt",
                 fmt::format("-i {} -map 0 -map 1 -c:v copy {}", WritePlainClip(folder.path()), options),
                 folder / name);
}

std::string EncodedCues(const ScratchFolder& folder, const std::string& input) {
  EXPECT_OK(TranscodeAll(input, folder / "out.mp4").status());
  return Ffmpeg({"-i", folder / "out.mp4", "-f", "srt", "-"});
}

TEST(WebVtt, IsReadFromMatroska) {
  const ScratchFolder folder;
  const std::string file =
      WithOneCue(folder, "tea &amp; cake", "-c:s copy -metadata:s:s title=abcd -write_crc32 0", "in.mkv");
  std::string bytes = ReadFile(file);  // The title gives up the two bytes that the longer name takes.
  bytes.replace(bytes.find("\x8BS_TEXT/UTF8"), 12, "\x8DS_TEXT/WEBVTT");
  bytes.replace(bytes.find("\x84"
                           "abcd"),
                5,
                "\x82"
                "ab");
  WriteFile(file, bytes);
  EXPECT_THAT(EncodedCues(folder, file), testing::ContainsRegex("00,100 --> 00:00:00,300\n.*tea & cake"));
}

TEST(WebVtt, IsReadFromMp4) {
  const ScratchFolder folder;
  const std::string cue = BoxOf("vttc", BoxOf("sttg", "line:0") + BoxOf("payl", "tea &amp; cake"));
  const std::string stand_in(cue.size() - 2, 'x');  // Timed text starts with its length, in two bytes.
  const std::string file = WithOneCue(folder, stand_in, "-c:s mov_text", "in.mp4");
  std::string bytes = ReadFile(file);
  bytes.replace(bytes.find(stand_in) - 2, cue.size(), cue).replace(bytes.rfind("sbtl"), 4, "text");
  WriteFile(file, bytes);
  EditSampleEntry(file, "tx3g",
                  [](const std::string&) { return BoxOf("wvtt", BigEndianBytes(1, 8) + BoxOf("vttC", "WEBVTT")); });
  EXPECT_THAT(EncodedCues(folder, file), testing::ContainsRegex("00,100 --> 00:00:00,300\n.*tea & cake"));
}

TEST(Encryption, IsNamedAndNeverDecoded) {
  const ScratchFolder folder;
  const std::string key(32, '7');
  const std::string file =
      Convert(SamplePath("realshort.mp4"),
              fmt::format("-c copy -encryption_scheme cenc-aes-ctr -encryption_key {0} -encryption_kid {0}", key),
              folder / "locked.mp4");
  EXPECT_THAT(ReadAll(file).status, StatusIs(absl::StatusCode::kInvalidArgument, "encrypted"));

  // The sound alone.
  const std::string mixed = Convert(SamplePath("realshort.mp4"), "-map 0:a -map 0:v -c copy", folder / "mixed.mp4");
  EditSampleEntry(mixed, "mp4a", [](const std::string& box) {
    return BoxOf("enca", box.substr(8) + BoxOf("sinf", BoxOf("frma", "mp4a")));
  });
  EXPECT_OK(ReadAll(mixed).status);
  EXPECT_TRUE(!TranscodeAll(mixed, folder / "out.mp4").ok() || Probe(folder / "out.mp4", "a", "stream=index").empty());
}

TEST(Programs, OnlyTheVideosOwnSoundGoesWithIt) {
  const ScratchFolder folder;
  const std::string file = folder / "two.ts";
  Ffmpeg({"-filter_complex", "testsrc=s=32x32:d=0.4;sine=d=0.4:r=16000;testsrc=s=64x48:d=0.4;sine=d=0.4:r=32000",
          "-c:a", "aac", "-c:v", "libx264", "-program", "st=0:st=1", "-program", "st=2:st=3", file});
  ASSERT_OK(TranscodeAll(file, folder / "out.mp4").status());
  EXPECT_THAT(Probe(folder / "out.mp4", "v", "stream=width"), testing::ElementsAre("64"));
  EXPECT_THAT(Probe(folder / "out.mp4", "a", "stream=sample_rate"), testing::ElementsAre("32000"));
}

}  // namespace
}  // namespace fovea
