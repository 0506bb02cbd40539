#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fovea/frame/frame.h"
#include "fovea/gaze/density_maker.h"
#include "fovea/gaze/prediction.h"

namespace fovea {

struct FrameWork;

// Follows the shots of one stream, and runs a list of analyses on its frames. Most programs want fovea::Analyzer, which
// sets one up from options, checks its input and uses threads.
class Pipeline {
 public:
  // With no analysis yet. Track ids count on from `last_track_id`.
  explicit Pipeline(uint32_t last_track_id = 0);
  // The densities and, with `fixations` above 0, the gaze point, that many fixations and the decision. These follow the
  // first density, so they need one.
  Pipeline(const DensityMaker& densities, int fixations);
  Pipeline(Pipeline&&) noexcept;
  ~Pipeline();

  // Before the first frame.
  void Add(std::unique_ptr<Analysis> analysis);

  // All steps, on the calling thread. `head` is the state of the pan-tilt head that took the frame.
  Prediction Process(const Picture& picture, Timestamp time, const std::optional<HeadState>& head = {});

  // The steps one by one, as Analysis describes them. `dropped` frames were skipped under load just before this one.
  FrameWork Plan(std::shared_ptr<const Frame> frame, uint32_t dropped = 0, const std::optional<HeadState>& head = {});
  void Gather(const FrameWork& work) const;
  void Measure(FrameWork& work) const;
  Prediction Update(FrameWork work);

  // Releases the earlier frames, so that the next starts a shot. Call it between two calls of Plan().
  void ForgetFrames();

  Detail detail() const { return detail_; }             // The pyramid level that the frames need.
  int64_t state_bytes() const { return state_bytes_; }  // Its approximate memory, without the frames.

 private:
  struct Shots;

  std::unique_ptr<Shots> shots_;
  std::vector<std::unique_ptr<Analysis>> analyses_;
  uint32_t track_offset_;
  Detail detail_ = Detail::kNone;
  int64_t state_bytes_ = 128 << 10;  // For the shots and the analyses that keep little.
};

}  // namespace fovea
