#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "client/cli/datasets/npy.h"
#include "client/cli/drawing/overlay.h"
#include "client/cli/predict/shot_table.h"
#include "client/cli/results/result_folder.h"
#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

// The files that hold the predictions for one input. None has its name before Keep().
class PredictionFiles {
 public:
  struct Kinds {
    bool jsonl = true;
    bool overlay = true;
    bool maps = false;
    bool shots = false;

    bool any() const { return jsonl || overlay || maps || shots; }
    bool operator==(const Kinds&) const = default;
  };

  // What may follow the stem in the name of a file.
  static std::vector<std::string> Suffixes();

  // The kind that has this suffix, alone.
  static Kinds KindOfSuffix(const std::string& suffix);

  // The reader must outlive the files. Those of a video from a stream grow under their UnfinishedPath(), and stay there
  // unless they are kept. `folder` may be null if no kind is wanted.
  static absl::StatusOr<PredictionFiles> Open(ResultFolder* folder, const Source& source, Kinds kinds,
                                              MediaReader& reader, int encoder_threads);

  // The same without an overlay, which alone needs the pictures.
  static absl::StatusOr<PredictionFiles> OpenTables(ResultFolder* folder, const Source& source, Kinds kinds,
                                                    bool grow = false);

  // Makes Add() print each line of JSON as well.
  void PrintTo(Console& console) { printer_ = &console; }

  absl::Status Add(const TimedPicture& timed, v1::Prediction prediction);

  // Finishes each file that it can, also after an error. names() lists those.
  absl::Status Keep(ResultKind kind);

  std::vector<std::string> names() const { return results_ ? results_->kept() : std::vector<std::string>(); }

  // After Keep(): a line on each thing that the overlay lacks.
  std::vector<std::string> notes() const { return overlay_ ? overlay_->notes() : std::vector<std::string>(); }

 private:
  std::unique_ptr<ResultSet> results_;  // It must outlive the files, to report those left unfinished.
  const char* overlay_suffix_ = nullptr;
  std::optional<PendingFile> jsonl_;
  std::unique_ptr<OverlayWriter> overlay_;
  std::optional<NpyWriter> maps_;
  std::optional<PendingFile> shots_;
  ShotTable shot_table_;
  Console* printer_ = nullptr;
};

}  // namespace fovea
