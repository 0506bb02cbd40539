#include <absl/strings/str_replace.h>

#include "tests/media/write/flash_and_beep.h"
#include "tests/media/write/transcoding.h"

namespace fovea {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using namespace std::string_literals;

struct TrackCase {
  std::string name;
  std::string file;
  std::vector<std::string> options;
  std::vector<std::string> written;  // The codec and the channels.
};

void PrintTo(const TrackCase& track, std::ostream* out) { *out << track.name; }

class EachKindOfSound : public testing::TestWithParam<TrackCase> {};

TEST_P(EachKindOfSound, IsKeptInStep) {
  const ScratchFolder folder;
  const std::string source = WriteFlashAndBeep(folder / GetParam().file, GetParam().options);
  const std::string out = folder / "out.mp4";
  ASSERT_OK_AND_ASSIGN(const TranscodeSummary summary, TranscodeAll(source, out));
  EXPECT_EQ(Probe(out, "a", "stream=codec_name,channels"), GetParam().written);
  const auto [flash, beep] = FlashAndBeepTimes(out);
  const auto [source_flash, source_beep] = FlashAndBeepTimes(source);
  EXPECT_NEAR(beep - flash, source_beep - source_flash, 0.003);
  EXPECT_EQ(summary.notes.empty(), Probe(source, "a", "stream=codec_name").at(0) == GetParam().written[0]);
}

INSTANTIATE_TEST_SUITE_P(
    Media, EachKindOfSound,
    testing::Values(TrackCase{"Aac", "in.mp4", {}, {"aac", "1"}},
                    TrackCase{"AacInMatroska", "in.mkv", {"-c:a", "aac"}, {"aac", "1"}},
                    TrackCase{"AacInTransportStream", "in.ts", {"-c:a", "aac"}, {"aac", "1"}},
                    TrackCase{"Ac3", "in.ts", {"-c:a", "ac3", "-ac", "6"}, {"ac3", "6"}},
                    TrackCase{"Eac3", "in.mkv", {"-c:a", "eac3"}, {"eac3", "1"}},
                    TrackCase{"Dts", "in.mkv", {"-c:a", "dts", "-ac", "2", "-strict", "-2"}, {"dts", "2"}},
                    TrackCase{"Opus", "in.mkv", {"-c:a", "libopus"}, {"opus", "1"}},
                    TrackCase{"Flac", "in.mkv", {"-c:a", "flac"}, {"flac", "1"}},
                    TrackCase{"Alac", "in.mov", {"-c:a", "alac"}, {"alac", "1"}},
                    TrackCase{"Vorbis", "in.mkv", {"-c:a", "libvorbis"}, {"aac", "1"}},
                    TrackCase{"SurroundPcm", "in.mov", {"-c:a", "pcm_s24le", "-ac", "8"}, {"aac", "8"}},
                    TrackCase{"Late", "in.mkv", {"-af", "atrim=0.3", "-c:a", "flac"}, {"flac", "1"}}),
    testing::PrintToStringParamName());

TEST(Transcoder, KeepsSoundFromBeforeTheFirstPicture) {
  const ScratchFolder folder;
  const std::string source =
      WriteFlashAndBeep(folder / "in.mkv", {"-vf", "trim=0.3", "-fps_mode", "passthrough", "-c:a", "flac"});
  ASSERT_OK(TranscodeAll(source, folder / "out.mp4"));
  EXPECT_THAT(Probe(folder / "out.mp4", "v", "stream=start_time"), ElementsAre("0.300000"));
  const auto samples = [](const std::string& file) { return Ffmpeg({"-i", file, "-f", "s16le", "-"}); };
  EXPECT_TRUE(samples(folder / "out.mp4") == samples(source));
}

TEST(Transcoder, KeepsEveryTrackWithItsLabelsAndTheChapters) {
  const ScratchFolder folder;
  WriteFile(folder / "in.srt",
            "1\n00:00:00,100 --> 00:00:00,500\nÉté\n\n2\n00:00:00,300 --> 00:00:00,800\n<i>über</i>\n");
  WriteFile(folder / "tags",
            ";FFMETADATA1\ntitle=A film\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=4\ntitle=One\n"
            "[CHAPTER]\nTIMEBASE=1/10\nSTART=4\nEND=10\ntitle=Two\n");
  const std::string source = Convert(
      WriteFlashAndBeep(folder / "plain.mkv", {"-c:a", "flac"}),
      fmt::format(
          "-i {} -i {} -map 0:v -map 0:a -map 0:a -map 1 -map 1 -map_metadata 2 -map_chapters 2 -c:v copy "
          "-c:a:0 copy -c:a:1 pcm_s16le -c:s:0 srt -c:s:1 ass -metadata:s:a:0 language=eng -metadata:s:a:0 title=Main "
          "-metadata:s:a:1 language=fra -metadata:s:a:1 title=Régie -metadata:s:s:0 language=deu "
          "-metadata:s:s:1 language=jpn -disposition:a:0 0 -disposition:a:1 default+comment -disposition:s:0 0 "
          "-disposition:s:1 forced",
          folder / "in.srt", folder / "tags"),
      folder / "in.mkv");
  const std::string out = folder / "out.mp4";
  ASSERT_OK(TranscodeAll(source, out));
  EXPECT_THAT(Probe(out, "a", "stream=codec_name:stream_disposition=default,comment:stream_tags=language,handler_name"),
              ElementsAre("flac", "0", "0", "eng", "Main", "aac", "1", "1", "fra", "Régie"));
  EXPECT_THAT(Probe(out, "s", "stream=codec_name:stream_disposition=default,forced:stream_tags=language"),
              ElementsAre("mov_text", "0", "0", "deu", "mov_text", "0", "1", "jpn"));
  EXPECT_THAT(Probe(out, "v", "chapter=start_time:chapter_tags=title:format_tags=title"),
              ElementsAre("0.000000", "One", "0.400000", "Two", "A film"));

  // A second time, they are copied.
  ASSERT_OK(TranscodeAll(out, folder / "again.mp4"));
  for (const auto& [file, track] : {std::pair{out, "0:s:0"}, {out, "0:s:1"}, {folder / "again.mp4", "0:s:0"}}) {
    std::string text = Ffmpeg({"-i", file, "-map", track, "-c:s", "text", "-f", "srt", "-"});
    std::erase(text, '\r');
    // The muxer ends each cue with an empty one, which takes a millisecond.
    text = absl::StrReplaceAll(text, {{"01 -->", "00 -->"}});
    EXPECT_EQ(text,
              "1\n00:00:00,100 --> 00:00:00,300\nÉté\n\n2\n00:00:00,300 --> 00:00:00,500\nÉté\nüber\n\n"
              "3\n00:00:00,500 --> 00:00:00,800\nüber\n\n");
  }
}

// Blu-ray subtitles for a canvas of 64x48: a white block of 16x8 at (8, 32), from 0.2 s to 0.5 s.
std::string BluRayBlock() {
  const auto two = [](size_t value) { return std::string{static_cast<char>(value >> 8), static_cast<char>(value)}; };
  const auto segment = [&](int time, char type, const std::string& body) {
    return "PG" + two(0) + two(time) + two(0) + two(0) + type + two(body.size()) + body;
  };
  const std::string canvas = two(64) + two(48) + "\x10" + two(0) + "\x80\0\0"s;
  std::string rows;
  for (int row = 0; row < 8; ++row) rows += "\0\x90\x01\0\0"s;
  return segment(18000, 0x16, canvas + "\x01" + two(0) + two(0) + two(8) + two(32)) +
         segment(18000, 0x14, "\0\0\x01\xEB\x80\x80\xFF"s) +
         segment(18000, 0x15, two(0) + "\0\xC0\0"s + two(rows.size() + 4) + two(16) + two(8) + rows) +
         segment(18000, '\x80', "") + segment(45000, 0x16, canvas + "\0"s) + segment(45000, '\x80', "");
}

TEST(Transcoder, KeepsSubtitlesThatArePictures) {
  const ScratchFolder folder;
  WriteFile(folder / "in.sup", BluRayBlock());
  const std::string plain = WriteFlashAndBeep(folder / "plain.mkv", {"-an"});
  for (const std::string codec : {"copy", "dvdsub"}) {
    Ffmpeg({"-copyts", "-i", plain, "-fix_sub_duration", "-i", folder / "in.sup", "-c", "copy", "-c:s", codec,
            folder / codec + ".mkv"});
    ASSERT_OK(TranscodeAll(folder / codec + ".mkv", folder / "out.mp4"));
    const std::vector<std::string> cue = Probe(folder / "out.mp4", "s", "subtitle=pts_time,end_display_time");
    EXPECT_EQ(cue.at(0), "0.200000") << codec;
    EXPECT_NEAR(std::stoi(cue.at(1)), 300, 12) << codec;  // A DVD counts in steps of 11 ms.
    // ffmpeg draws a cue among empty canvases, so the brightest of each pixel is the cue.
    std::string raw = Ffmpeg({"-i", folder / "out.mp4", "-filter_complex", "[0:s]scale=64:48:flags=area,format=gray",
                              "-fps_mode", "passthrough", "-f", "rawvideo", "-"});
    cv::Mat drawn;
    cv::reduce(cv::Mat(static_cast<int>(raw.size()) / (64 * 48), 64 * 48, CV_8U, raw.data()), drawn, 0, cv::REDUCE_MAX);
    cv::Mat1b expected = cv::Mat1b::zeros(48, 64);
    expected({8, 32, 16, 8}) = 255;
    EXPECT_LT(MeanDifference(drawn.reshape(1, 48), expected), 1) << codec;
  }
}

TEST(Transcoder, LosesATrackOnlyIfAllowed) {
  const ScratchFolder folder;
  std::string bytes = ReadFile(WriteFlashAndBeep(folder / "in.mkv", {"-c:a", "flac"}));
  WriteFile(folder / "in.mkv", bytes.replace(bytes.find("A_FLAC"), 6, "A_NEWS"));
  EXPECT_THAT(TranscodeAll(folder / "in.mkv", folder / "out.mp4").status(),
              StatusIs(absl::StatusCode::kFailedPrecondition, "track 1 (unknown sound) cannot be kept"));
  EXPECT_FALSE(std::filesystem::exists(folder / "out.mp4"));
  ASSERT_OK_AND_ASSIGN(const TranscodeSummary summary,
                       TranscodeAll(folder / "in.mkv", folder / "out.mp4", {.drop_unfit_tracks = true}));
  EXPECT_THAT(summary.notes, ElementsAre(HasSubstr("track 1 (unknown sound) is left out")));
}

TEST(Transcoder, NoticesASoundOfWhichNothingDecodes) {
  const ScratchFolder folder;
  std::string bytes = ReadFile(WriteFlashAndBeep(folder / "in.mkv", {"-c:a", "libopus", "-sample_fmt", "s16"}));
  WriteFile(folder / "in.mkv", bytes.replace(bytes.find("A_OPUS"), 6, "A_TTA1"));
  EXPECT_THAT(TranscodeAll(folder / "in.mkv", folder / "out.mp4").status(),
              StatusIs(absl::StatusCode::kFailedPrecondition, "none of it can be decoded"));
}

TEST(Transcoder, KeepsTwoSoundsInStepAcrossAJoin) {
  const ScratchFolder folder;
  const std::string part =
      ReadFile(WriteFlashAndBeep(folder / "part.ts", {"-map", "0", "-map", "1", "-map", "1", "-c:v", "libx264",
                                                      "-c:a:0", "aac", "-c:a:1", "mp2"}));
  WriteFile(folder / "joined.ts", part + part);
  ASSERT_OK(TranscodeAll(folder / "joined.ts", folder / "out.mp4"));
  for (const std::string track : {"0", "1"}) {
    const auto [flash, beep] =
        FlashAndBeepTimes(Convert(folder / "out.mp4", "-c copy -map 0:v -map 0:a:" + track, folder / track + ".mp4"));
    EXPECT_NEAR(flash, 1.6, 0.002);
    EXPECT_NEAR(beep, 1.6, 0.03) << track;  // A packet's length.
  }
}

TEST(TranscodedSound, MovesAnUnusualLayoutIntoAUsualOneWithItsBass) {
  const ScratchFolder folder;
  for (const auto& [from, to] : {std::pair("2.1", "5.1"), {"4.1", "5.1"}, {"6.1", "7.1"}}) {
    Ffmpeg({"-y", "-f", "lavfi", "-i", "testsrc=s=32x32:d=0.4", "-f", "lavfi", "-i",
            fmt::format("aevalsrc=sin(377*t)/8:d=0.4:c={}", from), "-c:a", "pcm_s16le", folder / "in.mov"});
    ASSERT_OK(TranscodeAll(folder / "in.mov", folder / "out.mp4"));
    EXPECT_THAT(Probe(folder / "out.mp4", "a", "stream=channel_layout"), testing::ElementsAre(to));
    const std::string bass = Ffmpeg({"-i", folder / "out.mp4", "-af", "pan=mono|c0=LFE", "-f", "s8", "-"});
    EXPECT_NEAR(cv::norm(cv::Mat(std::vector<int8_t>(bass.begin(), bass.end())), cv::NORM_INF), 128.0 / 8, 3) << from;
  }
}

}  // namespace
}  // namespace fovea
