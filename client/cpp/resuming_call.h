#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "client/cpp/replay_log.h"
#include "fovea/client/connection.h"
#include "fovea/client/retry.h"
#include "fovea/v1/common.pb.h"

namespace fovea {

// A stream of frames that outlives its call. When that breaks it opens another with the server's latest resume token,
// sends a short warm-up and the unanswered frames again, and drops the answers that it has had before. If the server
// ended the call as idle, it does so once there is something to send. One thread may write while another reads.
class ResumingCall {
 public:
  using ProtoMessage = google::protobuf::Message;

  // The parts of a response. They are null where it is of another sort.
  struct Parts {
    const v1::StreamInfo* opened = nullptr;
    v1::FrameStatus* frame = nullptr;  // Of an answer.
    const std::string* resume_token = nullptr;
    bool receipt = false;  // It is not an answer, but Read() passes it on.
  };
  using Split = Parts (*)(ProtoMessage& response);

  template <typename Request, typename Response>
  static absl::StatusOr<std::unique_ptr<ResumingCall>> Open(const Connection& connection, typename Request::Open open,
                                                            Split split) {
    auto request = std::make_unique<Request>();
    typename Request::Open& placed = *request->mutable_open() = std::move(open);
    OpenRequest open_request{std::move(request), *placed.mutable_resume_token(),
                             placed.overload() == v1::OVERLOAD_LATEST};
    if constexpr (requires { placed.stills(); }) open_request.stills = placed.stills();
    Response response;
    return Open(connection, std::move(open_request), split, response);
  }
  ~ResumingCall();

  // From the first call.
  const v1::StreamInfo& info() const { return info_; }
  bool stills() const { return open_.stills; }

  // The arguments are those of ReplayLog::Add(). False if the stream has ended; Read() then tells why.
  bool Write(ReplayLog::Request request, v1::Frame& frame, ReplayLog::Thumbnail thumbnail);
  void CloseWriting();

  // The next new answer. False if the stream has ended without an error.
  absl::StatusOr<bool> Read(ProtoMessage& response);

  // From any thread.
  void Cancel();

 private:
  struct OpenRequest {
    std::unique_ptr<ProtoMessage> request;
    std::string& resume_token;  // A part of the request.
    bool latest = false;
    bool stills = false;
  };

  static absl::StatusOr<std::unique_ptr<ResumingCall>> Open(const Connection& connection, OpenRequest open_request,
                                                            Split split, ProtoMessage& response);
  ResumingCall(const Connection& connection, OpenRequest open_request, Split split);

  absl::StatusOr<v1::StreamInfo> StartCall(ProtoMessage& response);
  bool Accept(const Parts& parts);
  bool SendUnsent();

  // False if the stream is over, and has lost nothing.
  absl::StatusOr<bool> Recover(const absl::Status& cause, ProtoMessage& response);
  bool AwaitWork(bool server_had_nothing_to_do);
  absl::Status Resume(const absl::Status& cause, bool at_once, ProtoMessage& response);

  const Connection connection_;
  const std::stop_token interrupted_;
  const bool keeps_frames_;
  const Split split_;
  v1::StreamInfo info_;

  // These belong to the reader.
  OpenRequest open_;
  std::optional<Retry> retry_;  // From a break until the next new answer.
  bool reset_pending_ = false;  // The next answer gets RESET_RESUMED.
  int stalled_calls_ = 0;       // Consecutive calls that failed without a new answer.
  absl::Status failure_;

  std::mutex writing_;  // Held while writing to the call, and while replacing it.
  std::mutex mutex_;    // Guards what follows. Never held while waiting.
  std::condition_variable_any work_arrived_;
  std::shared_ptr<ClientCall> call_;
  ReplayLog log_;
  bool call_is_ready_ = false;       // Opened, and not yet half-closed: gRPC aborts on a second half-close.
  bool call_made_progress_ = false;  // It got a frame, or gave an answer, that no earlier call did.
  bool closing_ = false;
  bool cancelled_ = false;

  std::jthread replayer_;  // The reader must go on reading, or flow control could stop the frames that are sent again.
};

}  // namespace fovea
