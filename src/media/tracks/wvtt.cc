#include "src/media/tracks/wvtt.h"

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace fovea {

Owned<AVPacket> UnwrapWvtt(const AVPacket& sample) {
  constexpr size_t kBoxHeader = 8;
  std::string text;
  for (std::string_view rest = Bytes(sample); rest.size() >= kBoxHeader;) {
    const size_t size = AV_RB32(rest.data());
    if (size < kBoxHeader || size > rest.size()) break;
    const std::string_view type = rest.substr(4, 4);
    if (type == "payl") text.append(text.empty() ? "" : "\n").append(rest.substr(kBoxHeader, size - kBoxHeader));
    rest.remove_prefix(type == "vttc" ? kBoxHeader : size);  // A cue holds its payload.
  }
  Owned<AVPacket> cues = NewPacket(text);
  av_packet_copy_props(cues.get(), &sample);
  return cues;
}

}  // namespace fovea
