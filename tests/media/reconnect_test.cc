#include "src/media/net/reconnect.h"

#include <thread>

#include <absl/strings/str_split.h>

#include "src/media/write/writer.h"
#include "tests/media/write/transcoding.h"
#include "tests/support/loopback_socket.h"

namespace fovea {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Ten frames a second, as a server that tells no length sends them. `options` are ffmpeg's.
std::string EndlessReply(const std::string& source, int seconds, const std::string& options = "-c:a aac -f mpegts") {
  const std::string line =
      fmt::format("-f lavfi -i {}:rate=10 -f lavfi -i sine=r=8000 {} -t {} -c:v libx264 -bf 0 -pix_fmt yuv420p -",
                  source, options, seconds);
  return "HTTP/1.1 200 OK\r\n\r\n" + Ffmpeg(absl::StrSplit(line, ' '));
}

// The same as one chunk, and the mark of the end.
std::string Chunked(const std::string& reply) {
  const std::string body = reply.substr(reply.find("\r\n\r\n") + 4);
  return fmt::format("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{}\r\n0\r\n\r\n", body.size(), body);
}

const std::string kAway = "HTTP/1.1 503 Starting\r\n\r\n";

struct Reconnected : Reading {
  std::vector<std::string> told;
};

// The server gives these replies in turn. Reading stops early once `enough` frames have come.
Reconnected ReadReplies(const std::vector<std::string>& replies, size_t enough, double retry_seconds = 30,
                        const std::string& copy = "", UrlKind kind = UrlKind::kAuto) {
  const LoopbackSocket server(SOCK_STREAM);
  const std::jthread serving([&] {
    for (const std::string& reply : replies) server.Serve(reply);
  });
  Reconnected reading;
  const auto reader = OpenReconnecting("http://" + server.address() + "/live", {.url_kind = kind},
                                       {retry_seconds, [&](const std::string& line) { reading.told.push_back(line); }});
  reading.status = reader.status();
  if (!reader.ok()) return reading;
  const auto writer = copy.empty() ? nullptr : VideoWriter::Open(copy, (*reader)->KeepSound(), {}).value();
  while (reading.frames.size() < enough) {
    const absl::StatusOr<std::optional<TimedPicture>> next = (*reader)->Next();
    reading.status = next.status();
    if (!next.ok() || !*next) break;
    reading.frames.push_back(**next);
    if (!writer) continue;
    EXPECT_OK(writer->Write({RenderI420((*next)->picture, {32, 32}, ColorMatrix::kBt601), (*next)->time}));
  }
  EXPECT_OK(writer ? writer->Finish() : absl::OkStatus());
  return reading;
}

TEST(Reconnecting, GoesOnLaterWithAnotherSizeAndTheSound) {
  const ScratchFolder folder;
  const Reconnected reading = ReadReplies(
      {EndlessReply("testsrc=s=64x48", 1), kAway, EndlessReply("testsrc2=s=96x64", 2)}, 30, 30, folder / "copy.mp4");
  ASSERT_EQ(reading.frames.size(), 30);
  EXPECT_EQ(reading.frames[10].picture.size, cv::Size(96, 64));
  const std::vector<double> times = reading.Times();
  EXPECT_GT(times[10], times[9] + 0.3);  // The two pauses.
  EXPECT_NEAR(times[29] - times[10], 1.9, 1e-6);
  EXPECT_THAT(reading.told, ElementsAre(HasSubstr("trying to reconnect"), HasSubstr("reconnected")));
  const Outcome sound = RunProgram({"ffprobe", "-v", "error", "-select_streams", "a", "-show_entries",
                                    "stream=duration", "-of", "csv=p=0", folder / "copy.mp4"});
  EXPECT_NEAR(std::stod(sound.out), times.back(), 0.5);
}

TEST(Reconnecting, AMarkedEndIsTheEnd) {
  const auto reply = [](const std::string& format) {
    return EndlessReply("testsrc=s=64x48", 1, "-an -g 5 -f " + format);
  };
  for (const std::string& file : {Chunked(reply("mpegts")), reply("flv -flvflags no_duration_filesize"),
                                  reply("mp4 -movflags frag_keyframe+empty_moov")}) {
    const Reconnected reading = ReadReplies({file}, 100);
    EXPECT_OK(reading.status);
    EXPECT_EQ(reading.frames.size(), 10);
    EXPECT_THAT(reading.told, ElementsAre(HasSubstr("has marked the end")));
  }
  const std::string whole = reply("mpegts");
  EXPECT_THAT(ReadReplies({Chunked(whole.substr(0, whole.size() - 7))}, 100).status,
              StatusIs(absl::StatusCode::kDataLoss, "truncated"));
}

TEST(Reconnecting, ACameraThatHangsUpIsReopenedEvenIfItStartsTheSame) {
  const auto cut_chunks = [](const std::string& reply) { return Chunked(reply).substr(0, Chunked(reply).size() - 5); };
  for (const char* format : {"mpegts", "mp4 -movflags frag_keyframe+empty_moov+skip_trailer"}) {
    const std::string options = fmt::format("-an -g 5 -f {}", format);
    const std::string before = EndlessReply("color=s=64x48", 1, options);
    const std::string after = EndlessReply("color=s=64x48", 1, "-vf negate=enable=gt(t\\,0.6) " + options);
    const std::string only_headers = before.substr(0, 800);
    ASSERT_TRUE(after.starts_with(only_headers));
    for (const auto& replies :
         {std::vector{before, kAway, only_headers, after}, {cut_chunks(before), cut_chunks(after)}}) {
      const Reconnected reading = ReadReplies(replies, 20);
      EXPECT_EQ(reading.frames.size(), 20);
      EXPECT_THAT(reading.told, ElementsAre(HasSubstr("trying to reconnect for 30 s"), HasSubstr("reconnected")));
    }
  }
  const std::string jpegs = "\r\n\r\n" + Ffmpeg({"-f", "lavfi", "-i", "color=s=64x48:r=10:d=1", "-f", "mpjpeg", "-"});
  EXPECT_EQ(ReadReplies({Chunked(jpegs), Chunked(jpegs)}, 20).frames.size(), 20);
}

TEST(Reconnecting, AFileThatNothingMarksGivesEachFrameOnce) {
  for (const char* options : {"-c:a aac -f mpegts", "-an -muxrate 2M -f mpegts", "-an -f h264"}) {  // One is 250 kB.
    const std::string file = EndlessReply("testsrc=s=64x48", 1, options);
    const Reconnected reading = ReadReplies({file, kAway, file}, 100);
    EXPECT_OK(reading.status);
    EXPECT_EQ(reading.frames.size(), 10);
    EXPECT_THAT(reading.told.back(), testing::AllOf(HasSubstr("UrlKind::kFile"), HasSubstr("UrlKind::kLive")));
  }
}

TEST(Reconnecting, TheUserHasTheLastWord) {
  const std::string file = EndlessReply("testsrc=s=64x48", 1);
  const Reconnected once = ReadReplies({file}, 100, 30, "", UrlKind::kFile);
  EXPECT_OK(once.status);
  EXPECT_EQ(once.frames.size(), 10);
  EXPECT_THAT(once.told, testing::IsEmpty());
  EXPECT_EQ(ReadReplies(std::vector(4, Chunked(file)), 40, 30, "", UrlKind::kLive).frames.size(), 40);
}

// Records a second from each of two connections, and returns what the user was told.
std::vector<std::string> RecordTwo(const std::string& first, const std::string& second, const std::string& file) {
  const std::vector replies = {EndlessReply("testsrc=s=64x48", 1, first), EndlessReply("testsrc2=s=64x48", 1, second)};
  const LoopbackSocket server(SOCK_STREAM);
  const std::jthread serving([&] {
    for (const std::string& reply : replies) server.Serve(reply);
  });
  std::vector<std::string> told;
  const auto tell = [&](const std::string& line) { told.push_back(line); };
  const ReaderOptions until_the_second_ends = {.should_stop = [&] {
    return std::ranges::count_if(told, [](const std::string& line) { return line.ends_with(" s"); }) == 2;
  }};
  const auto transcoder = Transcoder::Open("http://" + server.address(), until_the_second_ends, file,
                                           {.preset = "ultrafast"}, {.reconnecting = {30, tell}, .recording = true})
                              .value();
  while (const std::optional<TimedPicture> next = transcoder->reader().Next().value()) {
    EXPECT_OK(transcoder->Write({next->time, Composition::PlainCut({0, 0, 64, 48}), cv::Mat1f(1, 1, 0.0F)}));
  }
  EXPECT_OK(transcoder->Finish());
  EXPECT_OK(transcoder->Commit());
  return told;
}

class ReconnectingSound : public testing::TestWithParam<const char*> {};

TEST_P(ReconnectingSound, GoesOnAtItsPitchInTheFirstFormat) {
  const ScratchFolder folder;
  EXPECT_THAT(RecordTwo(GetParam(), "-c:a mp2 -ar 32000 -ac 2 -f mpegts", folder / "out.mp4"),
              testing::Contains(HasSubstr("is converted")));
  const std::string samples = Ffmpeg({"-xerror", "-i", folder / "out.mp4", "-ac", "1", "-ar", "8000", "-f", "s8", "-"});
  ASSERT_GT(samples.size(), 15'000);
  int rises = 0;  // In half a second of the second connection.
  for (size_t i = samples.size() - 6000; i < samples.size() - 2000; ++i) {
    rises += (samples[i] & 0x80) != 0 && (samples[i + 1] & 0x80) == 0 ? 1 : 0;
  }
  EXPECT_NEAR(rises, 0.5 * 440, 3);
}

INSTANTIATE_TEST_SUITE_P(From, ReconnectingSound,
                         testing::Values("-c:a aac -ar 44100 -ac 2 -f mpegts", "-c:a aac -f matroska -live 1",
                                         "-c:a ac3 -ar 48000 -ac 6 -f mpegts", "-c:a libopus -f matroska -live 1",
                                         "-c:a pcm_mulaw -f matroska -live 1"));

TEST(Reconnecting, NamesEachTrackThatCannotGoOn) {
  const ScratchFolder folder;
  const std::string aac = "-c:a aac -f mpegts", silent = "-an -f mpegts";
  EXPECT_THAT(RecordTwo("-c:a dca -strict -2 -ar 48000 -f matroska -live 1", aac, folder / "a.mp4"),
              testing::Contains(HasSubstr("cannot write more of that dts")));
  EXPECT_THAT(RecordTwo(aac, silent, folder / "b.mp4"), testing::Contains(HasSubstr("is no longer sent")));
  EXPECT_THAT(RecordTwo(silent, aac, folder / "c.mp4"), testing::Contains(HasSubstr("not there at the start")));
}

TEST(Reconnecting, ConvertsSubtitlesOfAnotherKind) {
  const ScratchFolder folder;
  const auto with = [&](const std::string& codec) {
    WriteFile(folder / (codec + ".srt"), "1\n00:00:00,300 --> 00:00:00,600\nIn " + codec + "\n");
    return fmt::format("-i {}.srt -an -c:s {} -f matroska -live 1", folder / codec, codec);
  };
  RecordTwo(with("subrip"), with("ass"), folder / "out.mp4");
  EXPECT_THAT(Ffmpeg({"-i", folder / "out.mp4", "-f", "srt", "-"}),
              testing::AllOf(HasSubstr("In subrip"), HasSubstr("In ass")));
}

TEST(Reconnecting, EndsWhenRetriesTimeOutAndNeverWaitsForWhatNeverWorked) {
  const Reconnected gone = ReadReplies({EndlessReply("testsrc=s=64x48", 1)}, 100, /*retry_seconds=*/0.3);
  EXPECT_OK(gone.status);
  EXPECT_EQ(gone.frames.size(), 10);
  EXPECT_THAT(gone.told.back(), HasSubstr("has not come back"));
  const Reconnected wrong = ReadReplies({"HTTP/1.1 404 Not Found\r\n\r\n"}, 100);
  EXPECT_TRUE(absl::IsNotFound(wrong.status));
  EXPECT_TRUE(wrong.told.empty());
}

TEST(StreamWriter, HoldsNoPictureBack) {
  const ScratchFolder folder;
  std::string bytes;
  const auto writer = MakeStreamWriter([&](std::string_view more) { return bytes += more, absl::OkStatus(); });
  for (int count = 1; count <= 3; ++count) {
    const Picture gray = Picture::FromMat(cv::Mat1b(35, 63, 50 * count));
    ASSERT_OK(writer->Write({RenderI420(gray, gray.size, ColorMatrix::kBt709), std::chrono::seconds(count * count)}));
    WriteFile(folder / "so-far", bytes);
    const Reading reading = ReadAll(folder / "so-far");
    ASSERT_EQ(reading.frames.size(), count);
    EXPECT_EQ(reading.Times().back(), count * count - 1);
    EXPECT_NEAR(RenderGray(reading.frames.back().picture, {8, 8})(4, 4), 50 * count, 3);
  }
}

}  // namespace
}  // namespace fovea
