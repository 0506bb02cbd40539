#pragma once

#include <functional>
#include <span>

#include "fovea/v1/trajectory_service.pb.h"
#include "src/table/track_table.h"

namespace fovea {

// Whether an input is to be read as a table of tracks, and not as a video: by its extension.
bool LooksLikeTrackTable(const std::filesystem::path& file);

inline v1::TrajectorySpace SpaceOf(const TrackTable& table) {
  return table.has_z() ? v1::TRAJECTORY_SPACE_METRES : v1::TRAJECTORY_SPACE_PIXELS;
}

// Hands a whole table to `use`, a batch at a time, with a sample for each row. Tracks of one name in tables of
// different `file_number` are different tracks.
absl::Status ForEachTrackBatch(TrackTable& table, int file_number,
                               const std::function<absl::Status(std::span<const TrackRow>, v1::BallSamples)>& use);

}  // namespace fovea
