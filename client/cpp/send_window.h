#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "fovea/v1/common.pb.h"

namespace fovea {

v1::FrameStatus SkippedStatus(uint32_t index, double time_seconds);

// How many frames a live source keeps unanswered. A frame that the server skips was sent and parsed for nothing, which
// takes time from the analysis just when the server is overloaded. So each skip narrows the window, and a run of
// answers without one widens it again.
class LiveWindow {
 public:
  // `offered` is StreamInfo.window.
  size_t Size(size_t offered) {
    narrowed_by_ = std::min(narrowed_by_, std::max<size_t>(offered, 1) - 1);
    return offered - narrowed_by_;
  }

  void Answered(bool skipped) {
    constexpr int kAnswersToWiden = 30;
    answers_since_skip_ = skipped ? 0 : (answers_since_skip_ + 1) % kAnswersToWiden;
    if (skipped) ++narrowed_by_;
    if (!skipped && answers_since_skip_ == 0 && narrowed_by_ > 0) --narrowed_by_;
  }

 private:
  size_t narrowed_by_ = 0;
  int answers_since_skip_ = 0;
};

// Bounds a stream's unanswered frames. Those in the network's buffers cannot be skipped, so a live source drops frames
// here. One thread may send while another receives.
class SendWindow {
 public:
  // Takes a slot. If there is none, it waits until a few are free, which saves wake-ups. False once closed. On top
  // of `size` come the `held` frames that the server may not answer until more arrive.
  bool Await(size_t size, size_t held = 0);

  // Takes a slot if a LiveWindow of at most `size` has one. If not, it notes `skipped` as the frame's answer.
  bool TakeOrSkip(size_t size, v1::FrameStatus skipped);

  // The next answer in order, if its frame was dropped here.
  std::optional<v1::FrameStatus> PopSkipped();

  void Answered(bool skipped = false);
  void Close();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::optional<v1::FrameStatus>> frames_;  // Empty for a frame that was sent.
  size_t unanswered_ = 0;
  size_t resume_at_ = 0;
  LiveWindow live_;
  bool closed_ = false;
};

}  // namespace fovea
