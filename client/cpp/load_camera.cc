#include "client/cpp/load_camera.h"

#include <grpcpp/channel.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "fovea/wire/status.h"
#include "src/wire/rpc.h"

namespace fovea {

LoadCamera::LoadCamera(LoadRig& rig, const Connection& connection, double phase)
    : rig_(rig), connection_(connection.Another()), phase_(phase), context_(connection_.NewContext()) {
  written_ = [this](bool ok) {
    may_write_ = ok;
    Send();
  };
  started_ = [this](bool ok) {
    if (!ok) return OnRead(false);
    v1::PredictRequest request;
    *request.mutable_open() = rig_.load.open;
    const grpc::Slice slice(request.SerializeAsString());
    call_->Write({&slice, 1}, Begin(written_));
    call_->Read(&received_, Begin(read_));
  };
  ++rig_.opening;
  call_ = grpc::GenericStub(connection_.channel())
              .PrepareCall(context_.get(), RpcPath(RpcTaking(*v1::PredictRequest::descriptor())), &rig_.queue);
  call_->StartCall(Begin(started_));
}

void LoadCamera::Capture() {
  const uint32_t index = captured_++;
  if (ended_) return Settle(index, FrameTiming::Kind::kFailed);
  if (rig_.load.open.overload() == v1::OVERLOAD_LATEST && unsent_.size() + unanswered_.size() >= Window()) {
    return Settle(index, FrameTiming::Kind::kDropped);
  }
  unsent_.push_back(index);
  Send();
}

void LoadCamera::Close() {
  for (const uint32_t index : std::exchange(unsent_, {})) Settle(index, FrameTiming::Kind::kDropped);
  closing_ = true;
  Send();
}

void* LoadCamera::Begin(Handler& handler) {
  ++rig_.operations;
  return &handler;
}

void LoadCamera::Settle(uint32_t index, FrameTiming::Kind kind) const { rig_.report({kind, Due(index), rig_.Now()}); }

size_t LoadCamera::Window() { return rig_.load.window > 0 ? rig_.load.window : live_window_.Size(offered_window_); }

void LoadCamera::Send() {
  if (!may_write_ || ended_ || half_closed_) return;
  if (closing_) {
    half_closed_ = true;
    return call_->WritesDone(Begin(written_));
  }
  if (unsent_.empty() || unanswered_.size() >= Window()) return;
  const uint32_t index = unanswered_.emplace_back(unsent_.front());
  unsent_.pop_front();
  v1::PredictRequest stamp;
  stamp.mutable_frame()->set_index(index);
  stamp.mutable_frame()->set_time_seconds(Due(index));
  const size_t last = rig_.clip.size() - 1;
  const size_t step = index % std::max<size_t>(2 * last, 1);
  // Protobuf reads two messages in a row as one.
  const std::array slices = {grpc::Slice(stamp.SerializeAsString()), rig_.clip[step <= last ? step : 2 * last - step]};
  may_write_ = false;
  call_->Write({slices.data(), slices.size()}, Begin(written_));
}

void LoadCamera::OnRead(bool ok) {
  if (!ok) {
    ended_ = true;
    return call_->Finish(&status_, Begin(finished_));
  }
  if (!grpc::SerializationTraits<google::protobuf::Message>::Deserialize(&received_, &response_).ok()) Cancel();
  if (!std::exchange(opened_, true)) {
    --rig_.opening;
    offered_window_ = response_.opened().window();
  } else if (!unanswered_.empty()) {
    const v1::FrameStatus& frame = response_.prediction().frame();
    using enum FrameTiming::Kind;
    rig_.first_error.Update(FromProto(frame.error()));
    Settle(unanswered_.front(), frame.has_error() ? kFailed : frame.skipped() ? kSkipped : kAnalysed);
    unanswered_.pop_front();
    live_window_.Answered(frame.skipped());
  }
  call_->Read(&received_, Begin(read_));
  Send();
}

void LoadCamera::OnFinish() {
  if (!opened_) --rig_.opening;
  rig_.first_error.Update({static_cast<absl::StatusCode>(status_.error_code()), status_.error_message()});
  for (std::deque<uint32_t>* lost : {&unanswered_, &unsent_}) {
    for (const uint32_t index : std::exchange(*lost, {})) Settle(index, FrameTiming::Kind::kFailed);
  }
}

}  // namespace fovea
