#include "client/tools/datasets/track_batches.h"

#include <map>

#include <absl/strings/ascii.h>

#include "fovea/base/status.h"
#include "fovea/payload/ball.h"

namespace fovea {
namespace {

// Wrong units raise no error: they only make every forecast wrong.
std::optional<std::string_view> DoubtAboutTrackUnits(std::span<const TrackRow> rows, bool in_metres) {
  constexpr int kLeastSteps = 4;
  constexpr double kSlowestStepSeconds = 1;
  constexpr double kFastestBall = 150;  // Metres a second.
  int steps = 0;
  int slow = 0;
  int fast = 0;
  std::map<std::string_view, const TrackRow*> latest;
  for (const TrackRow& row : rows) {
    const TrackRow* const before = std::exchange(latest[row.track], &row);
    const double step = before == nullptr ? NAN : row.seconds - before->seconds;
    if (!(step > 0)) continue;
    ++steps;
    slow += step >= kSlowestStepSeconds ? 1 : 0;
    fast += Length({row.x - before->x, row.y - before->y, row.z - before->z}) > kFastestBall * step ? 1 : 0;
  }
  if (steps < kLeastSteps) return std::nullopt;
  if (2 * slow > steps) {
    return "most samples are a second or more apart, which is too far to follow a flight; if the times are not in "
           "seconds, name their column \"time (ms)\", or name it \"frame\" and give --fps";
  }
  if (!in_metres || 2 * fast <= steps) return std::nullopt;
  return "the positions move too fast to be a ball's in metres; if they are in another unit, name their columns "
         "\"x (mm)\" or \"x (cm)\", and so on";
}

}  // namespace

bool LooksLikeTrackTable(const std::filesystem::path& file) {
  constexpr std::array kExtensions = {".csv", ".tsv", ".tab", ".txt"};
  return std::ranges::count(kExtensions, absl::AsciiStrToLower(file.extension().string())) > 0;
}

absl::Status ForEachTrackBatch(TrackTable& table, int file_number, Console& console,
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
    if (const auto doubt = first ? DoubtAboutTrackUnits(rows, table.has_z()) : std::nullopt) {
      console.Say(Message(table.reader().HeaderError(*doubt)));
    }
    FOVEA_RETURN_IF_ERROR(use(rows, std::move(batch)));
  }
}

}  // namespace fovea
