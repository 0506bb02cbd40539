// The C++ client. It takes and returns the API's Protobuf messages; fovea/wire/ converts pictures and maps.
#pragma once

#include <string>
#include <vector>

#include "fovea/client/frame_stream.h"
#include "fovea/v1/gaze_service.pb.h"
#include "fovea/v1/localization_service.pb.h"
#include "fovea/v1/saliency_service.pb.h"

namespace fovea {

using PredictStream = FrameStream<v1::PredictRequest, v1::PredictResponse, v1::Prediction>;
using ComputeStream = FrameStream<v1::ComputeRequest, v1::ComputeResponse, v1::FrameMaps>;
using LocateStream = FrameStream<v1::LocateRequest, v1::LocateResponse, v1::FramePoints>;

absl::StatusOr<v1::Prediction> PredictImage(const Connection& connection, v1::Frame frame,
                                            const v1::PredictOptions& options = {});

// From 1 to 64 stills in one call, which keeps one of the server's workers busy. A bad one has its error in its answer.
absl::StatusOr<std::vector<v1::Prediction>> PredictImages(const Connection& connection, std::vector<v1::Frame> stills,
                                                          const v1::PredictOptions& options = {});

// Returns the id for Frame.upload_id.
absl::StatusOr<std::string> Upload(const Connection& connection, v1::Frame frame);

// Remembers points of the picture, which is shrunk and sent as the request's frame. A request that names a model and
// has no request id gets a fresh one.
absl::StatusOr<v1::MemorizeResponse> Memorize(const Connection& connection, const Picture& picture,
                                              v1::MemorizeRequest request);

}  // namespace fovea
