#include "client/cli/predict/prediction_files.h"

#include <algorithm>

#include "client/cli/drawing/prediction_marks.h"
#include "client/cli/predict/prediction_json.h"
#include "fovea/base/status.h"
#include "fovea/wire/convert.h"

namespace fovea {
namespace {

constexpr const char* kJsonl = ".jsonl";
constexpr const char* kVideoOverlay = ".overlay.mp4";
constexpr const char* kStillOverlay = ".overlay.png";
constexpr const char* kMaps = ".maps.npy";
constexpr const char* kShots = ".shots.csv";

}  // namespace

std::vector<std::string> PredictionFiles::Suffixes() { return {kJsonl, kVideoOverlay, kStillOverlay, kMaps, kShots}; }

PredictionFiles::Kinds PredictionFiles::KindOfSuffix(const std::string& suffix) {
  return {.jsonl = suffix == kJsonl,
          .overlay = suffix == kVideoOverlay || suffix == kStillOverlay,
          .maps = suffix == kMaps,
          .shots = suffix == kShots};
}

absl::StatusOr<PredictionFiles> PredictionFiles::Open(ResultFolder* folder, const Source& source, Kinds kinds,
                                                      MediaReader& reader, int encoder_threads) {
  const bool still = reader.info().still;
  const bool grow = source.IsStream() && !still;
  FOVEA_ASSIGN_OR_RETURN(PredictionFiles files, OpenTables(folder, source, kinds, grow));
  if (!kinds.overlay) return files;
  files.overlay_suffix_ = still ? kStillOverlay : kVideoOverlay;
  if (std::ranges::count(folder->layout().suffixes, files.overlay_suffix_) == 0) {
    return InvalidArgument("it is a {}, so its overlay is {}; give --out that extension", still ? "still" : "video",
                           still ? "a .png" : "an .mp4");
  }
  FOVEA_ASSIGN_OR_RETURN(files.overlay_, OverlayWriter::Open(files.results_->PathOf(files.overlay_suffix_), reader,
                                                             encoder_threads, grow));
  return files;
}

absl::StatusOr<PredictionFiles> PredictionFiles::OpenTables(ResultFolder* folder, const Source& source, Kinds kinds,
                                                            bool grow) {
  PredictionFiles files;
  if (!kinds.any()) return files;
  FOVEA_ASSIGN_OR_RETURN(files.results_, folder->Start(source, grow));
  const auto create = grow ? PendingFile::CreateUnfinished : PendingFile::Create;
  if (kinds.jsonl) {
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, create(files.results_->PathOf(kJsonl)));
    files.jsonl_.emplace(std::move(file));
  }
  if (kinds.maps) {
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, create(files.results_->PathOf(kMaps)));
    files.maps_.emplace(std::move(file));
  }
  if (kinds.shots) {
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, create(files.results_->PathOf(kShots)));
    FOVEA_RETURN_IF_ERROR(files.shots_.emplace(std::move(file)).Append(ShotTable::Header()));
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
  for (v1::Ball& ball : *prediction.mutable_balls()) ball.clear_trail();  // Earlier lines already hold these positions.
  FOVEA_ASSIGN_OR_RETURN(const std::string line, jsonl_ || printer_ != nullptr ? JsonLine(prediction) : "");
  if (jsonl_) FOVEA_RETURN_IF_ERROR(jsonl_->Append(line));
  if (shots_) FOVEA_RETURN_IF_ERROR(shots_->Append(shot_table_.Add(prediction.frame())));
  if (printer_ != nullptr) {
    printer_->Result(line);
    FOVEA_RETURN_IF_ERROR(printer_->CheckResultsAreRead());
  }
  if (overlay_ && !prediction.frame().skipped()) FOVEA_RETURN_IF_ERROR(overlay_->Write(timed, marks));
  return maps_ ? maps_->Add(density) : absl::OkStatus();
}

absl::Status PredictionFiles::Keep(ResultKind kind) {
  std::vector<PendingResult> files;
  if (jsonl_) files.push_back({kJsonl, [&](const auto& name) { return jsonl_->Commit(name); }});
  if (overlay_) files.push_back({overlay_suffix_, [&](const auto& name) { return overlay_->Finish(name); }});
  if (maps_) files.push_back({kMaps, [&](const auto& name) { return maps_->Finish(name); }});
  const auto finish_shots = [&](const auto& name) {
    const absl::Status status = shots_->Append(shot_table_.Finish());
    return status.ok() ? shots_->Commit(name) : status;
  };
  if (shots_) files.push_back({kShots, finish_shots});
  return files.empty() ? absl::OkStatus() : results_->Keep(kind, files);
}

}  // namespace fovea
