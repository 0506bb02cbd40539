#pragma once

#include <memory>
#include <vector>

#include "src/saliency/models.h"

namespace fovea {

// Some models at one frame of a stream. It is cheap to advance and to copy: the work waits for Compute().
class ModelMaps {
 public:
  // Its place among the maps. A model that is there already is not added again.
  size_t Add(const SaliencyModel& model);

  // Takes the stream's frames in order.
  void Advance(const FrameWindow& window, uint32_t dropped = 0);

  // Lets go of the frames so far. The next must start a shot.
  void ForgetFrames();

  // About what the models remember of a shot, beside its frames. Thread-safe, also beside Advance().
  int64_t StateBytes() const;

  // Optional. Once the earlier frames have gathered, Compute() hardly waits for them. Thread-safe.
  void Gather() const;

  // One for each model. Thread-safe.
  std::vector<Map> Compute() const;

  const Frame& frame() const { return *window_.current; }

 private:
  struct Member {
    const SaliencyModel* model;
    std::shared_ptr<const TemporalSaliencyState> moment;
  };

  std::vector<Member> members_;
  FrameWindow window_;
};

}  // namespace fovea
