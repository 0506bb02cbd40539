#pragma once

#include <memory>
#include <optional>

#include "fovea/base/status.h"
#include "fovea/client/resuming_call.h"
#include "fovea/client/send_window.h"
#include "fovea/frame/render.h"
#include "fovea/wire/frame.h"

namespace fovea {

enum class Sent {
  kYes,
  kDropped,  // The server is behind. Receive() still gives an answer for the frame, marked as skipped.
  kEnded,    // Receive() tells why.
};

// A stream of frames with one answer each, in order. To use all of the server's workers, send on one thread and receive
// on another. If its server goes away, Receive() carries it over to another, as far as the connection's RetryPolicy
// allows. It may stay silent for any time: if the server ends the call, the next frame opens another. Destroying it
// cancels it.
template <typename Request, typename Response, typename AnswerType, AnswerType* (Response::*kAnswerOf)()>
class FrameStream {
 public:
  using Answer = AnswerType;

  static absl::StatusOr<std::unique_ptr<FrameStream>> Open(const Connection& connection,
                                                           const typename Request::Open& open) {
    auto stream = std::make_unique<FrameStream>();
    stream->latest_ = open.overload() == v1::OVERLOAD_LATEST;
    FOVEA_ASSIGN_OR_RETURN(stream->call_, (ResumingCall::Open<Request, Response>(connection, open, Split)));
    return stream;
  }

  const v1::StreamInfo& info() const { return call_->info(); }

  // Shrinks the picture to what the server needs, and sends it.
  Sent Send(const TimedPicture& timed, uint32_t index) { return Send(ShrunkToProto(timed, info().long_side(), index)); }

  // When info().window frames are unanswered, a lossless stream waits and a latest-frame stream drops the frame.
  // Video packets are never dropped here, since later ones need them.
  Sent Send(v1::Frame frame) {
    if (latest_ && !frame.has_packet()) {
      if (!window_.TakeOrSkip(info().window(), SkippedStatus(frame.index(), frame.time_seconds())))
        return Sent::kDropped;
    } else if (!window_.Await(info().window() + (frame.has_packet() ? kMaxHeldPackets : 0))) {
      return Sent::kEnded;
    }
    auto request = std::make_shared<Request>();
    v1::Frame& placed = *request->mutable_frame() = std::move(frame);
    return call_->Write(std::move(request), placed) ? Sent::kYes : Sent::kEnded;
  }

  void CloseSending() { call_->CloseWriting(); }

  // The next answer, or nothing once the stream has ended well.
  absl::StatusOr<std::optional<Answer>> Receive() {
    if (std::optional<v1::FrameStatus> skipped = window_.PopSkipped()) {
      Answer answer;
      *answer.mutable_frame() = *std::move(skipped);
      return answer;
    }
    Response response;
    const absl::StatusOr<bool> replied = call_->Read(response);
    if (replied.value_or(false)) {
      window_.Answered((response.*kAnswerOf)()->frame().skipped());
      return std::move(*(response.*kAnswerOf)());
    }
    window_.Close();
    FOVEA_RETURN_IF_ERROR(replied.status());
    return std::nullopt;
  }

  // From any thread.
  void Cancel() {
    call_->Cancel();
    window_.Close();
  }

 private:
  static ResumingCall::Parts Split(google::protobuf::Message& message) {
    auto& response = static_cast<Response&>(message);
    if (response.has_opened()) return {.opened = &response.opened()};
    ResumingCall::Parts parts{.frame = (response.*kAnswerOf)()->mutable_frame()};
    if constexpr (requires { response.resume_token(); }) parts.resume_token = &response.resume_token();
    return parts;
  }

  std::unique_ptr<ResumingCall> call_;
  bool latest_ = false;
  SendWindow window_;
};

}  // namespace fovea
