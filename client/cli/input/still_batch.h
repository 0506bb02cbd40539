#pragma once

#include <optional>
#include <vector>

#include "client/cli/command_context.h"
#include "client/cli/input/inputs.h"
#include "client/cli/input/still_call.h"

namespace fovea {

// Beside a file of more, copying the pixels costs little.
inline constexpr int64_t kMostStillFileBytes = 8 * kMebibyte;

// Stills that go to the server in one call and as the files that they are, since a call, and copying the pixels, each
// cost a good part of what a small picture's analysis does.
class StillBatch {
 public:
  // What the server said of a still. Nothing if it has to be read here instead, which also tells best what is wrong.
  struct Answer {
    const Source* source;
    std::optional<v1::Prediction> prediction;
  };

  static constexpr size_t kMostStills = 32;

  // The call and the context must outlive it.
  StillBatch(const StillCall& call, const CommandContext& context, size_t most_stills)
      : call_(call), context_(context), most_stills_(most_stills) {}

  // False for a file that the server may not know, or that is larger than its pixels would be.
  bool Add(const Source& source);
  bool full() const;

  // Leaves it empty.
  std::vector<Answer> Ask();

 private:
  const StillCall& call_;
  const CommandContext& context_;
  const size_t most_stills_;
  std::vector<Answer> answers_;
  std::vector<v1::Frame> stills_;
  int64_t pixels_ = 0;  // Or bytes, of a file that has more of those.
};

}  // namespace fovea
