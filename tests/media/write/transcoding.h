#pragma once

#include "fovea/base/status.h"
#include "src/media/write/transcoder.h"
#include "tests/media/reading.h"

namespace fovea {

inline const TranscodeOptions kQuickAndFine = {.preset = "veryfast", .crf = 8};

// Gives every picture the same window and offsets. An empty window is the whole picture.
inline absl::StatusOr<TranscodeSummary> TranscodeAll(const std::string& input, const std::string& output,
                                                     const TranscodeOptions& options = kQuickAndFine,
                                                     const cv::Rect& window = {},
                                                     const cv::Mat1f& qp_offsets = cv::Mat1f(1, 1, 0.0F),
                                                     const TranscodeSetup& setup = {}) {
  FOVEA_ASSIGN_OR_RETURN(const auto transcoder, Transcoder::Open(input, {}, output, options, setup));
  for (;;) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> next, transcoder->reader().Next());
    if (!next) break;
    const cv::Rect whole({}, next->picture.geometry.DisplaySize());
    FOVEA_RETURN_IF_ERROR(
        transcoder->Write({next->time, Composition::PlainCut(window.empty() ? whole : window), qp_offsets}));
  }
  FOVEA_ASSIGN_OR_RETURN(TranscodeSummary summary, transcoder->Finish());
  FOVEA_RETURN_IF_ERROR(transcoder->Commit());
  return summary;
}

// `shown` gets each frame's number.
inline absl::Status TranscodePanes(const std::string& input, const std::string& output, const TranscodeOptions& options,
                                   const std::function<Composition(int)>& shown) {
  FOVEA_ASSIGN_OR_RETURN(const auto transcoder, Transcoder::Open(input, {}, output, options));
  for (int frame = 0;; ++frame) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> next, transcoder->reader().Next());
    if (!next) break;
    FOVEA_RETURN_IF_ERROR(transcoder->Write({next->time, shown(frame), cv::Mat1f(1, 1, 0.0F)}));
  }
  FOVEA_RETURN_IF_ERROR(transcoder->Finish().status());
  return transcoder->Commit();
}

inline absl::StatusOr<TranscodeSummary> RecordAll(const std::string& input, const std::string& output,
                                                  const TranscodeOptions& options = kQuickAndFine) {
  return TranscodeAll(input, output, options, {}, cv::Mat1f(1, 1, 0.0F), {.recording = true});
}

}  // namespace fovea
