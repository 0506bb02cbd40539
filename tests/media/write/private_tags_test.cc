// A result tells no place, device or owner unless that is asked for.
#include "src/media/tags/source_tags.h"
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

const TranscodeOptions kKeepingPrivateTags = {.preset = "veryfast", .keep_private_tags = true};

std::string AllTagsOf(const std::string& file) {
  return RunProgram({"ffprobe", "-v", "error", "-show_entries", "format_tags:stream_tags:chapter_tags", file}).out;
}

TEST(PrivateTags, GoInEverySpellingUnlessTheyAreAskedFor) {
  const ScratchFolder folder;
  const std::map<std::string, std::string> secrets = {{"location", "+10.1250+020.5000/"},
                                                      {"com.apple.quicktime.location.ISO6709", "+11.5000+021.2500/"},
                                                      {"com.android.model", "Phone Nine"},
                                                      {"CAMERA_SERIAL", "XK4471"},
                                                      {"artist", "Ada Quill"},
                                                      {"copyright", "Quill and Daughters"},
                                                      {"comment", "behind the old mill"}};
  for (const char* name : {"in.mov", "in.mkv"}) {
    std::vector<std::string> options = {"-metadata", "title=Harbour", "-metadata", "creation_time=2021-03-04T05:06:07Z",
                                        "-c:a",      "aac",           "-movflags", "use_metadata_tags"};
    for (const auto& [tag, value] : secrets) options.insert(options.end(), {"-metadata", tag + "=" + value});
    const std::string source = WriteFlashAndBeep(folder / name, options);
    ASSERT_OK_AND_ASSIGN(const TranscodeSummary summary, TranscodeAll(source, folder / "plain.mp4"));
    ASSERT_THAT(summary.notes,
                ElementsAre(AllOf(HasSubstr("location"), HasSubstr("TranscodeOptions::keep_private_tags"))));
    ASSERT_OK_AND_ASSIGN(const auto asked, TranscodeAll(source, folder / "asked.mp4", kKeepingPrivateTags));
    EXPECT_THAT(asked.notes, IsEmpty());
    const std::string plain_tags = AllTagsOf(folder / "plain.mp4"), asked_tags = AllTagsOf(folder / "asked.mp4");
    for (const auto& [tag, value] : secrets) {
      EXPECT_THAT(ReadFile(folder / "plain.mp4") + plain_tags + summary.notes[0], Not(HasSubstr(value)));
      EXPECT_THAT(asked_tags, HasSubstr(value));
    }
    for (const std::string& tags : {plain_tags, asked_tags}) {
      EXPECT_THAT(tags, AllOf(HasSubstr("title=Harbour"), HasSubstr("creation_time=2021-03-04T05:06:07")));
    }
  }
}

TEST(PrivateTags, GoFromTitlesAndFromAnUnfinishedRecording) {
  const ScratchFolder folder;
  WriteFile(folder / "tags",
            ";FFMETADATA1\ntitle=A walk with Ada Quill\nauthor=Ada Quill\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=4\n"
            "title=Stop at 10.1250, 20.5000\n[CHAPTER]\nTIMEBASE=1/10\nSTART=4\nEND=10\ntitle=Home again\n");
  const std::string source = WriteFlashAndBeep(folder / "in.mkv", {"-i", folder / "tags", "-map_metadata", "2", "-c:a",
                                                                   "aac", "-metadata:s:a", "title=Mic S/N XK4471"});
  ASSERT_OK_AND_ASSIGN(const auto transcoder,
                       Transcoder::Open(source, {}, folder / "out.mp4", {}, {.recording = true}));
  while (const std::optional<TimedPicture> next = transcoder->reader().Next().value()) {
    ASSERT_OK(transcoder->Write({next->time, Composition::PlainCut({0, 0, 64, 48}), cv::Mat1f(1, 1, 0.0F)}));
  }
  ASSERT_OK(transcoder->Finish());
  const std::string unfinished = ReadFile(folder / "out.unfinished.mp4");
  ASSERT_OK(transcoder->Commit());
  for (const char* secret : {"Quill", "10.1250", "XK4471"}) {
    EXPECT_THAT(unfinished + ReadFile(folder / "out.mp4"), Not(HasSubstr(secret)));
  }
  EXPECT_THAT(Probe(folder / "out.mp4", "v", "chapter_tags=title"), ElementsAre("Chapter 1", "Home again"));
}

TEST(PrivateTags, GoFromTheSubtitlesInWhichADroneLogsItsWay) {
  const ScratchFolder folder;
  WriteFile(folder / "log.srt",
            "1\n00:00:00,100 --> 00:00:00,500\nF/2.8, ISO 100, GPS (20.5000, 10.1250, 19), H 31m\n");
  WriteFile(folder / "talk.srt", "1\n00:00:00,100 --> 00:00:00,500\n<i>That is 3.50, please.</i>\n");
  for (const auto& [name, codec] : {std::pair("in.mp4", "mov_text"), {"in.mkv", "srt"}}) {
    const std::string source = WriteFlashAndBeep(folder / name, {"-i", folder / "log.srt", "-i", folder / "talk.srt",
                                                                 "-map", "0", "-map", "2", "-map", "3", "-c:s", codec});
    ASSERT_OK_AND_ASSIGN(const TranscodeSummary summary, TranscodeAll(source, folder / "out.mp4"));
    EXPECT_THAT(ReadFile(folder / "out.mp4"), AllOf(Not(HasSubstr("10.1250")), HasSubstr("That is 3.50, please.")));
    EXPECT_THAT(summary.notes, Contains(HasSubstr("an owner: track 1")));
    ASSERT_OK(TranscodeAll(source, folder / "out.mp4", kKeepingPrivateTags));
    EXPECT_THAT(ReadFile(folder / "out.mp4"), HasSubstr("GPS (20.5000, 10.1250, 19)"));
  }
}

TEST(PrivateTags, GoWithTelemetryAndWithUserDataInThePictures) {
  const ScratchFolder folder;
  // ffmpeg makes no telemetry, so a track of text takes its name.
  WriteFile(folder / "log.srt", "1\n00:00:00,000 --> 00:00:01,000\nsecret readings\n");
  std::string bytes = ReadFile(WriteFlashAndBeep(
      folder / "in.mp4", {"-i", folder / "log.srt", "-c:s", "mov_text", "-c:v", "libx264", "-bsf:v",
                          "h264_metadata=sei_user_data=086f3693b7b34f2c965321492feee5b8+secret device"}));
  WriteFile(folder / "in.mp4", bytes.replace(bytes.rfind("tx3g"), 4, "gpmd").replace(bytes.rfind("sbtl"), 4, "meta"));
  ASSERT_THAT(bytes, HasSubstr("secret device"));
  ASSERT_OK_AND_ASSIGN(const TranscodeSummary summary, TranscodeAll(folder / "in.mp4", folder / "out.mp4"));
  EXPECT_THAT(ReadFile(folder / "out.mp4"), Not(HasSubstr("secret")));
  EXPECT_THAT(summary.notes, ElementsAre(HasSubstr("track 2 (GoPro's telemetry)")));
  ASSERT_OK(TranscodeAll(folder / "in.mp4", folder / "out.mp4", kKeepingPrivateTags));
  EXPECT_THAT(Probe(folder / "out.mp4", "d", "stream=codec_tag_string"), ElementsAre("gpmd"));
  EXPECT_THAT(ReadFile(folder / "out.mp4"), HasSubstr("secret readings"));
}

std::string TimedTextSample(const std::string& text) { return "\0"s + static_cast<char>(text.size()) + text; }

TEST(PrivateText, IsKnownInManySpellings) {
  for (const char* text : {"+10.1250+020.5000+012.000/",
                           "+10.12-020.50/",
                           "-10.12503, 20.50017",
                           "10,1250N 20,5000E",
                           "N10.1250 E20.5000",
                           "10.12 S, 20.50 W",
                           "[latitude: 10.12] [longtitude: 20.50]",
                           "HOME(20.50,10.12)",
                           "GPS:10.12",
                           "GPSLatitude=10.12",
                           "Breite: 10,1250\nLänge: 20,5000",
                           "N10 07.500 E20 30.000",
                           "10 7 30 N, 20 30 0 E",
                           "\"lat\":-10.12",
                           "10°07'30\"N",
                           "10 deg 7' 30\"",
                           "$GPRMC,101010,A,1007.50,N",
                           "Serial Number: C3441",
                           "camera_serial=77120",
                           "SN:1ZNB7K20",
                           "CameraSN=1ZNB7K20"}) {
    EXPECT_TRUE(IsPrivateTitle(text)) << text;
    EXPECT_TRUE(IsPrivateCue(TimedTextSample(text))) << text;
  }
  for (const char* title : {"C3441324500017", "1ZNBJ7R00C", "Ada's iPhone", "rtsp://mill.example/door", "Owner: Ada",
                            "ada@mill.example", "/home/ada/take.aac", "© Ada"}) {
    EXPECT_TRUE(IsPrivateTitle(title)) << title;
  }
  EXPECT_TRUE(IsPrivateCue("\0\0PNDM\1\2\3\4\5\6"s));
  EXPECT_TRUE(IsPrivateCue(TimedTextSample("\1\x7F\2")));
}

TEST(PrivateText, IsNotSeenInOrdinaryText) {
  for (const char* text :
       {"Surround 5.1", "English (AC-3 5.1, 48.000 Hz)", "Chapter 12", "S01E02 1080p x264", "00:12:30.500",
        "A serial killer, 1974", "It costs 1,500 or 2,000.", "1,000, 2,000, 3,000!", "Between 10,000-20,000 men.",
        "It is 30° outside.", "2021-03-04 05:06:07", "Be home 10.30.", "Core Media Audio", "Été\nüber"}) {
    EXPECT_FALSE(IsPrivateTitle(text)) << text;
    EXPECT_FALSE(IsPrivateCue(TimedTextSample(text))) << text;
  }
}

}  // namespace
}  // namespace fovea
