// FFmpeg's libraries in C++ terms: owners for their objects, and statuses for their error numbers.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/status.h>

#include "src/media/libav/versions.h"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>
}

struct AVFilterContext;
struct AVFilterGraph;
struct SwrContext;

namespace fovea {

// The unit of every time stamp that has left the demuxer.
inline constexpr AVRational kMicroseconds = {1, 1'000'000};

struct LibavDeleter {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVCodecParameters* parameters) const { avcodec_parameters_free(&parameters); }
  void operator()(AVFilterGraph* graph) const;
  void operator()(AVFormatContext* container) const;  // Leaves its byte stream open, unless it opened it itself.
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVIOContext* bytes) const { avio_closep(&bytes); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwrContext* resampler) const;
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
};

template <typename T>
using Owned = std::unique_ptr<T, LibavDeleter>;

// Like `new`, these throw if memory has run out.
Owned<AVFrame> NewFrame();
Owned<AVFrame> CloneFrame(const AVFrame& frame);  // Shares the pixels.
Owned<AVPacket> NewPacket();
Owned<AVPacket> NewPacket(std::string_view bytes);  // A copy, with the padding that decoders need.
Owned<AVCodecContext> NewCodec(const AVCodec* codec);
Owned<AVCodecParameters> NewParameters();
void SetExtradata(AVCodecParameters& format, std::span<const uint8_t> bytes);

inline std::string_view Bytes(const AVPacket& packet) {
  return {reinterpret_cast<const char*>(packet.data), static_cast<size_t>(packet.size)};
}

// Whether it has one of these names, which have commas between them.
bool IsOneOf(const AVInputFormat& demuxer, const char* names);

// The next bytes; fewer at the end or after an error.
std::string ReadUpTo(AVIOContext& file, int64_t count);

// Named options for a call that takes a dictionary.
class LibavOptions {
 public:
  LibavOptions(std::initializer_list<std::pair<const char*, std::string>> options);
  LibavOptions(LibavOptions&& other) noexcept : dictionary_(std::exchange(other.dictionary_, nullptr)) {}
  LibavOptions& operator=(LibavOptions&&) = delete;
  ~LibavOptions() { av_dict_free(&dictionary_); }

  AVDictionary** get() { return &dictionary_; }

 private:
  AVDictionary* dictionary_ = nullptr;
};

std::string ErrorText(int error);
std::string LayoutName(const AVChannelLayout& layout);  // As "5.1".

// OK unless `result` is an error number; then "cannot <action>: <cause>".
absl::Status LibavStatus(int result, std::string_view action);

}  // namespace fovea
