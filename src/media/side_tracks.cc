#include "src/media/side_tracks.h"

#include <algorithm>
#include <cstring>

#include "fovea/base/limits.h"
#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr size_t kBatchBytes = 2 * kMebibyte;

struct PacketHeader {
  int64_t time;
  int64_t duration;
  size_t size;
  ptrdiff_t track;
};

std::string TagOf(const AVStream& stream, const char* name) {
  const AVDictionaryEntry* tag = av_dict_get(stream.metadata, name, nullptr, 0);
  return tag != nullptr ? tag->value : "";
}

}  // namespace

SideTrack::SideTrack(const AVStream& stream)
    : index(stream.index),
      disposition(stream.disposition),
      language(TagOf(stream, "language")),
      title(TagOf(stream, "title")) {
  if (title.empty()) title = TagOf(stream, "handler_name");
  if (avcodec_parameters_copy(format.get(), stream.codecpar) < 0) throw std::bad_alloc();
}

std::string SideTrack::Name() const {
  return fmt::format("track {} ({} {}{})", index,
                     format->codec_id == AV_CODEC_ID_NONE ? "unknown" : avcodec_get_name(format->codec_id),
                     format->codec_type == AVMEDIA_TYPE_AUDIO ? "sound" : "subtitles",
                     language.empty() || language == "und" ? "" : ", " + language);
}

void SideTracks::Put(const AVPacket& packet) {
  const std::lock_guard lock(mutex_);
  const ptrdiff_t track = std::ranges::find(tracks_, packet.stream_index, &SideTrack::index) - tracks_.begin();
  if (!status_.ok() || packet.size == 0 || track == std::ssize(tracks_)) return;
  const PacketHeader header = {packet.pts != AV_NOPTS_VALUE ? packet.pts : next_times_[track], packet.duration,
                               static_cast<size_t>(packet.size), track};
  next_times_[track] = header.time + header.duration;
  const auto* header_bytes = reinterpret_cast<const uint8_t*>(&header);
  batch_.insert(batch_.end(), header_bytes, header_bytes + sizeof(header));
  batch_.insert(batch_.end(), packet.data, packet.data + packet.size);
  if (batch_.size() >= kBatchBytes) status_ = Spill();
}

absl::Status SideTracks::Spill() {
  if (!backlog_) {
    FOVEA_ASSIGN_OR_RETURN(backlog_, TemporaryFile::Create());
    backlog_taken_ = 0;
  }
  if (!backlog_->Append(batch_)) return absl::ErrnoToStatus(errno, "cannot keep the sound in a temporary file");
  backlog_batch_sizes_.push_back(batch_.size());
  batch_.clear();
  return absl::OkStatus();
}

void SideTracks::SetOrigin(int64_t origin) {
  const std::lock_guard lock(mutex_);
  origin_ = origin;
}

int64_t SideTracks::origin() const {
  const std::lock_guard lock(mutex_);
  return origin_;
}

absl::StatusOr<std::vector<Owned<AVPacket>>> SideTracks::Take() {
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
