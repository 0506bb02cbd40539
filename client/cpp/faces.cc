#include "fovea/client/faces.h"

#include "fovea/wire/convert.h"
#include "src/base/random_id.h"

namespace fovea {

absl::StatusOr<FaceTraining> FaceTraining::Open(const Connection& connection, const std::string& name,
                                                const std::string& request_id) {
  FaceTraining training;
  training.call_ = connection.Start(*v1::FaceServiceTrainRequest::descriptor());
  v1::FaceServiceTrainRequest request;
  request.mutable_open()->set_name(name);
  request.mutable_open()->mutable_guard()->set_request_id(request_id.empty() ? RandomId() : request_id);
  FOVEA_ASSIGN_OR_RETURN(const v1::FaceServiceTrainResponse response, training.Ask(request));
  training.long_side_ = static_cast<int>(response.opened().long_side());
  return training;
}

absl::StatusOr<FaceTraining::Answer> FaceTraining::Add(const Picture& picture, std::span<const v1::Face> faces) {
  return Add(ShrunkToProto({picture}, long_side_), faces);
}

absl::StatusOr<FaceTraining::Answer> FaceTraining::Add(v1::Frame still, std::span<const v1::Face> faces) {
  v1::FaceServiceTrainRequest request;
  *request.mutable_example()->mutable_frame() = std::move(still);
  request.mutable_example()->mutable_faces()->Add(faces.begin(), faces.end());
  FOVEA_ASSIGN_OR_RETURN(const v1::FaceServiceTrainResponse response, Ask(std::move(request)));
  FOVEA_RETURN_IF_ERROR(FromProto(response.example().frame().error()));
  return response.example();
}

absl::StatusOr<v1::ModelVersion> FaceTraining::Commit() {
  v1::FaceServiceTrainRequest request;
  request.mutable_commit();
  FOVEA_ASSIGN_OR_RETURN(const v1::FaceServiceTrainResponse response, Ask(request));
  call_->CloseWriting();
  call_->ReadReply<v1::FaceServiceTrainResponse>().IgnoreError();  // Awaits the status. The version is stored.
  return response.version();
}

absl::StatusOr<v1::FaceServiceTrainResponse> FaceTraining::Ask(v1::FaceServiceTrainRequest request) {
  // If it fails, reading tells why.
  call_->Write(std::make_shared<v1::FaceServiceTrainRequest>(std::move(request)));
  return call_->ReadReply<v1::FaceServiceTrainResponse>();
}

}  // namespace fovea
