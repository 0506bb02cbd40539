// What a Container learns of its streams once it is open.
#include <algorithm>
#include <span>
#include <vector>

#include "src/media/read/container.h"

namespace fovea {
namespace {

// From the headers in a packet, if it has any. Nothing is decoded.
void LearnPictureSize(const AVPacket& packet, AVCodecParameters& video) {
  const std::unique_ptr<AVCodecParserContext, decltype(&av_parser_close)> parser(av_parser_init(video.codec_id),
                                                                                 av_parser_close);
  const Owned<AVCodecContext> codec = NewCodec(nullptr);
  if (!parser || avcodec_parameters_to_context(codec.get(), &video) < 0) return;
  parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
  uint8_t* frame = nullptr;
  int frame_size = 0;
  av_parser_parse2(parser.get(), codec.get(), &frame, &frame_size, packet.data, packet.size, packet.pts, packet.dts, 0);
  video.width = std::max(parser->width, codec->width);
  video.height = std::max(parser->height, codec->height);
}

}  // namespace

TrackHeader Container::HeaderOf(const AVStream& stream) const {
  const auto found = header_.tracks.find(Is("mxf") ? 0 : Is("matroska") ? stream.index : stream.id);
  return found != header_.tracks.end() ? found->second : TrackHeader();
}

// Sound that would come out as noise is left without a codec.
void Container::CorrectStreams() {
  for (AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
    AVCodecParameters& codec = *stream->codecpar;
    const TrackHeader header = HeaderOf(*stream);
    if (header.webvtt && Is("mp4")) {
      codec.codec_type = AVMEDIA_TYPE_SUBTITLE;
      codec.codec_id = AV_CODEC_ID_WEBVTT;
      codec.codec_tag = 0;
    }
    if (codec.codec_type != AVMEDIA_TYPE_AUDIO) continue;
    if (header.sample_rate > 0) codec.sample_rate = header.sample_rate;
    if (header.encrypted) codec.codec_tag = MKTAG('e', 'n', 'c', 'a');
    const bool size_unknown = codec.codec_tag == MKTAG('i', 'p', 'c', 'm');  // As in a playlist's parts.
    if (header.encrypted || size_unknown) codec.codec_id = AV_CODEC_ID_NONE;
  }
}

void Container::FindStreams() {
  if (kind_ == InputKind::kCamera || picture_file_ || IsImages() || IsBareCodec() || Is("mpjpeg")) return;
  if (format_->pb == nullptr || format_->pb->seekable == 0) format_->max_analyze_duration = AV_TIME_BASE;
  format_->fps_probe_size = 0;
  avformat_find_stream_info(format_.get(), nullptr);  // What it fails to find, the decoder may.
  FindPictureSizes();
}

// The choice among several videos needs their sizes, which in a transport stream only their packets tell.
void Container::FindPictureSizes() {
  constexpr size_t kMostPacketsPerStream = 50;
  constexpr int64_t kMostBytes = 32 * kMebibyte;
  std::vector<AVStream*> videos;
  for (AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO) videos.push_back(stream);
  }
  if (videos.size() < 2 || !Is("mpegts,mpeg,hls,rtsp")) return;
  for (int64_t bytes = 0; bytes < kMostBytes && read_ahead_.size() < kMostPacketsPerStream * format_->nb_streams;) {
    std::erase_if(videos, [](const AVStream* video) { return video->codecpar->width > 0; });
    Owned<AVPacket> packet = NewPacket();
    if (videos.empty() || ReadFromDemuxer(*packet) < 0) return;
    AVStream* const stream = format_->streams[packet->stream_index];
    if (std::ranges::count(videos, stream) > 0) LearnPictureSize(*packet, *stream->codecpar);
    bytes += packet->size;
    read_ahead_.push_back(std::move(packet));
  }
}

}  // namespace fovea
