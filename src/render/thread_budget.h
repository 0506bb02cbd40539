#pragma once

#include <algorithm>
#include <optional>

namespace fovea {

// How the work on one input divides the threads that it may keep busy.
struct ThreadBudget {
  int decoder_threads = 1;
  int encoder_threads = 1;
  // The most frames between the start of their decoding and the end of their writing. A frame keeps one thread busy at
  // a time, so this is what holds decoding, analysis and encoding together to the limit. Unset if there is no need.
  std::optional<int> frames_at_once;

  static ThreadBudget For(int threads, int cores) {
    constexpr int kMaxCodecThreads = 6;  // Each holds whole pictures, and more do not help.
    if (threads >= cores) return {std::clamp(cores / 2, 1, kMaxCodecThreads), cores};
    const int codec_threads = std::clamp(threads / 4, 1, kMaxCodecThreads);
    return {codec_threads, codec_threads, threads - 2 * (codec_threads - 1)};
  }
};

}  // namespace fovea
