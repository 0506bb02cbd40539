#pragma once

#include <mutex>
#include <thread>

#include "fovea/client/connection.h"
#include "fovea/client/replay_log.h"
#include "fovea/client/resume_rules.h"

namespace fovea {

// A stream of frames that outlives its server. When the call breaks it opens another with the same versions of the
// models, sends a short warm-up and the unanswered frames again, and drops the answers that it has had before.
// One thread may write while another reads.
class ResumingCall {
 public:
  using ProtoMessage = google::protobuf::Message;

  // The parts of a response. They are null where it is of another sort.
  struct Parts {
    const v1::StreamInfo* opened = nullptr;
    ProtoMessage* answer = nullptr;
    v1::FrameStatus* frame = nullptr;
    bool receipt = false;  // It is no answer, but Read() passes it on.
  };
  using Split = Parts (*)(ProtoMessage& response);

  // `response` is only a pattern of the type.
  static absl::StatusOr<std::unique_ptr<ResumingCall>> Open(const Connection& connection, const ProtoMessage& open,
                                                            const ProtoMessage& response, Split split, bool latest);
  ~ResumingCall();

  // From the first call.
  const v1::StreamInfo& info() const { return info_; }

  // `frame` is a part of `request`. False if the stream has ended; Read() then tells why.
  bool Write(ReplayLog::Request request, v1::Frame& frame);
  void CloseWriting();

  // For the thread that reads. See ReplayLog::Note().
  void Note(ReplayLog::Request notes, v1::Frame& frame);

  // The next new answer. False if the stream has ended well.
  absl::StatusOr<bool> Read(ProtoMessage& response);

  // From any thread.
  void Cancel();

 private:
  ResumingCall(const Connection& connection, const ProtoMessage& open, Split split, bool latest);

  absl::StatusOr<v1::StreamInfo> StartCall(ProtoMessage& response);
  absl::Status Resume(const absl::Status& cause, ProtoMessage& response);
  bool Accept(const Parts& parts);
  bool SendUnsent();

  const Connection connection_;
  const bool resumes_;
  const Split split_;
  const std::unique_ptr<ProtoMessage> open_;
  v1::StreamInfo info_;

  // These belong to the reader.
  TrackIds track_ids_;
  bool owes_reset_ = false;
  int fruitless_calls_ = 0;
  absl::Status failure_;

  std::mutex writing_;  // Held while writing to the call, and while replacing it.
  std::mutex mutex_;    // Guards what follows. Never held while waiting.
  std::shared_ptr<ClientCall> call_;
  ReplayLog log_;
  bool call_is_ready_ = false;  // It has been opened, and not yet half-closed.
  bool closing_ = false;
  bool cancelled_ = false;

  std::jthread replayer_;  // The reader must go on reading, or flow control could stop the frames that are sent again.
};

}  // namespace fovea
