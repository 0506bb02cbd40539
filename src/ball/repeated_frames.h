#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "src/ball/detect/ellipse.h"

namespace fovea {

enum class FrameKind {
  kMoved,   // A new picture, in which something has moved.
  kRepeat,  // The picture before, again.
  kStill,   // Nothing moves, so it may be either.
};

// What RepeatDetector compares: the picture at a quarter of its size, where noise and coding errors have averaged out.
cv::Mat3b RepeatThumbnail(const cv::Mat3b& bgr);

// Finds the frames that only repeat a picture, as in 30 pictures a second stored as 60. Re-encoding makes them differ a
// little, so a repeat is recognised by motion that stops dead for a moment.
class RepeatDetector {
 public:
  RepeatDetector(cv::Mat3b first_thumbnail, double seconds) : latest_(std::move(first_thumbnail)), since_(seconds) {}

  // If there are `balls`, only they are compared, since a screen recording may have a pointer or a clock that moves on.
  FrameKind Classify(const cv::Mat3b& thumbnail, double seconds, std::span<const Ellipse> balls,
                     std::optional<bool> repeat_expected);

 private:
  cv::Mat3b earlier_, latest_;  // The last two pictures that were no repeats.
  double since_;                // When the latest one came.
};

// Recovers when each picture was taken, in a video that repeats pictures to fill a higher frame rate (pulldown). With
// 24 pictures a second stored as 30, the time stamps are off by up to half a frame, and a ball would seem to jerk. It
// matches the cadences of all common conversions against the repeats.
class CadenceClock {
 public:
  struct Reading {
    double seconds = 0;                // The time stamp itself, unless there is a cadence. Always increasing.
    std::map<double, double> revised;  // When the cadence changes: recent times, and their corrected values.
  };

  explicit CadenceClock(double first_stamp);

  // Whether the next frame will be a repeat. Nothing until a cadence is confirmed.
  std::optional<bool> ExpectsRepeat() const;

  // Takes the later frames in order.
  Reading Read(double stamp, FrameKind kind);

 private:
  // `pictures` are spread over every so many `frames`.
  struct Cadence {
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

  size_t BestCadence() const;
  double TimeOf(const Tick& tick, double time_before) const;

  std::vector<Cadence> cadences_;  // The first has no repeats.
  size_t cadence_ = 0;
  std::deque<Tick> ticks_;
};

}  // namespace fovea
