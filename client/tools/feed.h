#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "client/cpp/frame_stream.h"
#include "fovea/media/reader.h"

namespace fovea {

// The frames that have been read and are not yet dealt with. One thread adds and another takes.
class FramesUnderWay {
 public:
  struct Limits {
    std::optional<int> frames;
    bool keep_pictures = false;  // Else only their times are kept.
  };

  explicit FramesUnderWay(Limits limits) : limits_(limits) {}

  // Waits until another frame may be read. False once closed.
  bool AwaitRoom();
  void Add(const TimedPicture& timed);
  void DropNewestPicture();

  // Empty if the server answers more frames than were sent.
  std::optional<TimedPicture> Oldest();
  void RemoveOldest();
  void Close();

 private:
  const Limits limits_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<TimedPicture> frames_;
  int64_t bytes_ = 0;
  bool closed_ = false;
};

struct FeedResult {
  absl::Status source;   // Why the input ended early. The frames before that were all answered.
  absl::Status answers;  // Why the stream, or the use of an answer, failed.
};

// Sends all of an input through a FrameStream from a thread of its own, and hands each answer, with its picture, to
// `use` on the calling thread. `stop_reading` must make the reader return.
template <typename Stream>
FeedResult Feed(MediaReader& reader, const std::function<void()>& stop_reading, Stream& stream,
                FramesUnderWay::Limits limits,
                const std::function<absl::Status(const TimedPicture&, typename Stream::Answer&)>& use) {
  FramesUnderWay under_way(limits);
  const auto send_all = [&]() -> absl::Status {
    // A live source does not wait; the stream drops the frames that it has no room for.
    for (uint32_t index = 0; reader.info().live || under_way.AwaitRoom(); ++index) {
      FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, reader.Next());
      if (!timed) break;
      under_way.Add(*timed);
      const Sent sent = stream.Send(*timed, index);
      if (sent == Sent::kEnded) break;
      if (sent == Sent::kDropped) under_way.DropNewestPicture();
    }
    return absl::OkStatus();
  };
  const auto receive_all = [&]() -> absl::Status {
    while (true) {
      FOVEA_ASSIGN_OR_RETURN(auto answer, stream.Receive());
      const std::optional<TimedPicture> timed = under_way.Oldest();
      if (!answer && !timed) return absl::OkStatus();
      if (!answer || !timed) return absl::InternalError("the server did not give one answer for each frame");
      FOVEA_RETURN_IF_ERROR(use(*timed, *answer));
      under_way.RemoveOldest();
    }
  };

  FeedResult result;
  std::thread sender([&] {
    result.source = send_all();
    stream.CloseSending();
  });
  result.answers = receive_all();
  stream.Cancel();
  under_way.Close();
  stop_reading();
  sender.join();
  return result;
}

}  // namespace fovea
