#include "src/media/tracks/aux_tracks.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "fovea/base/limits.h"
#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr size_t kBatchBytes = 2 * kMebibyte;
constexpr uint32_t kGoProTelemetry = MKTAG('g', 'p', 'm', 'd');

struct PacketHeader {
  int64_t time;
  int64_t duration;
  size_t size;
  ptrdiff_t track;
};

// Newer FFmpegs give neither a duration nor a time to the packets of AAC that come first in a stream.
int64_t AuxDuration(const AVPacket& packet, const AVCodecParameters& format) {
  if (packet.duration > 0 || format.sample_rate <= 0) return packet.duration;
  return av_rescale(format.frame_size, kMicroseconds.den, format.sample_rate);
}

}  // namespace

bool IsAuxTrack(const AVStream& stream) {
  const AVCodecParameters& format = *stream.codecpar;
  return format.codec_type == AVMEDIA_TYPE_AUDIO || format.codec_type == AVMEDIA_TYPE_SUBTITLE ||
         (format.codec_id == AV_CODEC_ID_BIN_DATA && format.codec_tag == kGoProTelemetry);
}

std::string FormatName(const AVCodecParameters& format) {
  if (format.codec_id != AV_CODEC_ID_NONE && format.codec_id != AV_CODEC_ID_BIN_DATA)
    return avcodec_get_name(format.codec_id);
  if (format.codec_tag == MKTAG('e', 'n', 'c', 'a')) return "encrypted";
  std::array<char, AV_FOURCC_MAX_STRING_SIZE> text{};
  const std::string tag = av_fourcc_make_string(text.data(), format.codec_tag);
  return tag.find('[') == std::string::npos ? tag : "unknown";  // Brackets hold bytes that are no letters.
}

std::string TagOf(const AVDictionary* tags, const char* name) {
  const AVDictionaryEntry* tag = av_dict_get(tags, name, nullptr, 0);
  return tag != nullptr ? tag->value : "";
}

std::string TitleTagOf(const AVStream& stream) {
  const std::string title = TagOf(stream.metadata, "title");
  return title.empty() ? TagOf(stream.metadata, "name") : title;
}

void SetTitle(AVStream& stream, const std::string& title) {
  if (title.empty()) return;
  for (const char* place : {"title", "handler_name"}) av_dict_set(&stream.metadata, place, title.c_str(), 0);
}

AuxTrack::AuxTrack(const AVStream& stream)
    : index(stream.index),
      disposition(stream.disposition),
      language(TagOf(stream.metadata, "language")),
      title(TitleTagOf(stream)) {
  if (language == "und") language.clear();
  if (title.empty()) title = TagOf(stream.metadata, "handler_name");
  if (avcodec_parameters_copy(format.get(), stream.codecpar) < 0) throw std::bad_alloc();
}

std::string AuxTrack::Name() const {
  if (is_telemetry()) return fmt::format("track {} (GoPro's telemetry)", index);
  return fmt::format("track {} ({} {}{})", index, FormatName(*format), is_sound() ? "sound" : "subtitles",
                     language.empty() ? "" : ", " + language);
}

void AuxTracks::Put(const AVPacket& packet) {
  const std::lock_guard lock(mutex_);
  const ptrdiff_t track = std::ranges::find(tracks_, packet.stream_index, &AuxTrack::index) - tracks_.begin();
  if (!status_.ok() || packet.size == 0 || track == std::ssize(tracks_)) return;
  const PacketHeader header = {packet.pts != AV_NOPTS_VALUE ? packet.pts : next_times_[track],
                               AuxDuration(packet, *tracks_[track].format), static_cast<size_t>(packet.size), track};
  next_times_[track] = header.time + header.duration;
  const auto* header_bytes = reinterpret_cast<const uint8_t*>(&header);
  batch_.insert(batch_.end(), header_bytes, header_bytes + sizeof(header));
  batch_.insert(batch_.end(), packet.data, packet.data + packet.size);
  if (batch_.size() >= kBatchBytes) status_ = Spill();
}

absl::Status AuxTracks::Spill() {
  if (!backlog_) {
    FOVEA_ASSIGN_OR_RETURN(backlog_, TemporaryFile::Create());
    backlog_taken_ = 0;
  }
  if (!backlog_->Append(batch_)) return absl::ErrnoToStatus(errno, "cannot keep the sound in a temporary file");
  backlog_batch_sizes_.push_back(batch_.size());
  batch_.clear();
  return absl::OkStatus();
}

void AuxTracks::SetOrigin(int64_t origin) {
  const std::lock_guard lock(mutex_);
  origin_ = origin;
}

int64_t AuxTracks::origin() const {
  const std::lock_guard lock(mutex_);
  return origin_;
}

absl::StatusOr<std::vector<Owned<AVPacket>>> AuxTracks::Take() {
  const std::lock_guard lock(mutex_);
  FOVEA_RETURN_IF_ERROR(status_);
  std::vector<uint8_t> batch;
  if (backlog_) {
    batch.resize(backlog_batch_sizes_.front());
    if (!backlog_->Read(backlog_taken_, batch)) return absl::ErrnoToStatus(errno, "cannot read the sound back");
    backlog_taken_ += std::ssize(batch);
    backlog_batch_sizes_.pop_front();
    if (backlog_batch_sizes_.empty()) backlog_.reset();
  } else {
    batch.swap(batch_);
  }

  std::vector<Owned<AVPacket>> packets;
  for (std::string_view rest(reinterpret_cast<const char*>(batch.data()), batch.size()); !rest.empty();) {
    PacketHeader header{};
    std::memcpy(&header, rest.data(), sizeof(header));
    AVPacket& packet = *packets.emplace_back(NewPacket(rest.substr(sizeof(header), header.size)));
    packet.pts = packet.dts = header.time - origin_;
    packet.duration = header.duration;
    packet.stream_index = static_cast<int>(header.track);
    packet.flags = AV_PKT_FLAG_KEY;
    rest.remove_prefix(sizeof(header) + header.size);
  }
  return packets;
}

}  // namespace fovea
