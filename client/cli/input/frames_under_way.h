#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "fovea/frame/picture.h"

namespace fovea {

// The frames that have been read and are not yet dealt with, in order. One thread adds and another takes.
class FramesUnderWay {
 public:
  struct Limits {
    std::optional<int> frames;
    bool keep_pictures = false;  // Else only their times are kept.
  };

  explicit FramesUnderWay(Limits limits) : limits_(limits) {}

  // Waits until another frame may be read. False once closed.
  bool AwaitRoom();
  void Add(const TimedPicture& timed);
  void DropNewestPicture();

  // A frame that is never sent. It takes no room.
  void AddSkipped(Timestamp time);
  std::optional<Timestamp> TakeSkipped();  // If it is the oldest.

  // Empty if the server answers more frames than were sent.
  std::optional<TimedPicture> Oldest();
  void RemoveOldest();
  void Close();

 private:
  struct Entry {
    TimedPicture timed;
    bool skipped = false;
  };

  const Limits limits_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> entries_;
  int sent_ = 0;
  int64_t bytes_ = 0;
  bool closed_ = false;
};

}  // namespace fovea
