// All that differs between the releases of FFmpeg from 5.1 to 9. No other file tests its version.
#pragma once

#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <utility>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/stereo3d.h>
}

// By the version of libavcodec that each release came with.
#define FOVEA_FFMPEG_6_0 (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 3, 100))
#define FOVEA_FFMPEG_6_1 (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 102))
#define FOVEA_FFMPEG_7_0 (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 3, 100))
#define FOVEA_FFMPEG_7_1 (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 19, 100))
#define FOVEA_FFMPEG_8_0 (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(62, 11, 100))

#if !FOVEA_FFMPEG_6_1
#define AV_PROFILE_AAC_LOW FF_PROFILE_AAC_LOW
#define AV_PROFILE_AAC_HE FF_PROFILE_AAC_HE
#define AV_PROFILE_AAC_HE_V2 FF_PROFILE_AAC_HE_V2
#endif

namespace fovea {

// Whether the DASH demuxer keeps to the allowed protocols. Else a manifest could lead to any file or unverified server.
inline constexpr bool kDashIsConfined = !FOVEA_FFMPEG_6_0 || FOVEA_FFMPEG_7_1;
// Whether the MP4 demuxer learns the size of PCM samples from their "pcmC" box.
inline constexpr bool kReadsPcmInMp4 = FOVEA_FFMPEG_6_1;
// Whether the packets of a bare AV1 stream that states no rate get usable times.
inline constexpr bool kTimesBareAv1 = !FOVEA_FFMPEG_6_0;

#if FOVEA_FFMPEG_6_0
inline int64_t DurationOf(const AVFrame& frame) { return frame.duration; }
inline void SetDuration(AVFrame& frame, int64_t duration) { frame.duration = duration; }
#else
inline int64_t DurationOf(const AVFrame& frame) { return frame.pkt_duration; }
inline void SetDuration(AVFrame& frame, int64_t duration) { frame.pkt_duration = duration; }
#endif

#if FOVEA_FFMPEG_6_1
inline bool IsKeyFrame(const AVFrame& frame) { return (frame.flags & AV_FRAME_FLAG_KEY) != 0; }
inline bool IsInterlaced(const AVFrame& frame) { return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0; }
#else
inline bool IsKeyFrame(const AVFrame& frame) { return frame.key_frame != 0; }
inline bool IsInterlaced(const AVFrame& frame) { return frame.interlaced_frame != 0; }
#endif

inline void MarkProgressive(AVFrame& frame) {
#if FOVEA_FFMPEG_6_1
  frame.flags &= ~AV_FRAME_FLAG_INTERLACED;
#endif
#if !FOVEA_FFMPEG_8_0
  // As long as this field exists, filters and encoders set the flag again from it.
  AV_NOWARN_DEPRECATED(frame.interlaced_frame = 0;)
#endif
}

// Empty if the stream has none of that type.
inline std::span<const uint8_t> SideDataOf(const AVStream& stream, AVPacketSideDataType type) {
#if FOVEA_FFMPEG_6_1
  const AVCodecParameters& format = *stream.codecpar;
  const AVPacketSideData* found = av_packet_side_data_get(format.coded_side_data, format.nb_coded_side_data, type);
  return found != nullptr ? std::span(found->data, found->size) : std::span<const uint8_t>();
#else
  size_t size = 0;
  const uint8_t* data = av_stream_get_side_data(&stream, type, &size);
  return {data, size};
#endif
}

inline void SetSideData(AVStream& stream, AVPacketSideDataType type, const void* bytes, size_t size) {
#if FOVEA_FFMPEG_6_1
  AVCodecParameters& format = *stream.codecpar;
  AVPacketSideData* added = av_packet_side_data_new(&format.coded_side_data, &format.nb_coded_side_data, type, size, 0);
  uint8_t* data = added != nullptr ? added->data : nullptr;
#else
  uint8_t* data = av_stream_new_side_data(&stream, type, size);
#endif
  if (data == nullptr) throw std::bad_alloc();
  std::memcpy(data, bytes, size);
}

// Gives a stream its encoder's parameters, and keeps the side data that it has.
inline int CopyParameters(const AVCodecContext& encoder, AVStream& stream) {
#if FOVEA_FFMPEG_6_1
  AVCodecParameters& format = *stream.codecpar;
  AVPacketSideData* kept = std::exchange(format.coded_side_data, nullptr);
  int count = std::exchange(format.nb_coded_side_data, 0);
  const int result = avcodec_parameters_from_context(&format, &encoder);
  for (const AVPacketSideData& one : std::span(kept, count)) SetSideData(stream, one.type, one.data, one.size);
  av_packet_side_data_free(&kept, &count);
  return result;
#else
  return avcodec_parameters_from_context(stream.codecpar, &encoder);
#endif
}

// AV_SAMPLE_FMT_NONE if the encoder names none.
inline AVSampleFormat PreferredSampleFormat(const AVCodec& encoder) {
#if FOVEA_FFMPEG_7_1
  const void* listed = nullptr;
  avcodec_get_supported_config(nullptr, &encoder, AV_CODEC_CONFIG_SAMPLE_FORMAT, 0, &listed, nullptr);
  const auto* formats = static_cast<const AVSampleFormat*>(listed);
#else
  const AVSampleFormat* formats = encoder.sample_fmts;
#endif
  return formats != nullptr ? formats[0] : AV_SAMPLE_FMT_NONE;
}

// From 7.0 on a graph of filters negotiates the colour matrix and range, so its source must be told them.
inline constexpr bool kFiltersNegotiateColor = FOVEA_FFMPEG_7_0;

// The options with which a sink of sound takes channels without names too. From 8.0 on it does so unasked.
inline constexpr const char* kAnyChannelsOption = FOVEA_FFMPEG_8_0 ? "" : "=all_channel_counts=1";

// A mark for 3D that says only how the two views are packed. Given more, the MP4 muxer adds a second box from 7.1 on,
// which makes FFmpeg forget the packing when it reads the file.
inline AVStereo3D StereoPacking(AVStereo3DType packing) {
#if FOVEA_FFMPEG_7_1
  return {.type = packing, .view = AV_STEREO3D_VIEW_UNSPEC};
#else
  return {.type = packing};
#endif
}

// Whether an RTSP server's certificate can be checked: by the demuxer's own options, or through RtspConnectionOf().
inline bool CanVerifyRtsp() {
  const AVClass* demuxer = av_find_input_format("rtsp")->priv_class;
  return !FOVEA_FFMPEG_8_0 ||
         av_opt_find(static_cast<void*>(&demuxer), "tls_verify", nullptr, 0, AV_OPT_SEARCH_FAKE_OBJ) != nullptr;
}

// Before FFmpeg 8 the RTSP demuxer hands no option to its connection, and offers no way to it. This finds it at the
// start of the private state (RTSPState in rtsp.h, alike in 5.1, 6.1 and 7.1). Null until it exists, and from 8 on.
inline void* RtspConnectionOf(const AVFormatContext& rtsp) {
  struct StateHead {
    const AVClass* type;
    void* connection;
  };
  if (FOVEA_FFMPEG_8_0 || rtsp.priv_data == nullptr) return nullptr;
  return static_cast<const StateHead*>(rtsp.priv_data)->connection;
}

}  // namespace fovea
