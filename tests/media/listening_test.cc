// The sound that a reader gives with its pictures.
#include <fstream>
#include <future>
#include <map>

#include <fmt/format.h>

#include "src/media/net/reconnect.h"
#include "src/media/sound/sound_buffer.h"
#include "tests/media/reading.h"
#include "tests/support/clicks.h"
#include "tests/support/files.h"

namespace fovea {
namespace {

constexpr const char* kClickWave = "0.8*exp(-pow((t-0.52)*4000,2))";

// `channels` has an expression for each, with bars between them and {0} for the click.
std::string WriteClickClip(const std::string& file, const std::string& options, const std::string& channels = "{0}",
                           const std::string& wave = "s=48000:d=1", int seconds = 1) {
  const std::string sound = fmt::format("aevalsrc='{}':{}", fmt::format(fmt::runtime(channels), kClickWave), wave);
  std::vector<std::string> arguments = {
      "-f",   "lavfi",   "-i",       fmt::format("testsrc=s=64x48:r=20:d={}", seconds),
      "-f",   "lavfi",   "-i",       sound,
      "-c:v", "libx264", "-pix_fmt", "yuv420p"};
  std::istringstream words(options);
  for (std::string word; words >> word;) arguments.push_back(word);
  arguments.push_back(file);
  Ffmpeg(arguments);
  return file;
}

struct Heard {
  Timestamp time;
  std::vector<float> samples;

  bool operator==(const Heard&) const = default;
};

std::vector<Heard> ListenTo(const std::string& input, const ReaderOptions& options = {}) {
  const std::unique_ptr<MediaReader> reader = MediaReader::Open(input, options).value();
  reader->Listen();
  std::vector<Heard> frames;
  while (const std::optional<TimedPicture> timed = reader->Next().value()) {
    frames.push_back({timed->time, FrameSamples(timed->sound, timed->time)});
  }
  return frames;
}

void ExpectClickAt(std::span<const Heard> frames, double click) {
  ASSERT_FALSE(frames.empty());
  ASSERT_GT(Seconds(frames.back().time), click + 0.2);
  for (const auto& [time, samples] : frames) {
    EXPECT_NEAR(ClickHeard(samples, time).value_or(0), ShouldHearClick(time, click) ? click : 0, 1.01 / 16'000)
        << "at " << Seconds(time);
  }
}

struct ClickCase {
  std::string file, options;
  std::string channels = "{0}", wave = "s=48000:d=1";
  double click = kClickSeconds;
};

TEST(Listening, AClickArrivesAtItsSampleOnItsFrames) {
  const std::vector<ClickCase> cases = {
      {"primed.mp4", "-c:a aac"},
      {"44100.mov", "-c:a pcm_s24le", "{0}|{0}", "s=44100:d=1"},
      {"broadcast.ts", "-c:a mp2"},
      {"no-pts.avi", "-c:a pcm_s16le -bf 0"},
      {"opus.mp4", "-c:a libopus"},
      {"opposite.mp4", "-c:a aac", "{0}|-{0}"},
      {"right.mov", "-c:a pcm_s16le", "0|{0}"},
      {"centre.mov", "-c:a pcm_s16le", "0|0|{0}|0|0|0", "s=48000:d=1:c=5.1"},
      {.file = "late.mkv", .options = "-c:a pcm_s16le -af asetpts=PTS+0.2/TB", .click = 0.72},
      {.file = "early.mkv", .options = "-c:a pcm_s16le -vf setpts=PTS+0.2/TB -vsync passthrough", .click = 0.32},
      {"gap.mkv", "-c:a pcm_s16le -af aselect=not(between(t\\,0.1\\,0.3))", "{0}", "s=32000:d=1"},
      {"second.mkv",
       "-c:a pcm_s16le -map 0 -map 1 -map 1 -filter:a:0 volume=0 -disposition:a:0 0 -disposition:a:1 default"}};
  const ScratchFolder folder;
  for (const ClickCase& each : cases) {
    SCOPED_TRACE(each.file);
    const std::string file = WriteClickClip(folder / each.file, each.options, each.channels, each.wave);
    ExpectClickAt(ListenTo(file), each.click);
  }
}

TEST(Listening, FollowsAnEditListAndAPipe) {
  const ScratchFolder folder;
  const std::string whole = WriteClickClip(folder / "whole.mp4", "-c:a aac");
  Ffmpeg({"-ss", "0.3", "-i", whole, "-c", "copy", folder / "cut.mp4"});
  ExpectClickAt(ListenTo(folder / "cut.mp4"), kClickSeconds - 0.3);
  ExpectClickAt(ListenTo(Pipe(WriteClickClip(folder / "clip.ts", "-c:a aac")).path()), kClickSeconds);
}

TEST(Listening, FollowsAJoinWhereTheClockRestartsAndTheRateChanges) {
  const ScratchFolder folder;
  WriteFile(folder / "joined.ts",
            ReadFile(WriteClickClip(folder / "a.ts", "-c:a aac", "{0}", "s=48000:d=0.9")) +
                ReadFile(WriteClickClip(folder / "b.ts", "-c:a aac", "{0}|{0}", "s=32000:d=0.9")));
  const std::vector<Heard> frames = ListenTo(folder / "joined.ts");
  ASSERT_EQ(frames.size(), 40);
  ExpectClickAt(std::span(frames).first(20), kClickSeconds);
  ExpectClickAt(std::span(frames).last(20), 1 + kClickSeconds);
}

TEST(Listening, PicturesPastTheEndOfTheSoundHaveNone) {
  const ScratchFolder folder;
  const auto frames = ListenTo(WriteClickClip(folder / "a.mov", "-c:a pcm_s16le", "{0}", "s=48000:d=0.62", 5));
  ASSERT_EQ(frames.size(), 100);
  for (const auto& [time, samples] : frames) {
    EXPECT_EQ(samples.empty(), time.count() == 0 || Seconds(time) > 0.82) << Seconds(time);
  }
}

// A transport stream whose sound is stored later by this share of its length.
std::string WithSoundStoredLate(std::string_view stream, double share) {
  constexpr size_t kCellBytes = 188;
  std::multimap<double, std::string_view> cells;
  for (size_t at = 0; at < stream.size(); at += kCellBytes) {
    const bool is_sound = (stream[at + 1] & 0x1F) == 1 && stream[at + 2] == 1;  // ffmpeg's second track is 0x101.
    cells.emplace(1.0 * at / stream.size() + (is_sound ? share : 0), stream.substr(at, kCellBytes));
  }
  std::string moved;
  for (const auto& [place, cell] : cells) moved += cell;
  return moved;
}

TEST(Listening, WaitsForLateSoundUpToALimitWhateverTheThreads) {
  const ScratchFolder folder;
  const std::string file = WriteClickClip(folder / "a.ts", "-c:a mp2", "{0}", "s=48000:d=8", 8), even = ReadFile(file);
  for (const double lag : {2.0, 3.2, 6.0}) {
    WriteFile(file, WithSoundStoredLate(even, lag / 8));
    const std::vector<Heard> frames = ListenTo(file);
    ASSERT_EQ(frames.size(), 160);
    if (lag < 3) ExpectClickAt(frames, kClickSeconds);
    if (lag > 5) {
      EXPECT_THAT(frames[12].samples, testing::IsEmpty());
    }
    EXPECT_TRUE(ListenTo(file, {.threads = 8}) == frames) << lag;
  }
}

TEST(Listening, APipeWhoseSoundHasStoppedHoldsNoPictureBack) {
  const ScratchFolder folder;
  const std::string clip = WriteClickClip(folder / "a.ts", "-c:a mp2 -bf 0", "{0}", "s=48000:d=1", 4);
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  std::promise<void> enough;
  auto kept_open = std::async(std::launch::async, [&] {
    std::ofstream pipe(folder / "pipe");
    pipe << ReadFile(clip) << std::flush;
    return enough.get_future().wait_for(std::chrono::seconds(20)) == std::future_status::ready;
  });
  const std::unique_ptr<MediaReader> reader = MediaReader::Open(folder / "pipe", {}).value();
  reader->Listen();
  // The demuxer and its parser each keep one of the 80 back.
  for (int i = 0; i < 77; ++i) EXPECT_TRUE(reader->Next().value());
  enough.set_value();
  EXPECT_TRUE(kept_open.get());
}

class ClipAsCamera : public MediaReader {
 public:
  explicit ClipAsCamera(const std::string& clip) : clip_(MediaReader::Open(clip, {}).value()) {}

  const MediaInfo& info() const override { return info_; }
  void Listen() override { clip_->Listen(); }
  absl::StatusOr<std::optional<TimedPicture>> Next() override { return clip_->Next(); }

 private:
  const MediaInfo info_ = {.live = true};
  const std::unique_ptr<MediaReader> clip_;
};

TEST(Listening, GoesOnAfterReconnecting) {
  const ScratchFolder folder;
  const std::string clip = WriteClickClip(folder / "a.mp4", "-c:a aac");
  const auto open = [&](const std::string&, const ReaderOptions&) { return std::make_unique<ClipAsCamera>(clip); };
  const std::unique_ptr<MediaReader> reader = OpenReconnecting("rtsp://127.0.0.1/camera", {}, {}, open).value();
  reader->Listen();
  SoundBuffer received;
  std::vector<Heard> frames;
  while (frames.size() < 40) {
    const TimedPicture timed = reader->Next().value().value();
    ASSERT_OK(received.Add(timed.sound));
    frames.push_back({timed.time, FrameSamples(received.SpanBefore(timed.time), timed.time)});
  }
  ExpectClickAt(std::span(frames).last(20), Seconds(frames[20].time) + kClickSeconds);
}

TEST(Listening, SoundThatCannotBeDecodedCostsOneWarningAndNoPicture) {
  const ScratchFolder folder;
  std::string unknown = ReadFile(WriteClickClip(folder / "unknown.mkv", "-c:a aac"));
  WriteFile(folder / "unknown.mkv", unknown.replace(unknown.find("A_AAC"), 5, "A_XYZ"));
  WriteClickClip(folder / "damaged.mkv", "-c:a flac -frame_size 1024 -bsf:a noise=amount=1");
  for (const char* name : {"unknown.mkv", "damaged.mkv"}) {
    std::vector<std::string> warnings;
    const auto frames = ListenTo(folder / name, {.on_warning = [&](const auto& line) { warnings.push_back(line); }});
    EXPECT_EQ(frames.size(), 20);
    EXPECT_THAT(warnings, testing::ElementsAre(testing::AllOf(testing::HasSubstr(name), testing::HasSubstr("lips"))));
  }
}

TEST(Listening, GivesNoSoundUnlessAskedAndAllowed) {
  const ScratchFolder folder;
  const std::string clip = WriteClickClip(folder / "a.mp4", "-c:a aac");
  EXPECT_THAT(ListenTo(clip).at(12).samples, testing::SizeIs(3200));
  EXPECT_THAT(ListenTo(clip, {.ignore_sound = true}).at(12).samples, testing::IsEmpty());
  EXPECT_THAT(ReadAll(clip).frames.at(12).sound.samples, testing::IsEmpty());
}

}  // namespace
}  // namespace fovea
