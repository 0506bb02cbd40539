#include "client/tools/commands/prediction_files.h"

#include "client/tools/commands/json_line.h"
#include "client/tools/drawing/prediction_marks.h"
#include "fovea/base/status.h"
#include "fovea/wire/map.h"

namespace fovea {
namespace {

constexpr const char* kJsonl = ".jsonl";
constexpr const char* kVideoOverlay = ".overlay.mp4";
constexpr const char* kStillOverlay = ".overlay.png";
constexpr const char* kMaps = ".maps.npy";

}  // namespace

std::vector<std::string> PredictionFiles::Suffixes() { return {kJsonl, kVideoOverlay, kStillOverlay, kMaps}; }

absl::StatusOr<PredictionFiles> PredictionFiles::Open(const std::string& stem, Kinds kinds, MediaReader& reader,
                                                      int encoder_threads, bool recording) {
  FOVEA_ASSIGN_OR_RETURN(PredictionFiles files, OpenTables(stem, kinds, recording));
  files.overlay_suffix_ = reader.info().still ? kStillOverlay : kVideoOverlay;
  if (kinds.overlay) {
    FOVEA_ASSIGN_OR_RETURN(files.overlay_,
                           OverlayWriter::Open(stem + files.overlay_suffix_, reader, encoder_threads, recording));
  }
  return files;
}

absl::StatusOr<PredictionFiles> PredictionFiles::OpenTables(const std::string& stem, Kinds kinds, bool recording) {
  const auto create = recording ? PendingFile::CreateUnfinished : PendingFile::Create;
  PredictionFiles files;
  files.stem_ = stem;
  if (kinds.jsonl) {
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, create(stem + kJsonl));
    files.jsonl_.emplace(std::move(file));
  }
  if (kinds.maps) {
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, create(stem + kMaps));
    files.maps_.emplace(std::move(file));
  }
  return files;
}

absl::Status PredictionFiles::Add(const TimedPicture& timed, v1::Prediction prediction) {
  Map density;
  if (prediction.has_map()) {
    FOVEA_ASSIGN_OR_RETURN(density, FromProto(prediction.map()));
    prediction.clear_map();
  }
  const OverlayMarks marks = overlay_ ? MarksOf(prediction, density) : OverlayMarks();
  for (v1::Ball& ball : *prediction.mutable_balls()) ball.clear_trail();  // The lines before hold the same.
  if (jsonl_) FOVEA_RETURN_IF_ERROR(jsonl_->Append(JsonLine(prediction)));
  if (overlay_ && !prediction.frame().skipped()) FOVEA_RETURN_IF_ERROR(overlay_->Write(timed, marks));
  return maps_ ? maps_->Add(density) : absl::OkStatus();
}

absl::Status PredictionFiles::Finish() {
  absl::Status status;
  const auto keep = [&](const char* suffix, const absl::Status& finished) {
    if (finished.ok()) names_.push_back(stem_ + suffix);
    status.Update(finished);
  };
  if (jsonl_) keep(kJsonl, jsonl_->Commit());
  if (overlay_) keep(overlay_suffix_, overlay_->Finish());
  if (maps_) keep(kMaps, maps_->Finish());
  return status;
}

}  // namespace fovea
