// LocalizationService.
#pragma once

#include "fovea/client/frame_stream.h"
#include "fovea/v1/localization_service.pb.h"

namespace fovea {

using LocateStream = FrameStream<v1::LocateRequest, v1::LocateResponse, v1::FramePoints>;

// Shrinks the picture to what the server needs, and sends it as the request's frame. A request that names a model and
// has no request id gets a fresh one.
absl::StatusOr<v1::MemorizeResponse> Memorize(const Connection& connection, const Picture& picture,
                                              v1::MemorizeRequest request);

}  // namespace fovea
