#pragma once

#include "fovea/client/frame_stream.h"
#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

// GazeService.PlanCrop. Its answers lag by up to a shot, so send on one thread and receive on another; its window
// counts the frames that are not yet analysed. To be able to resume, it keeps the unanswered frames: about 360, in at
// most 1 GiB. It halves them to under 704 pixels a side, so after a resume it may miss the smallest faces in them.
using CropStream = FrameStream<v1::PlanCropRequest, v1::PlanCropResponse, v1::FrameCrop>;

}  // namespace fovea
