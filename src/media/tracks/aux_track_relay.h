#pragma once

#include "fovea/media/reader.h"
#include "src/media/tracks/aux_tracks.h"
#include "src/media/tracks/track_converter.h"

namespace fovea {

// Joins the sound and subtitles of one connection after another into the tracks that a writer holds.
class AuxTrackRelay {
 public:
  // As MediaReader::KeepSound(), for the first connection.
  std::shared_ptr<AuxTracks> Start(MediaReader& first);

  // The tracks of a later one, before its first Next(). Null unless they are wanted.
  std::shared_ptr<AuxTracks> KeepTracksOf(MediaReader& later) const;

  // From now on the packets come from `current`, later by `offset`, but for what then lies before `from`. Each track
  // continues the one in the same place among its kind, converted to that one's format. Returns a line for the user on
  // each that is converted, missing or left out.
  std::vector<std::string> SwitchTo(std::shared_ptr<AuxTracks> current, Timestamp offset, Timestamp from);

  // Passes on what has been read.
  void Forward();
  // Likewise, with what the converters hold back, once the connection has ended.
  void Finish();

 private:
  struct Route {
    int joined_index = 0;
    std::unique_ptr<TrackConverter> converter;  // Null if the track is left out.
  };

  void Pass(Route& route, Owned<AVPacket> packet, AuxTracks& joined) const;

  bool wanted_ = false;
  std::weak_ptr<AuxTracks> joined_;
  std::shared_ptr<AuxTracks> current_;
  std::vector<Route> routes_;  // For each of its tracks.
  Timestamp offset_{};
  Timestamp from_{};
};

}  // namespace fovea
