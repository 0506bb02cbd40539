#pragma once

#include <optional>
#include <vector>

#include "client/cli/command_context.h"
#include "client/cli/input/inputs.h"
#include "fovea/client/client.h"

namespace fovea {

// How each of a command's stills is analysed: in one call, since a stream and a thread would cost more than a small
// picture does.
struct StillCall {
  struct Answer {
    TimedPicture still;
    v1::Prediction prediction;
  };

  Connection connection;
  v1::PredictOptions options;
  uint32_t long_side;  // The size that the server asks for with these options.

  absl::StatusOr<Answer> Ask(MediaReader& reader) const {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> still, reader.Next());
    if (!still) return InvalidArgument("it has no frames");
    v1::Frame frame = ShrunkToProto({still->picture}, long_side);
    FOVEA_ASSIGN_OR_RETURN(v1::Prediction prediction, PredictImage(connection, std::move(frame), options));
    return Answer{*still, std::move(prediction)};
  }
};

// A larger file is decoded here, since copying its pixels costs little compared with decoding it.
inline constexpr int64_t kMaxBatchedFileBytes = 8 * kMebibyte;

// Sends several stills in one call, as undecoded files. For a small picture, a call and a copy of its pixels each cost
// a good part of the analysis.
class StillBatch {
 public:
  // No prediction means that the still must be decoded here, which also gives the clearest error.
  struct Answer {
    const Source* source;
    std::optional<v1::Prediction> prediction;
  };

  static constexpr size_t kMaxBatchStills = 32;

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
  int64_t pixels_ = 0;  // A file with more bytes than pixels counts by its bytes.
};

}  // namespace fovea
