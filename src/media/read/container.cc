#include "src/media/read/container.h"

#include <algorithm>
#include <span>
#include <thread>
#include <vector>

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

// Closing TLS calls ShouldAbort() after the bytes are freed. Unlike a destructor, reset() clears the pointer first.
Container::~Container() {
  format_.reset();
  patched_bytes_.reset();
  copied_bytes_.reset();
  download_.reset();
  network_bytes_.reset();
}

AVIOInterruptCB Container::InterruptCallback() {
  return {[](void* self) { return static_cast<Container*>(self)->ShouldAbort() ? 1 : 0; }, this};
}

bool Container::ShouldAbort() {
  network_.SetCertificateCheck();
  if (network_bytes_ &&
      std::exchange(bytes_at_last_progress_, network_bytes_->bytes_read) < network_bytes_->bytes_read) {
    last_progress_ = Clock::now();
  }
  // A pipe may pause for as long as its writer likes.
  if (kind_ != InputKind::kLocal && Clock::now() - last_progress_ > options_.timeout) abort_error_ = AVERROR(ETIMEDOUT);
  if (options_.should_stop && options_.should_stop()) abort_error_ = AVERROR_EXIT;
  return abort_error_ != 0;
}

int Container::Read(AVPacket& packet) {
  if (read_ahead_.empty()) return ReadFromDemuxer(packet);
  av_packet_move_ref(&packet, read_ahead_.front().get());
  read_ahead_.pop_front();
  return 0;
}

int Container::ReadFromDemuxer(AVPacket& packet) {
  const LogListener listener(&findings_);
  last_progress_ = Clock::now();
  int result = AVERROR(EAGAIN);
  while (result == AVERROR(EAGAIN) && !ShouldAbort()) {
    result = av_read_frame(format_.get(), &packet);
    if (result == AVERROR(EAGAIN)) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (abort_error_ != 0) return abort_error_;
  if (network_bytes_) result = HangUpAsEnd(result, *network_bytes_);
  // A DASH track that has run out of segments ends so in FFmpeg 9. TruncationCheck tells whether any were due.
  if (result == AVERROR_INVALIDDATA && findings_.segment_missing && Is("dash")) result = AVERROR_EOF;
  if (result >= 0 && picture_file_) picture_file_->Stamp(packet);
  if (result >= 0 && kind_ == InputKind::kCamera) {
    // The bytes are the driver's own buffer, which a picture must not outlive.
    const Owned<AVPacket> copy = NewPacket(Bytes(packet));
    av_packet_copy_props(copy.get(), &packet);
    av_packet_unref(&packet);
    av_packet_move_ref(&packet, copy.get());
  }
  return result;
}

bool Container::Is(std::string_view demuxer) const { return IsOneOf(*format_->iformat, std::string(demuxer).c_str()); }

bool Container::IsBareCodec() const { return Is("h264,hevc,vvc") || (!kTimesBareAv1 && Is("obu,av1")); }

StreamEnding Container::Ending() const {
  if (!download_ || options_.url_kind == UrlKind::kLive) return {};
  return {.marked = findings_.last_chunk || download_->EndsWithTrailer(*format_->iformat),
          .first_bytes = download_->first_bytes()};
}

std::optional<Timestamp> Container::Duration() const {
  if (header_.open_ended && format_->pb->seekable == 0) return std::nullopt;  // libav gives its first fragment's.
  if (format_->duration <= 0 || format_->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE) return std::nullopt;
  return Timestamp(format_->duration);
}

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
    const bool size_unknown =
        !kReadsPcmInMp4 && codec.codec_tag == MKTAG('i', 'p', 'c', 'm');  // As in a playlist's parts.
    if (header.encrypted || size_unknown) codec.codec_id = AV_CODEC_ID_NONE;
  }
}

void Container::FindStreams() {
  if (kind_ == InputKind::kCamera || picture_file_ || IsImages() || IsBareCodec() || Is("mpjpeg")) return;
  if (format_->pb == nullptr || format_->pb->seekable == 0) format_->max_analyze_duration = AV_TIME_BASE;
  format_->fps_probe_size = 0;
  avformat_find_stream_info(format_.get(), nullptr);  // On failure the decoder may still find the rest.
  FindPictureSizes();
}

// The choice among several videos needs their sizes, which in a transport stream only their packets tell.
void Container::FindPictureSizes() {
  constexpr size_t kMaxPacketsPerStream = 50;
  constexpr int64_t kMaxBytes = 32 * kMebibyte;
  std::vector<AVStream*> videos;
  for (AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO) videos.push_back(stream);
  }
  if (videos.size() < 2 || !Is("mpegts,mpeg,hls,rtsp")) return;
  for (int64_t bytes = 0; bytes < kMaxBytes && read_ahead_.size() < kMaxPacketsPerStream * format_->nb_streams;) {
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
