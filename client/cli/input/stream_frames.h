#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "client/cli/input/frames_under_way.h"
#include "client/cli/input/inputs.h"
#include "client/cpp/send_window.h"
#include "fovea/client/frame_stream.h"
#include "fovea/media/reader.h"

namespace fovea {

// What happens when the answers are slower than the frames.
enum class OverloadPolicy {
  kEveryFrame,  // Reading waits.
  kKeepUp,      // It waits, as a network delivers in bursts; but frames are skipped once the waits outgrow their time.
  kLatest,      // It never waits. The stream must have been opened with OVERLOAD_LATEST.
};

inline OverloadPolicy DefaultOverloadPolicy(const Source& source, const MediaInfo& info) {
  if (!info.live) return OverloadPolicy::kEveryFrame;
  std::error_code ignored;
  return std::filesystem::is_character_file(source.location, ignored) ? OverloadPolicy::kLatest
                                                                      : OverloadPolicy::kKeepUp;
}

inline v1::Overload OverloadFor(OverloadPolicy pace) {
  return pace == OverloadPolicy::kLatest ? v1::OVERLOAD_LATEST : v1::OVERLOAD_LOSSLESS;
}

// For a progress bar. Nothing if the input's length is unknown.
inline std::optional<double> ShareDone(const MediaInfo& info, Timestamp time) {
  return info.duration ? std::optional(Seconds(time) / Seconds(*info.duration)) : std::nullopt;
}

struct StreamingOptions {
  OverloadPolicy pace = OverloadPolicy::kEveryFrame;
  FramesUnderWay::Limits limits;
  std::function<void()> stop_reading;  // Must make the reader return.
  // Hears at once, on the thread that reads, of a picture that will not be analysed. Its answer may come much later.
  std::function<void(Timestamp)> passed_over = [](Timestamp) {};
  // Hears of the first picture, on the thread that reads, before it is sent. An error ends the input.
  std::function<absl::Status(const Picture&)> started = [](const Picture&) { return absl::OkStatus(); };
};

struct StreamingResult {
  absl::Status source;   // Why the input ended early. The frames before that were all answered.
  absl::Status answers;  // Why the stream, or the use of an answer, failed.
};

template <typename Stream>
absl::Status SendFrames(MediaReader& reader, Stream& stream, const StreamingOptions& options,
                        FramesUnderWay& under_way) {
  const OverloadPolicy pace = options.pace;
  constexpr double kMaxBacklogSeconds = 2;
  double backlog = 0;
  Timestamp last_time{};
  for (uint32_t index = 0;; ++index) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, reader.Next());
    if (!timed) return absl::OkStatus();
    if (index == 0) FOVEA_RETURN_IF_ERROR(options.started(timed->picture));
    backlog = std::max(0.0, backlog - Seconds(timed->time - std::exchange(last_time, timed->time)));
    if (pace == OverloadPolicy::kKeepUp && backlog > kMaxBacklogSeconds) {
      under_way.AddSkipped(timed->time);
      options.passed_over(timed->time);
      continue;
    }
    const auto start = std::chrono::steady_clock::now();
    under_way.Add(*timed);
    const Sent sent = stream.Send(*timed, index);
    if (sent == Sent::kDropped) {
      under_way.DropNewestPicture();
      options.passed_over(timed->time);
    }
    if (sent == Sent::kEnded || (pace != OverloadPolicy::kLatest && !under_way.AwaitRoom())) return absl::OkStatus();
    backlog += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
}

template <typename Stream, typename Use>
absl::Status ReceiveAnswers(Stream& stream, FramesUnderWay& under_way, const Use& use) {
  for (uint32_t index = 0;; ++index) {
    FOVEA_ASSIGN_OR_RETURN(auto answer, stream.Receive());
    while (const std::optional<Timestamp> time = under_way.TakeSkipped()) {
      typename Stream::Answer skipped;
      *skipped.mutable_frame() = SkippedStatus(index++, Seconds(*time));
      TimedPicture without_picture;
      without_picture.time = *time;
      FOVEA_RETURN_IF_ERROR(use(without_picture, skipped));
    }
    const std::optional<TimedPicture> timed = under_way.Oldest();
    if (!answer && !timed) return absl::OkStatus();
    if (!answer || !timed) return absl::InternalError("the server did not give one answer for each frame");
    FOVEA_RETURN_IF_ERROR(use(*timed, *answer));
    under_way.RemoveOldest();
  }
}

// Sends all of an input through a FrameStream from a thread of its own, and hands each answer, with its picture, to
// `use` on the calling thread.
template <typename Stream>
StreamingResult StreamFrames(MediaReader& reader, Stream& stream, const StreamingOptions& options,
                             const std::function<absl::Status(const TimedPicture&, typename Stream::Answer&)>& use) {
  FramesUnderWay under_way(options.limits);
  StreamingResult result;
  std::thread sender([&] {
    result.source = SendFrames(reader, stream, options, under_way);
    stream.CloseSending();
  });
  result.answers = ReceiveAnswers(stream, under_way, use);
  stream.Cancel();
  under_way.Close();
  options.stop_reading();
  sender.join();
  return result;
}

}  // namespace fovea
