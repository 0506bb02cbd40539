#pragma once

#include "fovea/frame/map.h"

namespace fovea::saliency {

// Lends maps from a stack of buffers that the thread keeps, since fresh large blocks cost page faults. A map is
// continuous, holds stale values and lives as long as its Scratch. Only a thread's newest Scratch may lend.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  Map Take(cv::Size size);
  Map Take(int rows, int columns) { return Take({columns, rows}); }
  Map Zeros(cv::Size size);

 private:
  size_t lent_before_;
};

}  // namespace fovea::saliency
