#pragma once

#include <deque>
#include <optional>

#include "src/media/libav/libav.h"

namespace fovea {

// The packets of a container's sound, on their way to its pictures. It tells the demuxer how far to read ahead, and
// goes by the order of the packets alone, so that what a picture hears does not depend on the video decoder's threads.
// All times are the container's, in microseconds.
class SoundQueue {
 public:
  enum class Pace {
    kFile,  // Reading ahead costs only memory.
    kPipe,  // It may hold a picture back, so it is brief, and only for sound that is due.
    kLive,  // The same, and sound that comes too late for one picture still serves the next.
  };

  explicit SoundQueue(Pace pace) : pace_(pace) {}

  void Put(const AVPacket& packet);

  // Whether to read on before the first of these video packets is decoded.
  bool IsAwaitedBy(const std::deque<Owned<AVPacket>>& pictures) const;
  // That packet goes to the decoder now.
  void Pass(const AVPacket& picture);

  // The oldest packet, if it starts before `time`. Otherwise null.
  Owned<AVPacket> TakeBefore(int64_t time);

 private:
  std::optional<int64_t> TimeNeededBy(const AVPacket& picture) const;
  Owned<AVPacket> TakeFirst();

  const Pace pace_;
  std::deque<Owned<AVPacket>> packets_;
  int64_t bytes_ = 0;
  std::optional<int64_t> end_;     // Of the latest packet.
  std::optional<int64_t> passed_;  // The pictures have gone on to here.
};

}  // namespace fovea
