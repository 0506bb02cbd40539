// Sound is never noise, and never gone without a word.
#include <complex>
#include <numbers>
#include <span>

#include "src/media/write/writer.h"
#include "tests/media/write/transcoding.h"

namespace fovea {
namespace {

// Returns its notes.
absl::StatusOr<std::vector<std::string>> WriteWithSound(const std::string& input, const std::string& output) {
  FOVEA_ASSIGN_OR_RETURN(const auto reader, MediaReader::Open(input, {}));
  FOVEA_ASSIGN_OR_RETURN(const auto writer, VideoWriter::Open(output, reader->KeepSound(), {}));
  while (const std::optional<TimedPicture> next = reader->Next().value()) FOVEA_RETURN_IF_ERROR(writer->Write(*next));
  FOVEA_RETURN_IF_ERROR(writer->Finish());
  return writer->notes();
}

// The share of a channel's power, from 0.2 s to 0.35 s, that is a tone of 1 kHz.
double ShareOfTone(const std::string& file, int channel) {
  const std::string bytes = Ffmpeg(
      {"-i", file, "-af", fmt::format("pan=mono|c0=c{},atrim=0.2:0.35", channel), "-ar", "8000", "-f", "f32le", "-"});
  const std::span samples(reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float));
  std::complex<double> tone;
  double power = 0;
  for (int i = 0; const double sample : samples) {
    tone += sample * std::polar(1.0, std::numbers::pi / 4 * i++);
    power += sample * sample;
  }
  return 2 * std::norm(tone) / static_cast<double>(samples.size()) / power;
}

struct ToneCase {
  std::string file;
  std::string codec;
  int rate;
  int channels;
};

void PrintTo(const ToneCase& tone, std::ostream* out) { *out << tone.codec << "_" << tone.channels; }

class EachFormatOfTone : public testing::TestWithParam<ToneCase> {};

TEST_P(EachFormatOfTone, StaysATone) {
  const ScratchFolder folder;
  const auto& [name, codec, rate, channels] = GetParam();
  std::string tone = "sin(2000*PI*t)/4";
  for (int channel = 1; channel < channels; ++channel) tone += "|sin(2000*PI*t)/4";
  Ffmpeg({"-f", "lavfi", "-i", "color=s=32x32:d=0.4", "-f", "lavfi", "-i",
          fmt::format("aevalsrc={}:d=0.4:s={}", tone, rate), "-c:a", codec, folder / name});
  ASSERT_OK(TranscodeAll(folder / name, folder / "encoded.mp4"));
  const int kept = std::stoi(Probe(folder / "encoded.mp4", "a", "stream=channels").at(0));
  EXPECT_GE(kept, channels);
  EXPECT_GT(ShareOfTone(folder / "encoded.mp4", channels > 8 ? channels - 1 : 0), 0.95);
  ASSERT_OK_AND_ASSIGN(const auto notes, WriteWithSound(folder / name, folder / "overlay.mp4"));
  EXPECT_THAT(notes, testing::IsEmpty());
  EXPECT_GT(ShareOfTone(folder / "overlay.mp4", 0), 0.95);
}

INSTANTIATE_TEST_SUITE_P(
    Media, EachFormatOfTone,
    testing::Values(ToneCase{"in.mov", "pcm_s24be", 96'000, 2}, ToneCase{"in.mov", "pcm_f32le", 192'000, 1},
                    ToneCase{"in.avi", "pcm_u8", 11'025, 1}, ToneCase{"in.mkv", "pcm_alaw", 8000, 1},
                    ToneCase{"in.avi", "adpcm_ima_wav", 22'050, 2}, ToneCase{"in.avi", "g726", 8000, 1},
                    ToneCase{"in.flv", "nellymoser", 16'000, 1}, ToneCase{"in.avi", "mp3", 8000, 1},
                    ToneCase{"in.mkv", "pcm_s16le", 48'000, 3}, ToneCase{"in.mkv", "pcm_s16le", 48'000, 9},
                    ToneCase{"in.mov", "pcm_s24le", 48'000, 12}, ToneCase{"in.mkv", "pcm_s16le", 48'000, 16},
                    ToneCase{"in.mkv", "pcm_s16le", 48'000, 24}),
    testing::PrintToStringParamName());

TEST(VideoWriter, KeepsASoundThatStartsTooLateToBeDescribed) {
  const ScratchFolder folder;
  Ffmpeg({"-f", "lavfi", "-i", "testsrc=s=32x32:d=12", "-itsoffset", "10", "-f", "lavfi", "-i", "sine=d=1",
          folder / "in.mpg"});
  ASSERT_OK(WriteWithSound(folder / "in.mpg", folder / "out.mp4"));
  EXPECT_NEAR(std::stod(Probe(folder / "out.mp4", "a", "stream=start_time").at(0)), 10, 0.1);
}

TEST(VideoWriter, NamesASoundThatItCannotDecode) {
  const ScratchFolder folder;
  Ffmpeg({"-f", "lavfi", "-i", "color=s=32x32:d=0.4", "-f", "lavfi", "-i", "sine=d=0.4", "-c:a", "libopus",
          "-sample_fmt", "s16", folder / "opus.mkv"});
  for (const char* codec : {"A_NEWS", "A_TTA1"}) {  // One has no decoder, and the other the wrong one.
    std::string bytes = ReadFile(folder / "opus.mkv");
    WriteFile(folder / "in.mkv", bytes.replace(bytes.find("A_OPUS"), 6, codec));
    ASSERT_OK_AND_ASSIGN(const auto notes, WriteWithSound(folder / "in.mkv", folder / "out.mp4"));
    EXPECT_THAT(notes, testing::ElementsAre(testing::HasSubstr("written without track 1")));
    EXPECT_EQ(ReadAll(folder / "out.mp4").frames.size(), 10);
  }
}

}  // namespace
}  // namespace fovea
