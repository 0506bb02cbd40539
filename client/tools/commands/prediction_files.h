#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "client/tools/datasets/npy_writer.h"
#include "client/tools/drawing/overlay.h"
#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

// The files that hold the predictions for one input. None has its name before Finish().
class PredictionFiles {
 public:
  struct Kinds {
    bool jsonl = true;
    bool overlay = true;
    bool maps = false;

    bool any() const { return jsonl || overlay || maps; }
  };

  // What may follow the stem in the name of a file.
  static std::vector<std::string> Suffixes();

  // `stem` includes the folder. The reader must outlive the files. Those of a `recording` grow under their
  // UnfinishedPath(), and stay there unless they are finished.
  static absl::StatusOr<PredictionFiles> Open(const std::string& stem, Kinds kinds, MediaReader& reader,
                                              int encoder_threads, bool recording = false);

  // The same without an overlay, which alone needs the pictures.
  static absl::StatusOr<PredictionFiles> OpenTables(const std::string& stem, Kinds kinds, bool recording = false);

  absl::Status Add(const TimedPicture& timed, v1::Prediction prediction);

  // Finishes each file that it can, also after an error. names() lists those.
  absl::Status Finish();

  const std::vector<std::string>& names() const { return names_; }

 private:
  std::string stem_;
  const char* overlay_suffix_ = nullptr;
  std::optional<PendingFile> jsonl_;
  std::unique_ptr<OverlayWriter> overlay_;
  std::optional<NpyWriter> maps_;
  std::vector<std::string> names_;
};

}  // namespace fovea
