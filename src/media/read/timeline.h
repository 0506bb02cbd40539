// Turns a container's time stamps into strictly increasing times. All are in microseconds.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "src/media/libav/libav.h"

namespace fovea {

// Converts a packet's times. Those too large to compute with become unknown.
void ToMicroseconds(AVPacket& packet, AVRational unit);

// Closes the jumps in a stream whose clock may restart, as where transport streams were joined. The pictures decide
// the shift and the sound follows, so that the two stay in step and the pictures' times never depend on the sound.
class DiscontinuityFixer {
 public:
  void ShiftPicture(AVPacket& packet);

  // Returns the packets whose shift is now known: sound that jumps first waits for the pictures to do so.
  std::vector<Owned<AVPacket>> ShiftSound(Owned<AVPacket> packet);

  // Subtitles pause too long to show a jump, so they take the shift of the pictures around them.
  void ShiftSubtitle(AVPacket& packet) const;

 private:
  struct Track {
    std::optional<int64_t> last;  // As stored.
    int64_t step = 0;
    int64_t shift = 0;

    bool JumpsTo(int64_t time) const;
  };

  struct Sound {
    Track track;
    std::vector<Owned<AVPacket>> waiting;
  };

  Track pictures_;
  std::map<int, Sound> sounds_;  // By stream.
};

// Gives each picture, in the order of display, a time later than the one before. The first gets zero.
class PictureClock {
 public:
  // `stamp` is AV_NOPTS_VALUE, and `duration` zero, if unknown.
  int64_t Next(int64_t stamp, int64_t duration);

  // The stamp that time zero stands for.
  int64_t origin() const { return origin_.value_or(0); }

 private:
  std::optional<int64_t> origin_;
  std::optional<int64_t> last_;
  int64_t step_ = 40'000;  // 25 frames a second, until the input says otherwise.
};

}  // namespace fovea
