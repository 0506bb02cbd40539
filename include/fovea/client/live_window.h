#pragma once

#include <algorithm>
#include <cstddef>

namespace fovea {

// How many frames a live source keeps unanswered. A frame that the server skips was carried and read for nothing, and
// that reading takes time from the analysis just when there is none to spare. So each skip narrows the window, and a
// run of answers without one widens it again.
class LiveWindow {
 public:
  // `offered` is StreamInfo.window.
  size_t Size(size_t offered) {
    narrowed_by_ = std::min(narrowed_by_, std::max<size_t>(offered, 1) - 1);
    return offered - narrowed_by_;
  }

  void Answered(bool skipped) {
    constexpr int kAnswersToWiden = 30;
    calm_answers_ = skipped ? 0 : (calm_answers_ + 1) % kAnswersToWiden;
    if (skipped) ++narrowed_by_;
    if (!skipped && calm_answers_ == 0 && narrowed_by_ > 0) --narrowed_by_;
  }

 private:
  size_t narrowed_by_ = 0;
  int calm_answers_ = 0;
};

}  // namespace fovea
