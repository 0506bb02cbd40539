#include "fovea/client/client.h"

#include "fovea/client/retry.h"
#include "fovea/localize/scene.h"
#include "fovea/v1/frame_service.pb.h"
#include "fovea/wire/convert.h"
#include "src/base/random_id.h"

namespace fovea {

absl::StatusOr<v1::Prediction> PredictImage(const Connection& connection, v1::Frame frame,
                                            const v1::PredictOptions& options) {
  const auto request = std::make_shared<v1::PredictImageRequest>();
  *request->mutable_options() = options;
  *request->mutable_frame() = std::move(frame);
  FOVEA_ASSIGN_OR_RETURN(auto response, CallWithRetries<v1::PredictImageResponse>(connection, request));
  return std::move(*response.mutable_prediction());
}

absl::StatusOr<std::vector<v1::Prediction>> PredictImages(const Connection& connection, std::vector<v1::Frame> stills,
                                                          const v1::PredictOptions& options) {
  v1::PredictImagesRequest request;
  *request.mutable_options() = options;
  for (v1::Frame& still : stills) *request.add_frames() = std::move(still);
  FOVEA_ASSIGN_OR_RETURN(auto response, CallWithRetries<v1::PredictImagesResponse>(connection, request));
  auto& answers = *response.mutable_predictions();
  if (answers.size() != request.frames_size()) return absl::InternalError("the server did not answer each still");
  return std::vector(std::make_move_iterator(answers.begin()), std::make_move_iterator(answers.end()));
}

absl::StatusOr<std::string> Upload(const Connection& connection, v1::Frame frame) {
  v1::UploadRequest request;
  *request.mutable_frame() = std::move(frame);
  FOVEA_ASSIGN_OR_RETURN(const auto response, CallWithRetries<v1::UploadResponse>(connection, request));
  FOVEA_RETURN_IF_ERROR(FromProto(response.error()));
  return response.id();
}

absl::StatusOr<v1::MemorizeResponse> Memorize(const Connection& connection, const Picture& picture,
                                              v1::MemorizeRequest request) {
  *request.mutable_frame() = ShrunkToProto({picture}, LongSide(kLocalizeDetail));
  if (!request.name().empty() && request.guard().request_id().empty())
    request.mutable_guard()->set_request_id(RandomId());
  return CallWithRetries<v1::MemorizeResponse>(connection, request);
}

}  // namespace fovea
