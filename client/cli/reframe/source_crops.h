// The crop of one input, frame by frame.
#pragma once

#include <functional>

#include "client/cli/command_context.h"
#include "client/cli/input/inputs.h"
#include "fovea/media/reader.h"
#include "fovea/v1/crop.pb.h"
#include "fovea/v1/face.pb.h"
#include "src/render/thread_budget.h"

namespace fovea {

struct CropSettings {
  double aspect = 1;  // Width over height.
  v1::SaliencyModel model;
  v1::FaceOptions faces;
  bool live = false;  // Use the past only, even for a file. A camera or a live URL always does.
  bool maps = false;  // Each answer also holds the density of its whole picture.
  // If set, it hears how the input is stored, before any answer. An error ends the input.
  std::function<absl::Status(const MediaInfo&, const Geometry&)> started;
};

// Fails if the server would refuse these settings for every input, so that this can be reported once.
absl::Status CheckCropSettings(const CropSettings& settings, const CommandContext& context);

// A frame that a live input had to skip has only its status. The time is the reader's own.
using CropUse = std::function<absl::Status(const MediaInfo& info, Timestamp time, v1::FrameCrop& crop)>;

// Reads the source and hands `use` each frame's answer, in order, on the calling thread. Pictures are not kept, since
// the answers of a file trail its reading by up to a shot: to cut them, read the file a second time in step with `use`.
// A damaged input gives the answers that it has, and then its error. So does Ctrl-C, as Cancelled, but a stream ends
// well on it.
absl::Status CropSource(const Source& source, const CropSettings& settings, ThreadBudget budget,
                        const CommandContext& context, const CropUse& use);

}  // namespace fovea
