#include "src/media/tracks/aux_track_relay.h"

#include <algorithm>

#include "fovea/base/status.h"

namespace fovea {

std::shared_ptr<AuxTracks> AuxTrackRelay::Start(MediaReader& first) {
  std::shared_ptr<AuxTracks> sound = first.KeepSound();
  wanted_ = true;
  joined_ = sound;
  return sound;
}

std::shared_ptr<AuxTracks> AuxTrackRelay::KeepTracksOf(MediaReader& later) const {
  return wanted_ ? later.KeepSound() : nullptr;
}

std::vector<std::string> AuxTrackRelay::SwitchTo(std::shared_ptr<AuxTracks> current, Timestamp offset, Timestamp from) {
  current_ = std::move(current);
  offset_ = offset;
  from_ = from;
  routes_.clear();
  const std::shared_ptr<AuxTracks> joined = joined_.lock();
  std::vector<const AuxTrack*> unmatched;
  for (const AuxTrack& track : joined ? joined->tracks() : std::span<const AuxTrack>()) unmatched.push_back(&track);

  std::vector<std::string> notes;
  for (const AuxTrack& track : current_ ? current_->tracks() : std::span<const AuxTrack>()) {
    Route& route = routes_.emplace_back();
    const auto place = std::ranges::find(unmatched, track.format->codec_type,
                                         [](const AuxTrack* earlier) { return earlier->format->codec_type; });
    if (place == unmatched.end()) {
      notes.push_back(track.Name() + " is left out, since it was not there at the start");
      continue;
    }
    const AuxTrack& earlier = **place;
    unmatched.erase(place);
    route.joined_index = earlier.index;
    absl::StatusOr<std::unique_ptr<TrackConverter>> converter = OpenContinuation(*track.format, *earlier.format);
    if (!converter.ok()) {
      notes.push_back(
          fmt::format("{} has another format now, and is left out: {}", earlier.Name(), Message(converter.status())));
      continue;
    }
    route.converter = *std::move(converter);
    if (!CanContinue(*track.format, *earlier.format)) {
      notes.push_back(earlier.Name() + " has another format now, and is converted to its first one");
    }
  }
  for (const AuxTrack* track : unmatched) notes.push_back(track->Name() + " is no longer sent");
  return notes;
}

void AuxTrackRelay::Pass(Route& route, Owned<AVPacket> packet, AuxTracks& joined) const {
  if (!route.converter) return;
  const absl::StatusOr<Packets> converted = route.converter->Convert(std::move(packet));
  if (!converted.ok()) return;  // As with any damage in a live stream.
  for (const Owned<AVPacket>& ready : *converted) {
    ready->pts += offset_.count() + joined.origin();
    ready->stream_index = route.joined_index;
    joined.Put(*ready);
  }
}

void AuxTrackRelay::Forward() {
  const std::shared_ptr<AuxTracks> joined = joined_.lock();
  if (!joined) current_.reset();
  while (current_) {
    absl::StatusOr<Packets> packets = current_->Take();
    if (!packets.ok() || packets->empty()) return;
    for (Owned<AVPacket>& packet : *packets) {
      Route& route = routes_[packet->stream_index];
      if (packet->pts + offset_.count() >= from_.count()) Pass(route, std::move(packet), *joined);
    }
  }
}

void AuxTrackRelay::Finish() {
  Forward();
  if (const std::shared_ptr<AuxTracks> joined = joined_.lock()) {
    for (Route& route : routes_) Pass(route, nullptr, *joined);
  }
  current_.reset();
  routes_.clear();
}

}  // namespace fovea
