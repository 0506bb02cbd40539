// Subtitles to the two kinds that MP4 holds: timed text, and the pictures of DVDs.
#include <algorithm>
#include <cstring>
#include <list>

#include <opencv2/imgproc.hpp>

#include "fovea/base/status.h"
#include "src/media/tracks/track_converter.h"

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

// Moves a picture from one canvas to another.
void StretchCue(AVSubtitleRect& part, cv::Size from, cv::Size to) {
  if (from.empty() || from == to || part.w <= 0 || part.h <= 0) return;
  const cv::Rect before = cv::Rect(part.x, part.y, part.w, part.h) & cv::Rect({}, from);
  const auto moved = [&](cv::Point at) {
    return cv::Point(at.x * to.width / from.width, at.y * to.height / from.height);
  };
  const cv::Rect after(moved(before.tl()), moved(before.br()));
  auto* indices = static_cast<uint8_t*>(av_malloc(after.area()));
  if (indices == nullptr) throw std::bad_alloc();
  if (!after.empty()) {
    const cv::Mat1b source(part.h, part.w, part.data[0], part.linesize[0]);
    cv::resize(source(before - cv::Point(part.x, part.y)), cv::Mat(after.size(), CV_8U, indices), after.size(), 0, 0,
               cv::INTER_NEAREST);
  }
  av_free(std::exchange(part.data[0], indices));
  part.x = after.x;
  part.y = after.y;
  part.w = part.linesize[0] = after.width;
  part.h = after.height;
}

// The decoders write a space that must not break as "\h", which the encoder would show as it stands.
void SpellOutHardSpaces(AVSubtitleRect& part) {
  for (char* at = part.ass; at != nullptr && (at = std::strstr(at, "\\h")) != nullptr;) {
    at = std::copy_n("\u00A0", 2, at);
  }
}

// A track of teletext holds many pages. It describes some in two bytes each: kind and magazine, then the number.
std::string FirstSubtitlePage(const AVCodecParameters& teletext) {
  for (int at = 0; at + 1 < teletext.extradata_size; at += 2) {
    const int kind = teletext.extradata[at] >> 3, magazine = teletext.extradata[at] & 7;
    if (kind == 2 || kind == 5)
      return fmt::format("{}{:02x}", magazine == 0 ? 8 : magazine, teletext.extradata[at + 1]);
  }
  return "subtitle";
}

// An MP4 shows one sample at a time, so cues that overlap are cut into stretches, each with all that it shows.
class SubtitleTranscoder : public TrackConverter {
 public:
  SubtitleTranscoder(Owned<AVCodecContext> decoder, Owned<AVCodecContext> encoder)
      : decoder_(std::move(decoder)), encoder_(std::move(encoder)) {
    if (avcodec_parameters_from_context(format_.get(), encoder_.get()) < 0) throw std::bad_alloc();
  }

  absl::StatusOr<Packets> Convert(Owned<AVPacket> packet) override {
    if (packet) return Advance(packet.get());
    // The decoder of closed captions holds a cue back until it knows its end.
    const Owned<AVPacket> drain = NewPacket();
    drain->pts = now_;
    Packets packets = Advance(drain.get());
    std::ranges::move(Advance(nullptr), std::back_inserter(packets));
    return packets;
  }

 private:
  bool IsText() const { return (encoder_->codec_descriptor->props & AV_CODEC_PROP_TEXT_SUB) != 0; }

  Packets Advance(AVPacket* packet) {
    std::list<SubtitleCue> next(1);
    AVSubtitle& content = next.front().content;
    int64_t start = kUntilNextCue;
    if (packet != nullptr) {
      int complete = 0;
      if (avcodec_decode_subtitle2(decoder_.get(), &content, &complete, packet) < 0) ++losses_;
      if (complete == 0) return {};
      for (AVSubtitleRect* part : std::span(content.rects, content.num_rects)) {
        if (IsText()) {
          SpellOutHardSpaces(*part);
        } else {
          StretchCue(*part, {decoder_->width, decoder_->height}, {encoder_->width, encoder_->height});
        }
      }
      const int64_t time = content.pts != AV_NOPTS_VALUE ? content.pts : packet->pts;
      start = time + int64_t{1000} * content.start_display_time;
      if (packet->size > 0 && content.end_display_time > 0 && content.end_display_time != UINT32_MAX) {
        next.front().end = time + int64_t{1000} * content.end_display_time;
      }
    }
    for (SubtitleCue& cue : shown_) {
      if (cue.end == kUntilNextCue && !packet) cue.end = now_ + kOpenCueDuration;
      if (cue.end == kUntilNextCue || !IsText()) cue.end = std::min(cue.end, start);  // A picture replaces the last.
    }
    Packets packets = ShowUntil(start);
    if (shown_.size() >= kMaxCuesAtOnce) ++losses_;
    if (content.num_rects > 0 && shown_.size() < kMaxCuesAtOnce) shown_.splice(shown_.end(), next);
    return packets;
  }

  Packets ShowUntil(int64_t time) {
    Packets packets;
    for (;;) {
      shown_.remove_if([&](const SubtitleCue& cue) { return cue.end <= now_; });
      if (shown_.empty() || now_ >= time) break;
      int64_t end = std::min(time, std::ranges::min_element(shown_, {}, &SubtitleCue::end)->end);
      if (!IsText()) end = std::min(end, now_ + kLongestDvdCue);
      EncodeShown(end - now_, packets);
      now_ = end;
    }
    now_ = std::max(now_, time);
    return packets;
  }

  void EncodeShown(int64_t duration, Packets& packets) {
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
    if (parts.empty()) return;
    AVSubtitle all{};
    all.end_display_time = static_cast<uint32_t>(duration / 1000);
    all.num_rects = parts.size();
    all.rects = parts.data();
    const int size = avcodec_encode_subtitle(encoder_.get(), buffer_.data(), static_cast<int>(buffer_.size()), &all);
    if (size < 0 || size > UINT16_MAX) ++losses_;  // Both kinds count their bytes in 16 bits.
    if (size <= 0 || size > UINT16_MAX) return;
    AVPacket& packet =
        *packets.emplace_back(NewPacket({reinterpret_cast<const char*>(buffer_.data()), static_cast<size_t>(size)}));
    packet.pts = packet.dts = now_;
    packet.duration = duration;
    packet.flags = AV_PKT_FLAG_KEY;
  }

  const Owned<AVCodecContext> decoder_;
  const Owned<AVCodecContext> encoder_;
  std::list<SubtitleCue> shown_;
  int64_t now_ = 0;  // All before it is written.
  std::vector<uint8_t> buffer_ = std::vector<uint8_t>(kMaxCueBytes);
};

}  // namespace

absl::StatusOr<std::unique_ptr<TrackConverter>> OpenSubtitleTranscoder(const AVCodecParameters& source,
                                                                       AVCodecID target) {
  const bool teletext = source.codec_id == AV_CODEC_ID_DVB_TELETEXT;
  LibavOptions options =
      teletext ? LibavOptions{{"txt_format", "text"}, {"txt_page", FirstSubtitlePage(source)}} : LibavOptions{};
  FOVEA_ASSIGN_OR_RETURN(Owned<AVCodecContext> decoder, OpenTrackDecoder(source, std::move(options)));
  const int kind = teletext ? AV_CODEC_PROP_TEXT_SUB
                            : decoder->codec_descriptor->props & (AV_CODEC_PROP_TEXT_SUB | AV_CODEC_PROP_BITMAP_SUB);
  if (kind == 0) return InvalidArgument("MP4 has no place for its kind");
  decoder->sub_charenc_mode = FF_SUB_CHARENC_MODE_IGNORE;  // Text in another encoding keeps its bytes.

  if (target == AV_CODEC_ID_NONE)
    target = kind == AV_CODEC_PROP_TEXT_SUB ? AV_CODEC_ID_MOV_TEXT : AV_CODEC_ID_DVD_SUBTITLE;
  const AVCodec* implementation = avcodec_find_encoder(target);
  if (implementation == nullptr || (avcodec_descriptor_get(target)->props & kind) == 0) {
    return InvalidArgument("FFmpeg cannot turn it into {}", avcodec_get_name(target));
  }
  Owned<AVCodecContext> encoder = NewCodec(implementation);
  encoder->time_base = kMicroseconds;
  if (kind == AV_CODEC_PROP_BITMAP_SUB) {
    // The file's header needs a canvas, but Blu-rays and broadcasts tell theirs only with a cue.
    encoder->width = decoder->width > 0 ? decoder->width : 1920;
    encoder->height = decoder->height > 0 ? decoder->height : 1080;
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
