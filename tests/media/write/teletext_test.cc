#include <bit>

#include "src/media/libav/encoding.h"
#include "tests/media/write/flash_and_beep.h"
#include "tests/media/write/transcoding.h"

namespace fovea {
namespace {

// Teletext is sent with its lowest bit first (ETSI EN 300 706 and EN 300 472).
char BitsReversed(unsigned byte) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 8; ++bit) reversed |= (byte >> bit & 1) << (7 - bit);
  return static_cast<char>(reversed);
}

// A row of magazine 8: four-bit numbers in Hamming's code, then text with odd parity.
std::string TeletextRow(unsigned row, std::vector<unsigned> numbers, std::string text) {
  constexpr std::array<unsigned, 16> kHamming = {0x15, 0x02, 0x49, 0x5E, 0x64, 0x73, 0x38, 0x2F,
                                                 0xD0, 0xC7, 0x8C, 0x9B, 0xA1, 0xB6, 0xFD, 0xEA};
  text.resize(40 - numbers.size(), ' ');
  numbers.insert(numbers.begin(), {(row & 1) << 3, row >> 1});
  std::string unit = "\x03\x2C\xE7\xE4";
  for (const unsigned number : numbers) unit += BitsReversed(kHamming.at(number));
  for (const unsigned letter : text) unit += BitsReversed(letter | (std::popcount(letter) % 2 == 0 ? 0x80 : 0));
  return unit;
}

// Page 8NN, marked as subtitles. A page ends where the next begins.
std::string TeletextPage(unsigned digit, const std::string& text) {
  return "\x10" + TeletextRow(0, {digit, digit, 0, 8, 0, 8, 3, 0}, "") +
         TeletextRow(22, {}, "\x0B\x0B" + text + "\x0A\x0A") + TeletextRow(0, {15, 15, 0, 0, 0, 0, 0, 0}, "");
}

TEST(Transcoder, KeepsTheFirstPageOfSubtitlesInTeletext) {
  const ScratchFolder folder;
  std::string bytes;
  MuxerOutput output([&](std::string_view more) { return bytes += more, absl::OkStatus(); });
  const Owned<AVFormatContext> muxer = NewMuxer("mpegts");
  muxer->pb = output.io();
  AVStream& stream = NewStream(*muxer);
  stream.codecpar->codec_type = AVMEDIA_TYPE_SUBTITLE;
  stream.codecpar->codec_id = AV_CODEC_ID_DVB_TELETEXT;
  SetExtradata(*stream.codecpar, std::array<uint8_t, 4>{2 << 3, 0x88, 2 << 3, 0x77});
  av_dict_set(&stream.metadata, "language", "eng,deu", 0);
  ASSERT_GE(avformat_write_header(muxer.get(), nullptr), 0);
  for (int64_t time = 0; const std::string& page : {TeletextPage(8, "Good evening"), TeletextPage(7, "Guten Abend"),
                                                    TeletextPage(8, "Good night"), TeletextPage(8, "")}) {
    const Owned<AVPacket> packet = NewPacket(page);
    packet->pts = packet->dts = time += 9000;
    ASSERT_GE(av_write_frame(muxer.get(), packet.get()), 0);
  }
  ASSERT_GE(av_write_trailer(muxer.get()), 0);
  WriteFile(folder / "text.ts", bytes);

  const std::string source =
      WriteFlashAndBeep(folder / "in.ts", {"-i", folder / "text.ts", "-map", "0", "-map", "2", "-c:s", "copy"});
  ASSERT_OK(TranscodeAll(source, folder / "out.mp4"));
  EXPECT_THAT(Ffmpeg({"-i", folder / "out.mp4", "-f", "srt", "-"}),
              testing::AllOf(testing::HasSubstr("Good evening"), testing::HasSubstr("Good night"),
                             testing::Not(testing::HasSubstr("Abend"))));
  EXPECT_THAT(Probe(folder / "out.mp4", "s", "stream_tags=language"), testing::ElementsAre("eng"));
}

}  // namespace
}  // namespace fovea
