#include "src/media/libav/libav.h"

#include <algorithm>
#include <array>
#include <new>

#include "fovea/base/status.h"
#include "src/media/libav/log_listener.h"

extern "C" {
#include <libavutil/avstring.h>
}

namespace fovea {
namespace {

template <typename T>
Owned<T> Adopt(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return Owned<T>(allocated);
}

}  // namespace

void LibavDeleter::operator()(AVFormatContext* container) const {
  if (container->iformat != nullptr) {
    avformat_close_input(&container);
  } else {
    avformat_free_context(container);
  }
}

Owned<AVFrame> NewFrame() { return Adopt(av_frame_alloc()); }

Owned<AVFrame> CloneFrame(const AVFrame& frame) { return Adopt(av_frame_clone(&frame)); }

Owned<AVPacket> NewPacket() { return Adopt(av_packet_alloc()); }

Owned<AVPacket> NewPacket(std::string_view bytes) {
  Owned<AVPacket> packet = NewPacket();
  // Decoders read past the last byte, so the bytes are copied into a padded buffer.
  if (av_new_packet(packet.get(), static_cast<int>(bytes.size())) < 0) throw std::bad_alloc();
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(packet->data));
  return packet;
}

Owned<AVCodecContext> NewCodec(const AVCodec* codec) {
  CaptureLibavLog();
  Owned<AVCodecContext> context = Adopt(avcodec_alloc_context3(codec));
  context->log_level_offset = kOwnLogLevelOffset;
  return context;
}

Owned<AVCodecParameters> NewParameters() { return Adopt(avcodec_parameters_alloc()); }

void SetExtradata(AVCodecParameters& format, std::span<const uint8_t> bytes) {
  av_freep(&format.extradata);
  format.extradata = static_cast<uint8_t*>(av_mallocz(bytes.size() + AV_INPUT_BUFFER_PADDING_SIZE));
  if (format.extradata == nullptr) throw std::bad_alloc();
  format.extradata_size = static_cast<int>(bytes.size());
  std::ranges::copy(bytes, format.extradata);
}

bool IsOneOf(const AVInputFormat& demuxer, const char* names) { return av_match_list(demuxer.name, names, ',') > 0; }

std::string ReadUpTo(AVIOContext& file, int64_t count) {
  std::string bytes(count, '\0');
  bytes.resize(std::max(avio_read(&file, reinterpret_cast<uint8_t*>(bytes.data()), static_cast<int>(count)), 0));
  return bytes;
}

LibavOptions::LibavOptions(std::initializer_list<std::pair<const char*, std::string>> options) {
  for (const auto& [name, value] : options) av_dict_set(&dictionary_, name, value.c_str(), 0);
}

std::string ErrorText(int error) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(error, text.data(), text.size());
  return text.data();
}

std::string LayoutName(const AVChannelLayout& layout) {
  std::array<char, 512> name{};
  av_channel_layout_describe(&layout, name.data(), name.size());
  return name.data();
}

absl::Status LibavStatus(int result, std::string_view action) {
  if (result >= 0) return absl::OkStatus();
  return Error(absl::ErrnoToStatusCode(AVUNERROR(result)), "cannot {}: {}", action, ErrorText(result));
}

}  // namespace fovea
