#pragma once

#include "fovea/media/reader.h"

namespace fovea {

// Joins the sound of one connection after another into the tracks that a writer holds.
class SoundRelay {
 public:
  // As MediaReader::KeepSound(), for the first connection.
  std::shared_ptr<SideTracks> Start(MediaReader& first);

  // The sound of a later one, before its first Next(). Null unless it is wanted.
  std::shared_ptr<SideTracks> Tap(MediaReader& later) const;

  // From now on the sound comes from `tapped`, later by `offset`, but for what then lies before `from`.
  // A track goes on only if it has the format of the first connection's track in the same place.
  void GoOnWith(std::shared_ptr<SideTracks> tapped, Timestamp offset, Timestamp from);

  // Passes on what has been read.
  void Forward();

 private:
  std::weak_ptr<SideTracks> joined_;
  std::shared_ptr<SideTracks> tapped_;
  Timestamp offset_{};
  Timestamp from_{};
};

}  // namespace fovea
