#pragma once

#include <memory>
#include <optional>

#include "fovea/base/status.h"
#include "fovea/client/retry.h"
#include "fovea/wire/convert.h"

namespace fovea {

enum class Sent {
  kYes,
  kDropped,  // The server is behind. Receive() still gives an answer for the frame, marked as skipped.
  kEnded,    // Receive() tells why.
};

// A stream of frames with one answer each, in order. To use all of the server's workers, send on one thread and receive
// on another. If the server fails, Receive() resumes the stream on a new call, as far as the connection's RetryPolicy
// allows. It may be idle for any time: after an idle timeout, the next frame opens a new call. Destroying it cancels
// it.
template <typename Request, typename Response, typename AnswerType>
class FrameStream {
 public:
  using Answer = AnswerType;

  // `frames_at_once` limits the frames in flight to fewer than the server's window.
  static absl::StatusOr<std::unique_ptr<FrameStream>> Open(const Connection& connection, typename Request::Open open,
                                                           std::optional<int> frames_at_once = std::nullopt);
  virtual ~FrameStream() = default;

  virtual const v1::StreamInfo& info() const = 0;

  // Shrinks the picture to what the server needs, and sends it. Its sound goes along only if the server uses that.
  Sent Send(const TimedPicture& timed, uint32_t index) {
    v1::Frame frame = ShrunkToProto(timed, info().long_side(), index);
    if (info().sound_seconds() == 0) frame.clear_sound();
    return Send(std::move(frame));
  }

  // When info().window frames are unanswered, a lossless stream waits and a latest-frame stream drops the frame.
  // Video packets are never dropped here, since later ones need them.
  virtual Sent Send(v1::Frame frame) = 0;

  virtual void CloseSending() = 0;

  // The next answer, or nothing once the stream has ended without an error.
  virtual absl::StatusOr<std::optional<Answer>> Receive() = 0;

  // From any thread.
  virtual void Cancel() = 0;
};

}  // namespace fovea
