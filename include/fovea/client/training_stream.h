#pragma once

#include <algorithm>
#include <functional>

#include "fovea/base/status.h"
#include "fovea/client/connection.h"
#include "fovea/wire/convert.h"

namespace fovea {

// The base of the streams that send examples and store a trained model. Destroying one before it commits stores
// nothing. An error may concern an example that was sent earlier. Only Cancel() is thread-safe.
template <typename Request, typename Response, const v1::FrameStatus& (Response::*kStatusOf)() const>
class TrainingStream {
 public:
  void Cancel() { call_->Cancel(); }

 protected:
  absl::Status Start(const Connection& connection, const typename Request::Open& open, int max_unanswered) {
    call_ = connection.Start(*Request::descriptor());
    Request request;
    *request.mutable_open() = open;
    FOVEA_RETURN_IF_ERROR(Write(request));
    FOVEA_ASSIGN_OR_RETURN(const Response response, call_->ReadReply<Response>());
    long_side_ = response.opened().long_side();
    window_ = std::max(1, max_unanswered > 0 ? max_unanswered : static_cast<int>(response.opened().window()));
    return absl::OkStatus();
  }

  v1::Frame Shrunk(const TimedPicture& timed, uint32_t index) const { return ShrunkToProto(timed, long_side_, index); }

  // For a request that gets no answer. The reason that a write fails comes after the replies that are still unread.
  absl::Status Write(const Request& request) {
    if (call_->Write(request)) return absl::OkStatus();
    while (true) FOVEA_RETURN_IF_ERROR(call_->ReadReply<Response>().status());
  }

  // Returns once the server has room for another.
  absl::Status SendExample(const Request& request) {
    ++unanswered_;
    return AwaitAnswers(call_->Write(request) ? window_ - 1 : 0);
  }

  // Returns the first reply after the commit for which `is_result` holds.
  absl::StatusOr<Response> SendCommit(const std::function<bool(const Response&)>& is_result) {
    FOVEA_RETURN_IF_ERROR(AwaitAnswers(0));  // So that a bad example is known before anything is stored.
    Request request;
    request.mutable_commit();
    FOVEA_RETURN_IF_ERROR(Write(request));
    call_->CloseWriting();
    absl::StatusOr<Response> reply = call_->ReadReply<Response>();
    while (reply.ok() && !is_result(*reply)) reply = call_->ReadReply<Response>();
    call_->ReadReply<Response>().IgnoreError();  // Awaits the status. The version is stored, whatever it is.
    return reply;
  }

 private:
  absl::Status AwaitAnswers(int still_unanswered) {
    while (unanswered_ > still_unanswered) {
      FOVEA_ASSIGN_OR_RETURN(const Response response, call_->ReadReply<Response>());
      --unanswered_;
      const v1::FrameStatus& frame = (response.*kStatusOf)();
      FOVEA_RETURN_IF_ERROR(WithContext(FromProto(frame.error()), fmt::format("frame {}", frame.index())));
    }
    return absl::OkStatus();
  }

  std::unique_ptr<ClientCall> call_;
  int64_t long_side_ = 0;
  int window_ = 1;
  int unanswered_ = 0;
};

}  // namespace fovea
