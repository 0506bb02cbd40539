#include "client/cli/trajectories/track_batches.h"

#include <absl/strings/ascii.h>

#include "fovea/base/status.h"
#include "src/payload/trajectory.h"

namespace fovea {

bool LooksLikeTrackTable(const std::filesystem::path& file) {
  constexpr std::array kExtensions = {".csv", ".tsv", ".tab", ".txt"};
  return std::ranges::count(kExtensions, absl::AsciiStrToLower(file.extension().string())) > 0;
}

absl::Status ForEachTrackBatch(TrackTable& table, int file_number,
                               const std::function<absl::Status(std::span<const TrackRow>, v1::BallSamples)>& use) {
  constexpr size_t kBatchRows = 1024;
  for (bool first = true;; first = false) {
    std::vector<TrackRow> rows;
    v1::BallSamples batch;
    while (rows.size() < kBatchRows) {
      std::optional<TrackRow> row = table.Next();
      if (!row) break;
      v1::BallSamples::Sample& sample = *batch.add_samples();
      // A hash, so that no list of names grows with the table.
      sample.set_track(static_cast<int64_t>(std::hash<std::string>()(row->track) + file_number));
      sample.set_time_seconds(row->seconds);
      *sample.mutable_position() = ToProto(Vec3{row->x, row->y, table.has_z() ? row->z : 0});
      if (row->radius > 0) sample.set_radius(row->radius);
      rows.push_back(*std::move(row));
    }
    FOVEA_RETURN_IF_ERROR(table.status());
    if (rows.empty()) return first ? table.reader().HeaderError("no samples follow the header") : absl::OkStatus();
    FOVEA_RETURN_IF_ERROR(use(rows, std::move(batch)));
  }
}

}  // namespace fovea
