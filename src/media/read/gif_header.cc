// The blocks are those of GIF89a. A GIF has no index, so all of the file is walked.
#include <utility>

#include "src/media/read/container_header.h"

namespace fovea {
namespace {

// These are false if the file ends first.
bool SkipInGif(AVIOContext& file, int count) { return file.eof_reached == 0 && avio_skip(&file, count) >= 0; }

bool SkipGifPalette(AVIOContext& file, int flags) { return SkipInGif(file, flags < 0x80 ? 0 : 6 << flags % 8); }

bool SkipGifData(AVIOContext& file) {
  while (const int size = avio_r8(&file)) {
    if (!SkipInGif(file, size)) return false;
  }
  return file.eof_reached == 0;
}

bool SkipGifFrame(AVIOContext& file) {
  return SkipInGif(file, 8) && SkipGifPalette(file, avio_r8(&file)) && SkipInGif(file, 1) && SkipGifData(file);
}

bool ReadGifExtension(AVIOContext& file, ContainerHeader& header) {
  constexpr int kGraphicControl = 0xF9;
  constexpr char kUsualDelay = 10;  // In hundredths of a second.
  if (avio_r8(&file) == kGraphicControl) {
    const int64_t start = avio_tell(&file);
    const std::string control = ReadUpTo(file, avio_r8(&file));
    // Browsers take a delay of 1 for the usual one. So did libav, before 6.1.
    if (control.size() == 4 && control[1] == 1 && control[2] == 0) header.patches[start + 2] = kUsualDelay;
  }
  return SkipGifData(file);
}

}  // namespace

ContainerHeader ReadGifHeader(AVIOContext& file) {
  constexpr int kFrame = ',', kExtension = '!';
  ContainerHeader header;
  const std::string screen = ReadUpTo(file, 13);
  if (screen.size() < 13 || !SkipGifPalette(file, static_cast<uint8_t>(screen[10]))) return header;
  int64_t frames = 0;
  bool whole = true;
  int block = avio_r8(&file), last_block = 0;
  for (; whole && (block == kFrame || block == kExtension); last_block = std::exchange(block, avio_r8(&file))) {
    whole = block == kFrame ? SkipGifFrame(file) : ReadGifExtension(file, header);
    if (whole && block == kFrame) ++frames;
  }
  // Some writers leave out the trailer, but an extension without one has lost its frame.
  if (!whole || (last_block == kExtension && file.eof_reached != 0)) header.frames_before_cut = frames;
  return header;
}

}  // namespace fovea
