// SaccadeService. Each method sends one request and waits for its reply. Not thread-safe.
#pragma once

#include <memory>
#include <optional>

#include "fovea/base/status.h"
#include "fovea/client/connection.h"
#include "fovea/frame/picture.h"
#include "fovea/wire/convert.h"
#include "fovea/wire/saccade.h"

namespace fovea {

// A pan-tilt head with a camera. The two must use the same clock.
class Robot {
 public:
  virtual ~Robot() = default;

  // Starts a relative move.
  virtual absl::Status Start(uint32_t number, Motion by) = 0;

  // Waits until the head has stopped.
  virtual absl::StatusOr<HeadState> AwaitStop() = 0;

  // Waits for a frame that was captured at `seconds` or later.
  virtual absl::StatusOr<TimedPicture> FrameFrom(double seconds) = 0;
};

// What both streams can do with their private map. Destroying a stream stores nothing.
template <typename Request, typename Response>
class MotorMapStream {
 public:
  absl::StatusOr<v1::MapAnswers> Query(v1::MapQuery query) {
    Request request;
    *request.mutable_query() = std::move(query);
    FOVEA_ASSIGN_OR_RETURN(Response response, Exchange(std::move(request)));
    return std::move(*response.mutable_answers());
  }

  absl::StatusOr<v1::ModelVersion> Store(const v1::StoreMap& store = {}) {
    Request request;
    *request.mutable_store() = store;
    FOVEA_ASSIGN_OR_RETURN(const Response response, Exchange(request));
    return response.stored();
  }

 protected:
  absl::StatusOr<Response> Start(const Connection& connection, const typename Request::Open& open) {
    call_ = connection.Start(*Request::descriptor());
    Request request;
    *request.mutable_open() = open;
    return Exchange(request);
  }

  absl::StatusOr<Response> Exchange(Request request) {
    FOVEA_RETURN_IF_ERROR(ended_);
    call_->Write(std::make_shared<Request>(std::move(request)));
    Response response;
    ended_ = call_->ReadReply(response);
    FOVEA_RETURN_IF_ERROR(ended_);
    FOVEA_RETURN_IF_ERROR(FromProto(response.error()));
    return response;
  }

 private:
  std::unique_ptr<ClientCall> call_;
  absl::Status ended_;
};

class CommandStream : public MotorMapStream<v1::CommandRequest, v1::CommandResponse> {
 public:
  // `map` is name, name@version or name@alias. With a device, the server checks that the map was made for such a head.
  static absl::StatusOr<CommandStream> Open(const Connection& connection, const std::string& map,
                                            const std::optional<Device>& device = std::nullopt);

  const v1::CommandResponse::Opened& opened() const { return opened_; }

  absl::StatusOr<v1::SaccadeDecision> Decide(const Observation& observation);

 private:
  v1::CommandResponse::Opened opened_;
};

class CalibrateStream : public MotorMapStream<v1::CalibrateRequest, v1::CalibrateResponse> {
 public:
  static absl::StatusOr<CalibrateStream> Open(const Connection& connection, const v1::CalibrateRequest::Open& open);

  // Moves the robot as the server directs, until this many runs have finished in total. The robot is then at rest.
  absl::StatusOr<v1::CalibrationProgress> RunUntil(uint32_t runs, Robot& robot);

  // One step of that, for a client with a loop of its own.
  absl::StatusOr<v1::CalibrationLead> Look(const TimedPicture& frame, const HeadState& head);

 private:
  int long_side_ = 0;
  double settle_seconds_ = 0;
  v1::CalibrationLead lead_;  // Its move is yet to be made.
};

}  // namespace fovea
