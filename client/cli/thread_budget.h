#pragma once

#include <optional>

namespace fovea {

// How one input spends the threads that a command may keep busy.
struct ThreadBudget {
  int decoder_threads = 1;
  int encoder_threads = 1;
  // The most frames between the start of their decoding and the end of their writing. A frame keeps one thread busy at
  // a time, so this is what holds decoding, analysis and encoding together to the limit. Unset if there is no need.
  std::optional<int> frames_at_once;

  static ThreadBudget For(int threads, int cores);
};

}  // namespace fovea
