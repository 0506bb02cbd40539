// Subtitles to the two kinds that MP4 holds: timed text, and the pictures of DVDs.
#include <algorithm>
#include <cstring>
#include <list>

#include "fovea/base/status.h"
#include "src/media/track_converter.h"

namespace fovea {
namespace {

constexpr int64_t kUntilNextCue = INT64_MAX;
constexpr int64_t kOpenCueDuration = 5'000'000;  // For a last cue that does not say.
constexpr int64_t kLongestDvdCue = 700'000'000;  // Its 16 bits count to 745 s.
constexpr size_t kMaxCuesAtOnce = 32;            // Typesetting in ASS can stack thousands.
constexpr size_t kMaxCueBytes = 1 << 20;

struct SubtitleCue {
  SubtitleCue() = default;
  SubtitleCue(const SubtitleCue&) = delete;
  SubtitleCue& operator=(const SubtitleCue&) = delete;
  ~SubtitleCue() { avsubtitle_free(&content); }

  AVSubtitle content{};
  int64_t end = kUntilNextCue;
};

// An MP4 shows one sample at a time, so cues that overlap are cut into stretches, each with all that it shows.
class SubtitleTranscoder : public TrackConverter {
 public:
  SubtitleTranscoder(Owned<AVCodecContext> decoder, Owned<AVCodecContext> encoder)
      : decoder_(std::move(decoder)), encoder_(std::move(encoder)) {
    if (avcodec_parameters_from_context(format_.get(), encoder_.get()) < 0) throw std::bad_alloc();
  }

  absl::StatusOr<Packets> Convert(Owned<AVPacket> packet) override {
    std::list<SubtitleCue> next(1);
    AVSubtitle& content = next.front().content;
    int64_t start = kUntilNextCue;
    if (packet) {
      int complete = 0;
      const int result = avcodec_decode_subtitle2(decoder_.get(), &content, &complete, packet.get());
      // Broadcasts lose packets and start within a picture, and repeat their pictures for that reason.
      if (IsText())
        FOVEA_RETURN_IF_ERROR(LibavStatus(result, fmt::format("read its cue at {:.2f} s", packet->pts / 1e6)));
      if (complete == 0) return Packets();
      const int64_t time = content.pts != AV_NOPTS_VALUE ? content.pts : packet->pts;
      start = time + int64_t{1000} * content.start_display_time;
      if (content.end_display_time > 0 && content.end_display_time != UINT32_MAX) {
        next.front().end = time + int64_t{1000} * content.end_display_time;
      }
    }
    for (SubtitleCue& cue : shown_) {
      if (cue.end == kUntilNextCue && !packet) cue.end = now_ + kOpenCueDuration;
      if (cue.end == kUntilNextCue || !IsText()) cue.end = std::min(cue.end, start);  // A picture replaces the last.
    }
    FOVEA_ASSIGN_OR_RETURN(Packets packets, ShowUntil(start));
    if (content.num_rects > 0 && shown_.size() < kMaxCuesAtOnce) shown_.splice(shown_.end(), next);
    return packets;
  }

 private:
  bool IsText() const { return encoder_->codec_id == AV_CODEC_ID_MOV_TEXT; }

  absl::StatusOr<Packets> ShowUntil(int64_t time) {
    Packets packets;
    for (;;) {
      shown_.remove_if([&](const SubtitleCue& cue) { return cue.end <= now_; });
      if (shown_.empty() || now_ >= time) break;
      int64_t end = std::min(time, std::ranges::min_element(shown_, {}, &SubtitleCue::end)->end);
      if (!IsText()) end = std::min(end, now_ + kLongestDvdCue);
      FOVEA_RETURN_IF_ERROR(EncodeShown(end - now_, packets));
      now_ = end;
    }
    now_ = std::max(now_, time);
    return packets;
  }

  absl::Status EncodeShown(int64_t duration, Packets& packets) {
    std::vector<AVSubtitleRect*> parts;
    std::string line_break = "0,0,Default,,0,0,0,,\\N";
    AVSubtitleRect separator{};
    separator.type = SUBTITLE_ASS;
    separator.ass = line_break.data();
    for (const SubtitleCue& cue : shown_) {
      for (AVSubtitleRect* part : std::span(cue.content.rects, cue.content.num_rects)) {
        if (IsText() && !parts.empty()) parts.push_back(&separator);
        if (IsText() || (part->w > 0 && part->h > 0)) parts.push_back(part);
      }
    }
    if (parts.empty()) return absl::OkStatus();
    AVSubtitle all{};
    all.end_display_time = static_cast<uint32_t>(duration / 1000);
    all.num_rects = parts.size();
    all.rects = parts.data();
    if (!IsText() && decoder_->width > 0) {  // A broadcast tells the size of its canvas only as it goes.
      encoder_->width = decoder_->width;
      encoder_->height = decoder_->height;
    }
    const int size = avcodec_encode_subtitle(encoder_.get(), buffer_.data(), static_cast<int>(buffer_.size()), &all);
    FOVEA_RETURN_IF_ERROR(LibavStatus(size, fmt::format("convert its cue at {:.2f} s", now_ / 1e6)));
    if (size == 0) return absl::OkStatus();
    AVPacket& packet =
        *packets.emplace_back(NewPacket({reinterpret_cast<const char*>(buffer_.data()), static_cast<size_t>(size)}));
    packet.pts = packet.dts = now_;
    packet.duration = duration;
    packet.flags = AV_PKT_FLAG_KEY;
    format_->width = encoder_->width;
    format_->height = encoder_->height;
    return absl::OkStatus();
  }

  const Owned<AVCodecContext> decoder_;
  const Owned<AVCodecContext> encoder_;
  std::list<SubtitleCue> shown_;
  int64_t now_ = 0;  // All before it is written.
  std::vector<uint8_t> buffer_ = std::vector<uint8_t>(kMaxCueBytes);
};

}  // namespace

absl::StatusOr<std::unique_ptr<TrackConverter>> OpenSubtitleTranscoder(const AVCodecParameters& source) {
  FOVEA_ASSIGN_OR_RETURN(Owned<AVCodecContext> decoder, OpenTrackDecoder(source));
  const int kind = decoder->codec_descriptor->props & (AV_CODEC_PROP_TEXT_SUB | AV_CODEC_PROP_BITMAP_SUB);
  if (kind == 0) return InvalidArgument("MP4 has no place for its kind");
  decoder->sub_charenc_mode = FF_SUB_CHARENC_MODE_IGNORE;  // Text in another encoding keeps its bytes.

  FOVEA_ASSIGN_OR_RETURN(Owned<AVCodecContext> encoder,
                         NewEncoder(kind == AV_CODEC_PROP_TEXT_SUB ? "mov_text" : "dvdsub"));
  encoder->time_base = kMicroseconds;
  if (kind == AV_CODEC_PROP_BITMAP_SUB) {
    encoder->width = decoder->width;
    encoder->height = decoder->height;
  } else if (decoder->subtitle_header != nullptr) {  // The styles.
    encoder->subtitle_header = static_cast<uint8_t*>(av_mallocz(decoder->subtitle_header_size + 1));
    if (encoder->subtitle_header == nullptr) throw std::bad_alloc();
    std::memcpy(encoder->subtitle_header, decoder->subtitle_header, decoder->subtitle_header_size);
    encoder->subtitle_header_size = decoder->subtitle_header_size;
  }
  FOVEA_RETURN_IF_ERROR(LibavStatus(avcodec_open2(encoder.get(), nullptr, nullptr), "convert it"));
  return std::make_unique<SubtitleTranscoder>(std::move(decoder), std::move(encoder));
}

}  // namespace fovea
