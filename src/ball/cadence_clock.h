#pragma once

#include <deque>
#include <map>
#include <vector>

#include "src/ball/repeat_watch.h"

namespace fovea {

// Tells when each picture was taken, in a video that repeats pictures to fill a higher frame rate. With 24 pictures a
// second stored as 30, their time stamps are off by up to half a frame, and a ball would seem to jerk. It tries the
// rhythms of all usual conversions against the repeats that it is shown.
class CadenceClock {
 public:
  struct Reading {
    double seconds = 0;                // The time stamp itself, unless there is a rhythm. They rise.
    std::map<double, double> revised;  // When the rhythm is found or lost: recent readings, and what they should be.
  };

  explicit CadenceClock(double first_stamp);

  // Whether the next frame will be a repeat. Nothing without a rhythm that has proved itself.
  std::optional<bool> ExpectsRepeat() const;

  // Takes the later frames in order.
  Reading Read(double stamp, Showing showing);

 private:
  // `pictures` are spread over every so many `frames`.
  struct Rhythm {
    int frames, pictures, phase;
    double misses = 0;  // Recent frames that contradict it.

    int Place(int64_t frame) const { return static_cast<int>((frame + phase) * pictures % frames); }
    bool Repeats(int64_t frame) const { return Place(frame) >= pictures; }
    double Lag(int64_t frame) const;  // In frames.
  };
  struct Tick {
    int64_t frame;
    double stamp, step, seconds;
  };

  size_t BestRhythm() const;
  double TimeOf(const Tick& tick, double time_before) const;

  std::vector<Rhythm> rhythms_;  // The first has no repeats.
  size_t rhythm_ = 0;
  std::deque<Tick> ticks_;
};

}  // namespace fovea
