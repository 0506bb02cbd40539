#pragma once

#include "client/cli/console.h"
#include "client/cli/trajectories/gaze_comparison.h"
#include "src/base/pending_file.h"

namespace fovea {

// Where the answers of `fovea anticipate` go: to the table, and to the comparison with a person's gaze.
class AnticipationOutput {
 public:
  // The recorded `gaze`, and the `index` file for the comparison with it, may be empty.
  static absl::StatusOr<AnticipationOutput> Open(const std::filesystem::path& gaze, const std::filesystem::path& index,
                                                 const TrackTableOptions& tables, bool has_z, Console& console);

  void Add(const TrackRow& measured, const v1::Ball& ball, bool printed = true);
  absl::Status Flush();  // Cancelled once nobody reads the table.
  absl::Status Finish();

 private:
  AnticipationOutput(bool has_z, Console& console) : has_z_(has_z), console_(console) {}

  bool has_z_;
  Console& console_;
  std::string lines_;
  std::map<v1::SampleUse, int64_t> uses_;
  std::optional<GazeComparison> comparison_;
  std::optional<PendingFile> index_;
};

}  // namespace fovea
