#pragma once

#include <memory>
#include <optional>

#include "fovea/base/status.h"
#include "fovea/client/retry.h"
#include "fovea/wire/convert.h"

namespace fovea {

class ResumingCall;
class SendWindow;

enum class Sent {
  kYes,
  kDropped,  // The server is behind. Receive() still gives an answer for the frame, marked as skipped.
  kEnded,    // Receive() tells why.
};

// A stream of frames with one answer each, in order. To use all of the server's workers, send on one thread and receive
// on another. If its server goes away, Receive() carries it over to another, as far as the connection's RetryPolicy
// allows. It may stay silent for any time: if the server ends the call, the next frame opens another. Destroying it
// cancels it.
template <typename Request, typename Response, typename AnswerType>
class FrameStream {
 public:
  using Answer = AnswerType;

  static absl::StatusOr<std::unique_ptr<FrameStream>> Open(const Connection& connection,
                                                           const typename Request::Open& open);
  ~FrameStream();

  const v1::StreamInfo& info() const;

  // Shrinks the picture to what the server needs, and sends it.
  Sent Send(const TimedPicture& timed, uint32_t index) { return Send(ShrunkToProto(timed, info().long_side(), index)); }

  // When info().window frames are unanswered, a lossless stream waits and a latest-frame stream drops the frame.
  // Video packets are never dropped here, since later ones need them.
  Sent Send(v1::Frame frame);

  void CloseSending();

  // The next answer, or nothing once the stream has ended well.
  absl::StatusOr<std::optional<Answer>> Receive();

  // From any thread.
  void Cancel();

 private:
  FrameStream(std::unique_ptr<ResumingCall> call, bool latest);

  const std::unique_ptr<ResumingCall> call_;
  const std::unique_ptr<SendWindow> window_;
  const bool latest_;
};

}  // namespace fovea
