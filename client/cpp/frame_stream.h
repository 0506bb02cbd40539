#pragma once

#include <memory>
#include <optional>

#include "client/cpp/connection.h"
#include "client/cpp/send_window.h"
#include "fovea/base/status.h"
#include "fovea/frame/render.h"
#include "fovea/wire/frame.h"

namespace fovea {

enum class Sent {
  kYes,
  kDropped,  // The server is behind. Receive() still gives an answer for the frame, marked as skipped.
  kEnded,    // Receive() tells why.
};

// A stream of frames with one answer each, in order. To use all of the server's workers, send on one thread and receive
// on another. Destroying it cancels it.
template <typename Request, typename Response, typename AnswerType, AnswerType* (Response::*kAnswerOf)()>
class FrameStream {
 public:
  using Answer = AnswerType;

  static absl::StatusOr<std::unique_ptr<FrameStream>> Open(const Connection& connection,
                                                           const typename Request::Open& open) {
    auto stream = std::make_unique<FrameStream>();
    stream->latest_ = open.overload() == v1::OVERLOAD_LATEST;
    stream->call_ = connection.Start(*Request::descriptor());
    Request request;
    *request.mutable_open() = open;
    stream->call_->Write(request);
    Response response;
    FOVEA_ASSIGN_OR_RETURN(const bool replied, stream->call_->Read(response));
    if (!replied || !response.has_opened()) return absl::InternalError("the server did not open the stream");
    stream->info_ = response.opened();
    return stream;
  }

  const v1::StreamInfo& info() const { return info_; }

  // Shrinks the picture to what the server needs, and sends it.
  Sent Send(const TimedPicture& timed, uint32_t index) {
    return Send(ToProto({Shrink(timed.picture, static_cast<int>(info_.long_side())), timed.time}, index));
  }

  // When info().window frames are unanswered, a lossless stream waits and a latest-frame stream drops the frame.
  // Video packets are never dropped here, since later ones need them.
  Sent Send(v1::Frame frame) {
    if (latest_ && !frame.has_packet()) {
      if (!window_.TakeOrSkip(info_.window(), SkippedStatus(frame.index(), frame.time_seconds())))
        return Sent::kDropped;
    } else if (!window_.Await(info_.window() + (frame.has_packet() ? kMaxHeldPackets : 0))) {
      return Sent::kEnded;
    }
    Request request;
    *request.mutable_frame() = std::move(frame);
    return call_->Write(request) ? Sent::kYes : Sent::kEnded;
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
      window_.Answered();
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
  std::unique_ptr<ClientCall> call_;
  v1::StreamInfo info_;
  bool latest_ = false;
  SendWindow window_;
};

}  // namespace fovea
