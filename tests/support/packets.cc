#include "tests/support/packets.h"

#include <stdexcept>

#include <absl/cleanup/cleanup.h>

#include "src/media/libav/libav.h"

namespace fovea {

PacketClip DemuxClip(const std::string& path) {
  AVFormatContext* format = nullptr;
  if (avformat_open_input(&format, path.c_str(), nullptr, nullptr) < 0) throw std::runtime_error("cannot open " + path);
  const absl::Cleanup close = [&] { avformat_close_input(&format); };
  const int index = av_find_best_stream(format, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (index < 0) throw std::runtime_error("no video in " + path);

  const AVStream& stream = *format->streams[index];
  PacketClip clip;
  clip.extradata.assign(stream.codecpar->extradata, stream.codecpar->extradata + stream.codecpar->extradata_size);
  for (const Owned<AVPacket> packet(av_packet_alloc()); av_read_frame(format, packet.get()) >= 0;
       av_packet_unref(packet.get())) {
    if (packet->stream_index != index) continue;
    clip.packets.push_back({.bytes = std::string(Bytes(*packet)),
                            .time = Timestamp(av_rescale_q(packet->pts, stream.time_base, kMicroseconds)),
                            .key = (packet->flags & AV_PKT_FLAG_KEY) != 0});
  }
  return clip;
}

}  // namespace fovea
