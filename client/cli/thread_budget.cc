#include "client/cli/thread_budget.h"

#include <algorithm>

namespace fovea {

ThreadBudget ThreadBudget::For(int threads, int cores) {
  constexpr int kMaxCodecThreads = 6;  // Each holds whole pictures, and more do not help.
  if (threads >= cores)
    return {.decoder_threads = std::clamp(cores / 2, 1, kMaxCodecThreads), .encoder_threads = cores};
  const int codec_threads = std::clamp(threads / 4, 1, kMaxCodecThreads);
  return {.decoder_threads = codec_threads,
          .encoder_threads = codec_threads,
          .frames_at_once = threads - 2 * (codec_threads - 1)};
}

}  // namespace fovea
