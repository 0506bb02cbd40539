#pragma once

#include <deque>
#include <optional>
#include <string>

#include "fovea/v1/common.pb.h"

namespace fovea {

// The lines of a CSV table with a row for each shot change of one video.
class ShotTable {
 public:
  static std::string Header();

  // Takes the frames in order. Gives the row of a change once it is final, and otherwise nothing.
  std::string Add(const v1::FrameStatus& frame);

  // The row of the latest change, unless it has been given.
  std::string Finish();

 private:
  struct Moment {
    uint32_t index;
    double seconds;
  };
  struct Change {
    Moment first, last;
    uint32_t mark;
  };

  Moment FrameAt(double seconds) const;

  std::deque<Moment> recent_;
  std::optional<Change> change_;
};

}  // namespace fovea
