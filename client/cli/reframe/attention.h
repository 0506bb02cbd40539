// Asking the server where people look in each frame, and which window to cut.
#pragma once

#include <functional>
#include <optional>

#include "client/cli/input/stream_frames.h"
#include "client/cli/reframe/emphasis.h"
#include "client/cli/reframe/source_crops.h"

namespace fovea {

struct AttentionSettings {
  std::optional<double> aspect;  // Unset: each window is the whole picture.
  v1::SaliencyModel model;
};

// A frame that a live input had to skip has only its time.
using AttentionUse = std::function<absl::Status(const MediaInfo&, FrameAttention)>;

// Fails if the server would refuse these settings for every input.
absl::Status CheckAttentionSettings(const AttentionSettings& settings, const CommandContext& context);

// Answers each frame as it is read, so a window goes by the past alone.
StreamingResult FollowAttention(MediaReader& reader, const AttentionSettings& settings, const StreamingOptions& feeding,
                                const CommandContext& context, const AttentionUse& use);

// Reads a file, and plans its windows a shot at a time. A damaged file gives what it has, and then DataLoss.
absl::Status PlanAttention(const Source& source, const AttentionSettings& settings, ThreadBudget budget,
                           const CommandContext& context, const AttentionUse& use);

}  // namespace fovea
