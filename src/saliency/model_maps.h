#pragma once

#include <memory>
#include <vector>

#include "src/saliency/models.h"

namespace fovea {

// The maps of several models at one frame of a stream. It is cheap to advance and to copy: Compute() does the work.
class ModelMaps {
 public:
  // Returns the index of the model's map. A model that is there already is not added again.
  size_t Add(const SaliencyModel& model);

  // Takes the stream's frames in order.
  void Advance(const FrameWindow& window, uint32_t dropped = 0);

  // Releases the frames so far. The next one must start a shot.
  void ForgetFrames();

  // About the memory that the models keep for a shot, besides its frames. Thread-safe, even during Advance().
  int64_t StateBytes() const;

  // Optional: does the part of Compute() that later frames depend on, so that they hardly wait for this one.
  // Thread-safe.
  void Gather() const;

  // One for each model. Thread-safe.
  std::vector<Map> Compute() const;

  const Frame& frame() const { return *window_.current; }

 private:
  struct Member {
    const SaliencyModel* model;
    std::shared_ptr<const TemporalSaliencyState> state;
  };

  std::vector<Member> members_;
  FrameWindow window_;
};

}  // namespace fovea
