#include "src/media/read/truncation.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <span>

extern "C" {
#include <libavutil/intreadwrite.h>
#include <libavutil/opt.h>
}

namespace fovea {
namespace {

bool IndexPointsPast(AVStream* stream, int64_t size) {
  const AVIndexEntry* last = avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
  return last != nullptr && last->pos > size - last->size;
}

bool RiffPointsPast(std::string_view head, int64_t size) {
  const uint32_t length = head.size() >= 8 ? AV_RL32(&head[4]) : 0;
  return length != UINT32_MAX && length > size;  // A writer that cannot seek leaves the largest length.
}

// The script at its start gives the size, or zero if the writer could not seek.
bool FlvPointsPast(std::string_view head, int64_t size) {
  constexpr std::string_view kNameAndType(
      "\0\x08"
      "filesize\0",
      11);
  const size_t name = head.find(kNameAndType);
  if (name == std::string_view::npos || name + kNameAndType.size() + sizeof(double) > head.size()) return false;
  return std::bit_cast<double>(AV_RB64(&head[name + kNameAndType.size()])) > static_cast<double>(size);
}

// libav drops the fraction of a duration such as "PT1M3.5S".
double LastFractionOfDash(std::string_view manifest) {
  const size_t name = manifest.find("mediaPresentationDuration=");
  const size_t point = manifest.find_first_of(".S", name);
  double fraction = 0;
  if (point != std::string_view::npos) std::from_chars(&manifest[point], manifest.data() + manifest.size(), fraction);
  return fraction;
}

}  // namespace

bool TruncationCheck::Accept(const AVPacket& packet) {
  if (++packets_ > container_.header().frames_before_cut.value_or(INT64_MAX)) return false;
  const AVStream& stream = *container_.format().streams[packet.stream_index];
  if (stream.discard != AVDISCARD_ALL && stream.codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE) {
    seconds_read_[stream.index] += static_cast<double>(packet.duration) * av_q2d(stream.time_base);
  }
  if (packet.pos >= 0) {
    last_start_ = packet.pos;
    last_end_ = packet.pos + packet.size;
  }
  const AVIOContext* bytes = container_.format().pb;
  const bool cut = (packet.flags & AV_PKT_FLAG_CORRUPT) != 0 && bytes != nullptr && bytes->eof_reached != 0;
  // A transport stream also flags the packets around a join. Those are whole, and others follow them.
  const bool may_be_join = container_.Is("mpegts,hls");
  if (cut) {
    cut_streams_.insert(packet.stream_index);
  } else if (may_be_join && packet.pos >= 0) {
    cut_streams_.erase(packet.stream_index);
  }
  return !cut || may_be_join;
}

bool TruncationCheck::LacksSegment() const {
  const LogFindings& findings = container_.findings();
  if (!container_.Is("hls,dash")) return false;
  if (findings.body_cut) return true;
  const bool listed = container_.Is("hls") || container_.head().find("SegmentTimeline") != std::string_view::npos;
  if (!findings.segment_missing || listed) return findings.segment_missing;
  // Where segments are only numbered, libav may also ask for one past the last.
  constexpr double kSlackSeconds = 0.1;
  const double stated =
      std::floor(Seconds(container_.Duration().value_or(Timestamp()))) + LastFractionOfDash(container_.head());
  return std::ranges::any_of(seconds_read_, [&](const auto& read) { return read.second < stated - kSlackSeconds; });
}

bool TruncationCheck::Truncated() const {
  if (!cut_streams_.empty() || container_.findings().ended_early || container_.header().frames_before_cut) return true;
  AVFormatContext& format = container_.format();
  if (format.pb == nullptr) return false;
  int64_t size = avio_size(format.pb);
  if (size <= 0) {
    if (format.pb->eof_reached == 0) return false;
    size = format.pb->pos;
  }

  if (container_.Is("mp4")) {
    return std::ranges::any_of(std::span(format.streams, format.nb_streams), [&](AVStream* stream) {
      return stream->discard != AVDISCARD_ALL && IndexPointsPast(stream, size);
    });
  }
  if (container_.Is("avi")) return RiffPointsPast(container_.head(), size);
  if (container_.Is("flv")) return FlvPointsPast(container_.head(), size);
  if (container_.Is("yuv4mpegpipe")) return size > last_end_;
  if (int64_t unit = 0; container_.Is("mpegts") && av_opt_get_int(format.priv_data, "ts_packetsize", 0, &unit) >= 0) {
    return unit > 0 && size % unit != 0 && (size - last_start_) % unit != 0;  // A capture may also start off the grid.
  }
  return false;
}

}  // namespace fovea
