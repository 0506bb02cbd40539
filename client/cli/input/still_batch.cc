#include "client/cli/input/still_batch.h"

#include <algorithm>
#include <utility>

#include "src/media/read/decode.h"

namespace fovea {

bool StillBatch::Add(const Source& source) {
  const int64_t shrunk_bytes = int64_t{2} * call_.long_side * call_.long_side;  // Roughly.
  std::optional<StillFile> file = ReadStillFile(source.location, std::min(shrunk_bytes, kMaxBatchedFileBytes));
  if (!file || !context_.limits.Check(file->size.width, file->size.height).ok()) return false;
  pixels_ += std::max<int64_t>(int64_t{file->size.width} * file->size.height, std::ssize(file->bytes));
  stills_.emplace_back().set_still(std::move(file->bytes));
  answers_.push_back({&source});
  return true;
}

// A larger batch would save nothing more, and leave the other threads waiting at the end.
bool StillBatch::full() const {
  constexpr int64_t kEnoughPixels = 4'000'000;
  return stills_.size() >= most_stills_ || pixels_ >= kEnoughPixels;
}

std::vector<StillBatch::Answer> StillBatch::Ask() {
  pixels_ = 0;
  std::vector<v1::Frame> stills = std::exchange(stills_, {});
  if (stills.empty() || context_.interrupted) return std::exchange(answers_, {});
  auto predictions = PredictImages(call_.connection, std::move(stills), call_.options);
  for (size_t i = 0; predictions.ok() && i < answers_.size(); ++i) {
    if (!(*predictions)[i].frame().has_error()) answers_[i].prediction = std::move((*predictions)[i]);
  }
  return std::exchange(answers_, {});
}

}  // namespace fovea
