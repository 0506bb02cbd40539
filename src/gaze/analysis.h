// What a Pipeline runs. src/engine/analysis_table.h says how an analysis becomes part of the product.
#pragma once

#include <algorithm>
#include <any>
#include <optional>
#include <vector>

#include "fovea/frame/frame.h"
#include "fovea/gaze/prediction.h"
#include "src/motion/camera_motion.h"

namespace fovea {

// One frame on its way through a pipeline.
struct FrameWork {
  FrameWindow window;
  double seconds = 0;     // Since the frame before, or 0 at the start of a shot.
  double exact_time = 0;  // In seconds. A client's own may be finer than a Timestamp, and its crop goes by that.
  uint32_t dropped = 0;   // The frames that were skipped under load just before this one.
  std::optional<HeadState> head;
  PanTiltMotion turn;  // What the head's turn since the frame before did to the picture.
  uint32_t track_offset = 0;
  std::vector<std::any> own;  // For each analysis, what its Plan() gave.
  Prediction prediction;

  const Frame& frame() const { return *window.current; }

  // How far the head's turn has moved the middle of the picture.
  cv::Point2f TurnShift() const {
    const cv::Point2d middle = cv::Point2d(cv::Point(prediction.display_size)) / 2;
    return turn.motion(middle) - middle;
  }

  // The id to report for an analysis's own track number, from 1, so that a resumed stream never uses one twice.
  uint32_t TrackId(int64_t number) {
    const auto id = static_cast<uint32_t>(track_offset + number);
    prediction.last_track_id = std::max(prediction.last_track_id, id);
    return id;
  }
};

struct AnalysisNeeds {
  Detail detail = Detail::kNone;  // What the frames must hold.
  int64_t state_bytes = 0;        // About what it keeps between frames, beyond what it reserved when it was opened.
  double settle_seconds = 0;      // How long the picture shakes after the head that it steers has stopped.
};

// One stream's instance of an analysis. Plan() and Update() each take the frames in order, but different steps overlap
// for different frames, so the two must share no state, and Gather() and Measure() change none. What a frame carries
// from step to step is in `own`.
class Analysis {
 public:
  virtual ~Analysis() = default;

  virtual AnalysisNeeds needs() const { return {}; }

  // In order, and cheap. It decides what to do with the frame, and returns `own`.
  virtual std::any Plan(const FrameWork& /*work*/) { return {}; }
  // In parallel: whatever the Measure() of later frames would otherwise wait for.
  virtual void Gather(const std::any& /*own*/) const {}
  // In parallel, also with the other analyses: the heavy work. Of `work`, it may change only its own results.
  virtual void Measure(FrameWork& /*work*/, std::any& /*own*/) const {}
  // In order. The prediction has the results of the analyses that come before this one.
  virtual void Update(FrameWork& /*work*/, std::any& /*own*/) {}

  // Between two calls of Plan(): lets go of any frames that it holds.
  virtual void ForgetFrames() {}
};

}  // namespace fovea
