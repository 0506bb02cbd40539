#include "src/media/sound_relay.h"

#include <algorithm>
#include <span>

#include "src/media/side_tracks.h"

namespace fovea {
namespace {

bool IsSameSound(const AVCodecParameters& a, const AVCodecParameters& b) {
  return a.codec_id == b.codec_id && a.sample_rate == b.sample_rate &&
         a.ch_layout.nb_channels == b.ch_layout.nb_channels &&
         std::ranges::equal(std::span(a.extradata, a.extradata_size), std::span(b.extradata, b.extradata_size));
}

}  // namespace

std::shared_ptr<SideTracks> SoundRelay::Start(MediaReader& first) {
  std::shared_ptr<SideTracks> sound = first.KeepSound();
  joined_ = sound;
  return sound;
}

std::shared_ptr<SideTracks> SoundRelay::Tap(MediaReader& later) const {
  return joined_.expired() ? nullptr : later.KeepSound();
}

void SoundRelay::GoOnWith(std::shared_ptr<SideTracks> tapped, Timestamp offset, Timestamp from) {
  tapped_ = std::move(tapped);
  offset_ = offset;
  from_ = from;
}

void SoundRelay::Forward() {
  const std::shared_ptr<SideTracks> joined = joined_.lock();
  if (!joined) tapped_.reset();
  while (tapped_) {
    const absl::StatusOr<std::vector<Owned<AVPacket>>> packets = tapped_->Take();
    if (!packets.ok() || packets->empty()) return;
    for (const Owned<AVPacket>& packet : *packets) {
      const size_t place = packet->stream_index;
      if (packet->pts + offset_.count() < from_.count() || place >= joined->tracks().size() ||
          !IsSameSound(*tapped_->tracks()[place].format, *joined->tracks()[place].format)) {
        continue;
      }
      packet->pts += offset_.count() + joined->origin();
      packet->stream_index = joined->tracks()[place].index;
      joined->Put(*packet);
    }
  }
}

}  // namespace fovea
