// Sending an input's frames to a server.
#pragma once

#include <functional>
#include <thread>

#include "client/cli/input/frames_in_flight.h"
#include "client/cli/input/inputs.h"
#include "client/cpp/send_window.h"
#include "fovea/client/frame_stream.h"
#include "src/render/paced_reader.h"

namespace fovea {

// What the stream must be opened with.
inline v1::Overload OverloadFor(OverloadPolicy policy) {
  return policy == OverloadPolicy::kLatest ? v1::OVERLOAD_LATEST : v1::OVERLOAD_LOSSLESS;
}

struct StreamingResult {
  absl::Status source;   // Why the input ended early. The frames before that were all answered.
  absl::Status answers;  // Why the stream, or the use of an answer, failed.
};

inline TimedPicture WithoutPicture(Timestamp time) { return {.time = time}; }

template <typename Stream>
absl::Status SendFrames(PacedReader& reader, Stream& stream, const StreamingOptions& options,
                        FramesInFlight& in_flight) {
  while (true) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, reader.Next());
    if (!timed) return absl::OkStatus();
    in_flight.Add(options.keep_pictures ? *timed : WithoutPicture(timed->time));
    const Sent sent = stream.Send(*timed, reader.index());
    if (sent == Sent::kDropped) {
      in_flight.DropNewestPicture();
      options.on_skip(timed->time);
    }
    if (sent == Sent::kEnded) return absl::OkStatus();
    if (options.overload != OverloadPolicy::kLatest && !in_flight.AwaitRoom()) return absl::OkStatus();
  }
}

template <typename Stream, typename Use>
absl::Status ReceiveAnswers(PacedReader& reader, Stream& stream, FramesInFlight& in_flight, const Use& use) {
  for (uint32_t index = 0;; ++index) {
    FOVEA_ASSIGN_OR_RETURN(auto answer, stream.Receive());
    const std::optional<TimedPicture> timed = in_flight.Oldest();
    while (const std::optional<Timestamp> time = reader.TakeSkipped(timed ? timed->time : Timestamp::max())) {
      typename Stream::Answer skipped;
      *skipped.mutable_frame() = SkippedStatus(index++, Seconds(*time));
      FOVEA_RETURN_IF_ERROR(use(WithoutPicture(*time), skipped));
    }
    if (!answer && !timed) return absl::OkStatus();
    if (!answer || !timed) return absl::InternalError("the server did not give one answer for each frame");
    FOVEA_RETURN_IF_ERROR(use(*timed, *answer));
    in_flight.RemoveOldest();
  }
}

// Sends all of an input through a FrameStream from a thread of its own, and hands each answer, with its picture, to
// `use` on the calling thread.
template <typename Stream>
StreamingResult StreamFrames(MediaReader& reader, Stream& stream, const StreamingOptions& options,
                             const std::function<absl::Status(const TimedPicture&, typename Stream::Answer&)>& use) {
  if (stream.info().sound_seconds() > 0) reader.Listen();
  PacedReader paced(reader, options);
  FramesInFlight in_flight(options.frames_at_once);
  StreamingResult result;
  std::thread sender([&] {
    result.source = SendFrames(paced, stream, options, in_flight);
    stream.CloseSending();
  });
  result.answers = ReceiveAnswers(paced, stream, in_flight, use);
  stream.Cancel();
  in_flight.Close();
  options.stop_reading();
  sender.join();
  return result;
}

}  // namespace fovea
