#pragma once

#include "fovea/gaze/pipeline.h"
#include "fovea/v1/gaze_service.pb.h"
#include "src/payload/fusion.h"

namespace fovea {

v1::Reset ToProto(Reset reset);
v1::Ball ToProto(const TrackedBall& ball);

// All but the frame's status. The map is the first density's.
v1::Prediction ToProto(const Prediction& prediction, bool with_map);

}  // namespace fovea
