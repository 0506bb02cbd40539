#pragma once

#include <map>
#include <set>

#include "src/media/read/container.h"

namespace fovea {

// Tells an input that was cut short from one that is whole; most demuxers end both in the same way. It goes by the
// container's structure, never by durations, which whole files often overstate.
class TruncationCheck {
 public:
  explicit TruncationCheck(const Container& container) : container_(container) {}

  // Sees every packet. False for one that the end of the input cut through.
  bool Accept(const AVPacket& packet);

  // Once the demuxer has ended.
  bool Truncated() const;
  bool LacksSegment() const;  // Of a playlist.

 private:
  const Container& container_;
  std::set<int> cut_streams_;
  std::map<int, double> seconds_read_;  // By stream.
  int64_t packets_ = 0;
  int64_t last_start_ = 0;  // Of the latest packet, in bytes.
  int64_t last_end_ = 0;
};

}  // namespace fovea
