#include <string>

#include "src/media/write/picture_encoder.h"

namespace fovea {
namespace {

constexpr std::string_view kStartCode("\0\0\1", 3);

// Where the picture's first slice begins. The kinds of unit below 32 are slices.
size_t FirstSliceOf(std::string_view hevc) {
  size_t at = hevc.find(kStartCode);
  while (at != std::string_view::npos && at + 3 < hevc.size() && (hevc[at + 3] & 0x40) != 0) {
    at = hevc.find(kStartCode, at + 3);
  }
  return std::min(at, hevc.size());
}

// An SEI unit of registered user data, for up to 31 triples of bytes.
std::string CaptionUnit(std::string_view triples, char temporal_layer) {
  std::string message("\xB5\0\x31GA94\3", 8);  // The United States, ATSC, captions.
  message += {static_cast<char>(0x40 | triples.size() / 3), '\xFF'};
  message.append(triples).push_back('\xFF');

  std::string unit =
      std::string(kStartCode) + std::string{39 << 1, temporal_layer, 4, static_cast<char>(message.size())};
  for (const char byte : message) {
    if (static_cast<uint8_t>(byte) <= 3 && unit.ends_with(kStartCode.substr(0, 2))) unit += '\3';  // No start code.
    unit += byte;
  }
  return unit + '\x80';
}

}  // namespace

Owned<AVPacket> WithClosedCaptions(const AVPacket& hevc, std::string_view captions) {
  constexpr size_t kMaxBytes = size_t{31} * 3;
  const size_t slice = FirstSliceOf(Bytes(hevc));
  const std::string_view slices = Bytes(hevc).substr(slice);
  const char temporal_layer = static_cast<char>(slices.size() > 4 ? slices[4] & 7 : 1);
  std::string bytes(Bytes(hevc).substr(0, slice));
  for (size_t at = 0; at < captions.size(); at += kMaxBytes) {
    bytes += CaptionUnit(captions.substr(at, kMaxBytes), temporal_layer);
  }
  Owned<AVPacket> packet = NewPacket(bytes.append(slices));
  av_packet_copy_props(packet.get(), &hevc);
  return packet;
}

}  // namespace fovea
