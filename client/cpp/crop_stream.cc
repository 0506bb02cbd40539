#include "fovea/client/crop_stream.h"

#include <algorithm>

#include "client/cpp/resuming_call.h"
#include "src/wire/frame.h"

namespace fovea {
namespace {

ResumingCall::Parts SplitCropResponse(google::protobuf::Message& message) {
  auto& response = static_cast<v1::PlanCropResponse&>(message);
  if (response.has_opened()) return {.opened = &response.opened()};
  if (!response.has_crop()) return {.receipt = response.has_receipt()};
  return {.frame = response.mutable_crop()->mutable_frame(), .resume_token = &response.resume_token()};
}

}  // namespace

absl::StatusOr<std::unique_ptr<CropStream>> CropStream::Open(const Connection& connection,
                                                             v1::PlanCropRequest::Open open,
                                                             std::optional<int> frames_at_once) {
  auto stream = std::make_unique<CropStream>();
  open.set_receipts(true);
  FOVEA_ASSIGN_OR_RETURN(stream->call_, (ResumingCall::Open<v1::PlanCropRequest, v1::PlanCropResponse>(
                                            connection, std::move(open), SplitCropResponse)));
  stream->window_ = stream->info().window();
  if (frames_at_once) stream->window_ = std::min<uint32_t>(stream->window_, std::max(*frames_at_once, 1));
  return stream;
}

CropStream::~CropStream() = default;

const v1::StreamInfo& CropStream::info() const { return call_->info(); }

void CropStream::CloseSending() { call_->CloseWriting(); }

Sent CropStream::Send(const TimedPicture& timed, uint32_t index) {
  return Send(ShrunkToProto(timed, info().long_side(), index));
}

Sent CropStream::Send(v1::Frame frame) {
  const size_t window = window_ + (frame.has_packet() ? kMaxHeldPackets : 0);
  auto request = std::make_shared<v1::PlanCropRequest>();
  v1::Frame& placed = *request->mutable_frame() = std::move(frame);
  std::unique_lock lock(mutex_);
  ++sent_;
  lock.unlock();
  if (!call_->Write(std::move(request), placed)) return Sent::kEnded;
  lock.lock();
  changed_.wait(lock, [&] { return ended_ || sent_ - analysed_ < window; });
  return ended_ ? Sent::kEnded : Sent::kYes;
}

absl::StatusOr<std::optional<v1::FrameCrop>> CropStream::Receive() {
  for (v1::PlanCropResponse response;;) {
    const absl::StatusOr<bool> replied = call_->Read(response);
    if (!replied.value_or(false)) {
      End();
      FOVEA_RETURN_IF_ERROR(replied.status());
      return std::nullopt;
    }
    if (response.has_crop()) return std::move(*response.mutable_crop());
    // On the wire frames count from 0. Those that are sent again after a break get their receipts again.
    const std::lock_guard lock(mutex_);
    analysed_ = std::max(analysed_, response.receipt() + 1);
    changed_.notify_one();
  }
}

void CropStream::Cancel() {
  call_->Cancel();
  End();
}

void CropStream::End() {
  const std::lock_guard lock(mutex_);
  ended_ = true;
  changed_.notify_one();
}

}  // namespace fovea
