// What phones, cameras and muxers add to a video is kept or named, and fails no encode.
#include "src/media/write/writer.h"
#include "tests/media/write/flash_and_beep.h"
#include "tests/media/write/transcoding.h"

namespace fovea {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using namespace std::string_literals;

std::string WriteTestCard(const std::string& file, const std::string& pictures, std::vector<std::string> options) {
  options.insert(options.begin(), {"-f", "lavfi", "-i", "testsrc=s=64x48:d=0.4:" + pictures});
  options.push_back(file);
  Ffmpeg(options);
  return file;
}

// Renames the last box or codec of that name.
void RenameLast(const std::string& file, const std::string& from, const std::string& to) {
  std::string bytes = ReadFile(file);
  WriteFile(file, bytes.replace(bytes.rfind(from), from.size(), to));
}

TEST(CameraExtras, TimeCodeIsKeptFromEveryPlace) {
  const ScratchFolder folder;
  const std::vector<std::array<std::string, 4>> sources = {
      {"in.mp4", "r=25", "01:02:03:04", "libx264"},
      {"dropping.mov", "r=30000/1001", "01:10:00;02", "libx264"},
      {"fast.mov", "r=60000/1001", "23:59:59;58", "libx264"},
      {"uneven.mkv", "r=50,select='lt(mod(n*n,7),2)'", "10:00:00:49", "libx264"},
      {"in.mxf", "r=25", "09:58:00:24", "mpeg2video"},
      {"in_the_pictures.ts", "r=25", "04:03:02:01", "mpeg2video"}};
  for (const auto& [name, pictures, start, codec] : sources) {
    const std::string source =
        WriteTestCard(folder / name, pictures, {"-fps_mode", "vfr", "-timecode", start, "-c:v", codec});
    for (const bool recording : {false, true}) {
      ASSERT_OK(recording ? RecordAll(source, folder / "out.mp4", {.preset = "ultrafast"})
                          : TranscodeAll(source, folder / "out.mp4", {.preset = "ultrafast"}));
      EXPECT_THAT(Probe(folder / "out.mp4", "v", "stream_tags=timecode"), ElementsAre(start)) << name;
      EXPECT_THAT(ProbeTimes(folder / "out.mp4"), TimesNear(ReadAll(source).Times(), 1e-4)) << name;
    }
  }
}

TEST(CameraExtras, TimeCodeFromAPipeIsKeptOrNamed) {
  const ScratchFolder folder;
  const Pipe pipe(WriteTestCard(folder / "in.mp4", "r=25", {"-timecode", "01:02:03:04", "-movflags", "faststart"}));
  ASSERT_OK_AND_ASSIGN(const TranscodeSummary summary, TranscodeAll(pipe.path(), folder / "out.mp4"));
  std::vector<std::string> traces = Probe(folder / "out.mp4", "v", "stream_tags=timecode");
  traces.insert(traces.end(), summary.notes.begin(), summary.notes.end());
  EXPECT_THAT(traces, ElementsAre(testing::AnyOf("01:02:03:04", HasSubstr("time code"))));
}

TEST(CameraExtras, ChaptersBesideTimeCodeDoNotBecomeSubtitles) {
  const ScratchFolder folder;
  WriteFile(folder / "tags",
            ";FFMETADATA1\ntimecode=01:00:00:00\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=4\ntitle=All\n");
  ASSERT_OK(TranscodeAll(WriteTestCard(folder / "in.mkv", "r=25", {"-i", folder / "tags", "-map_metadata", "1"}),
                         folder / "out.mp4"));
  EXPECT_THAT(Probe(folder / "out.mp4", "s", "stream=index:chapter_tags=title"), ElementsAre("All"));
  EXPECT_THAT(Probe(folder / "out.mp4", "v", "stream_tags=timecode"), ElementsAre("01:00:00:00"));
}

TEST(CameraExtras, ATagThatIsNoTimeCodeFailsNothing) {
  const ScratchFolder folder;
  ASSERT_OK(TranscodeAll(WriteTestCard(folder / "in.mkv", "r=25", {"-metadata", "timecode=soon"}), folder / "out.mp4"));
  EXPECT_THAT(Probe(folder / "out.mp4", "d", "stream=index"), IsEmpty());
}

TEST(CameraExtras, MarksFor360DegreesAnd3DHoldForTheWholePictureAlone) {
  const ScratchFolder folder;
  const std::string source =
      WriteTestCard(folder / "in.mkv", "r=25",
                    {"-c:v", "libx264", "-x264-params", "frame-packing=4", "-metadata:s:v", "stereo_mode=top_bottom",
                     "-write_crc32", "0", "-color_range", "tv", "-colorspace", "bt709"});
  // Its element Colour becomes a Projection of the same length: equirectangular, and then Void.
  std::string bytes = ReadFile(source);
  const size_t colour = bytes.find("\x55\xB0");
  const int length = bytes[colour + 2] & 0x7F;
  bytes.replace(colour, 9,
                "\x76\x70"s + bytes[colour + 2] + "\x76\x71\x81\x01\xEC" + static_cast<char>(0x80 + length - 6));
  WriteFile(source, bytes);
  const std::string marks = "stream_side_data=type,projection";
  ASSERT_THAT(Probe(source, "v", marks), ElementsAre("top and bottom", "equirectangular"));

  ASSERT_OK_AND_ASSIGN(const TranscodeSummary whole, TranscodeAll(source, folder / "out.mp4", {.size = {32, 24}}));
  EXPECT_THAT(Probe(folder / "out.mp4", "v", marks), ElementsAre("top and bottom", "equirectangular"));
  EXPECT_THAT(whole.notes, IsEmpty());
  ASSERT_OK_AND_ASSIGN(const auto cropped, TranscodeAll(source, folder / "out.mp4", kQuickAndFine, {8, 0, 28, 48}));
  EXPECT_THAT(Probe(folder / "out.mp4", "v", marks), IsEmpty());
  EXPECT_THAT(Probe(folder / "out.mp4", "v", "frame_side_data=side_data_type"), Not(Contains(HasSubstr("3D"))));
  EXPECT_THAT(cropped.notes, ElementsAre(HasSubstr("360-degree"), HasSubstr("3D")));
}

TEST(CameraExtras, AnIccProfileIsKept) {
  const ScratchFolder folder;
  // Only its header is looked at. It takes the place of a box that describes the encoder.
  const std::string profile = "\0\0\0\x14....\4\0\0\0mntrRGB "s;
  std::string bytes = ReadFile(WriteTestCard(folder / "in.mp4", "r=25", {}));
  const size_t box = bytes.rfind("pasp") - 4;  // Of 16 bytes, before "btrt" of 20.
  WriteFile(folder / "in.mp4", bytes.replace(box, 36, "\0\0\0\x24"s + "colrprof" + profile + "1234"));
  ASSERT_OK(TranscodeAll(folder / "in.mp4", folder / "out.mp4"));
  EXPECT_THAT(ReadFile(folder / "out.mp4"), HasSubstr("colrprof" + profile + "1234"));

  const Reading reading = ReadAll(folder / "in.mp4");
  const auto writer =
      VideoWriter::Open(folder / "copy.mp4", nullptr, {.icc_profile = reading.info.icc_profile}).value();
  ASSERT_OK(writer->Write({RenderI420(reading.frames.at(0).picture, {32, 32}, ColorMatrix::kBt601)}));
  ASSERT_OK(writer->Finish());
  EXPECT_THAT(ReadFile(folder / "copy.mp4"), HasSubstr("colrprof" + profile + "1234"));
}

// CEA-608: load a caption, "HI", show it, wait, erase it. One pair of bytes for each of ten frames.
const std::array<std::string, 10> kCaptionPairs = {"\x94\x20", "\x94\x70", "\xC8\x49", "\x94\x2F", "\x80\x80",
                                                   "\x80\x80", "\x80\x80", "\x80\x80", "\x94\x2C", "\x80\x80"};

std::string CaptionsInPicturesOf(const std::string& file) {
  return Ffmpeg({"-f", "lavfi", "-i", "movie=" + file + "[out+subcc]", "-map", "0:s", "-f", "srt", "-"});
}

TEST(CameraExtras, ClosedCaptionsInThePicturesSurviveEachCodecAndHdr) {
  const ScratchFolder folder;
  for (const char* transfer : {"bt709", "smpte2084"}) {
    std::string bytes = Ffmpeg({"-f", "lavfi", "-i", "testsrc=s=64x48:r=25:d=0.4", "-pix_fmt", "yuv420p", "-vf",
                                "setparams=color_trc="s + transfer, "-c:v", "libx264", "-bf", "0", "-x264-params",
                                "aud=1", "-f", "h264", "-"});
    size_t at = 0;
    for (const std::string& pair : kCaptionPairs) {  // After each frame's delimiter. The zeros pad it, as is usual.
      at = bytes.find("\0\0\1\x09"s, at) + 5;
      bytes.insert(at, "\0\0\1\6\4\x11\xB5\0\x31GA94\3\x42\xFF\xFC"s + pair + "\xFA\0\0\xFF\x80"s);
    }
    WriteFile(folder / "in.h264", bytes);
    for (const OutputCodec codec : {OutputCodec::kH264, OutputCodec::kHevc}) {
      ASSERT_OK(TranscodeAll(folder / "in.h264", folder / "out.mp4", {.codec = codec, .preset = "veryfast"}));
      EXPECT_THAT(CaptionsInPicturesOf(folder / "out.mp4"),
                  AllOf(HasSubstr("00:00:00,120 --> 00:00:00,320"), HasSubstr("HI")));
      EXPECT_EQ(ReadAll(folder / "out.mp4").frames.size(), 10);
    }
  }
}

TEST(CameraExtras, ATrackOfClosedCaptionsBecomesTextUpToItsLastCue) {
  const ScratchFolder folder;
  WriteFile(folder / "in.scc",
            "Scenarist_SCC V1.0\n\n00:00:00:03\t9420 9470 c849 942f\n\n00:00:00:15\t9420 9452 c1c2 9470 20cd 942f\n\n"
            "00:00:00:25\t8080\n\n");
  const std::string source =
      WriteFlashAndBeep(folder / "in.mov", {"-i", folder / "in.scc", "-map", "0", "-map", "2", "-c:s", "copy"});
  ASSERT_OK(TranscodeAll(source, folder / "out.mp4"));
  EXPECT_THAT(Ffmpeg({"-i", folder / "out.mp4", "-f", "srt", "-"}),
              AllOf(HasSubstr("HI"), HasSubstr("AB"), Not(HasSubstr("\\h"))));
}

TEST(CameraExtras, ASoundThatCannotBeKeptIsOnlyNamedBesideOneInItsLanguage) {
  const ScratchFolder folder;
  const auto with_second_sound_in = [&](const std::string& language) {
    const std::string source = WriteFlashAndBeep(
        folder / language + ".mkv", {"-map", "0", "-map", "1", "-map", "1", "-c:a", "flac", "-metadata:s:a:0",
                                     "language=eng", "-metadata:s:a:1", "language=" + language});
    RenameLast(source, "A_FLAC", "A_NEWS");
    return TranscodeAll(source, folder / "out.mp4");
  };
  EXPECT_THAT(with_second_sound_in("fra").status(), StatusIs(absl::StatusCode::kFailedPrecondition, "track 2"));
  for (const char* language : {"eng", "und"}) {
    ASSERT_OK_AND_ASSIGN(const TranscodeSummary summary, with_second_sound_in(language));
    EXPECT_THAT(summary.notes, ElementsAre(HasSubstr("track 2 (unknown sound")));
    EXPECT_THAT(Probe(folder / "out.mp4", "a", "stream=codec_name"), ElementsAre("flac"));
  }
}

TEST(CameraExtras, DataAttachmentsAndUnknownSubtitlesAreNamed) {
  const ScratchFolder folder;
  WriteFile(folder / "in.srt", "1\n00:00:00,000 --> 00:00:00,300\nreadings\n");
  RenameLast(WriteTestCard(folder / "in.mp4", "r=25", {"-i", folder / "in.srt", "-c:s", "mov_text"}), "tx3g", "mebx");
  RenameLast(folder / "in.mp4", "sbtl", "meta");
  ASSERT_OK_AND_ASSIGN(const TranscodeSummary phone, TranscodeAll(folder / "in.mp4", folder / "out.mp4"));
  EXPECT_THAT(phone.notes, ElementsAre("track 1 (mebx data) is left out"));

  RenameLast(WriteTestCard(folder / "in.mkv", "r=25",
                           {"-i", folder / "in.srt", "-c:s", "srt", "-attach", folder / "in.srt", "-metadata:s:t",
                            "mimetype=text/plain"}),
             "S_TEXT/UTF8", "S_TEXT/NEWS");
  ASSERT_OK_AND_ASSIGN(const TranscodeSummary film, TranscodeAll(folder / "in.mkv", folder / "out.mp4"));
  EXPECT_THAT(film.notes, ElementsAre(HasSubstr("track 1 (unknown subtitles) is left out"),
                                      HasSubstr("track 2 (an attached file)")));
}

TEST(CameraExtras, AnotherProgrammeOfABroadcastIsOnlyNamed) {
  const ScratchFolder folder;
  WriteFlashAndBeep(folder / "in.ts", {"-map", "0", "-map", "1", "-map", "0", "-map", "1", "-c:a", "aac", "-program",
                                       "st=0:st=1", "-program", "st=2:st=3"});
  ASSERT_OK_AND_ASSIGN(const TranscodeSummary summary, TranscodeAll(folder / "in.ts", folder / "out.mp4"));
  EXPECT_THAT(summary.notes, ElementsAre(HasSubstr("(of another programme or variant) are left out")));
  EXPECT_THAT(Probe(folder / "out.mp4", "a", "stream=codec_name"), ElementsAre("aac"));
}

TEST(CameraExtras, ASecondVideoIsALossButAPreviewIsNot) {
  const ScratchFolder folder;
  const auto with_second = [&](const std::string& name, const std::string& filter,
                               const TranscodeOptions& options = {}) {
    return TranscodeAll(WriteTestCard(folder / name, "r=25", {"-map", "0", "-map", "0", "-filter:v:1", filter}),
                        folder / "out.mp4", options);
  };
  for (const std::string type : {".mp4", ".mkv"}) {
    EXPECT_THAT(with_second("angle" + type, "hflip").status(),
                StatusIs(absl::StatusCode::kFailedPrecondition, "track 1 (a further video) cannot be kept"));
    ASSERT_OK_AND_ASSIGN(const auto allowed, with_second("allowed" + type, "hflip", {.drop_unfit_tracks = true}));
    EXPECT_THAT(allowed.notes, ElementsAre("track 1 (a further video) is left out"));
    for (const auto& [name, filter] : {std::pair("small", "scale=32:24"), {"still", "trim=end_frame=1"}}) {
      ASSERT_OK_AND_ASSIGN(const TranscodeSummary summary, with_second(name + type, filter));
      EXPECT_THAT(summary.notes, ElementsAre(HasSubstr("track 1 (a preview")));
    }
  }
}

}  // namespace
}  // namespace fovea
