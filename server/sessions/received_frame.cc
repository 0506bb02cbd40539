#include "server/sessions/received_frame.h"

#include "fovea/frame/render.h"
#include "fovea/wire/convert.h"
#include "src/program/flag_names.h"
#include "src/runtime/running_step.h"
#include "src/wire/frame.h"

namespace fovea {
namespace {

// The top step stands for all that the source has.
bool IsTooSmall(const Picture& picture, Detail detail) {
  const bool has_all = detail == Detail::k11264 && picture.size == picture.geometry.source_size;
  return std::max(picture.size.width, picture.size.height) < LongSide(has_all ? Detail::kNone : detail);
}

// About the most that a Frame comes to hold, of a picture that is shrunk to its detail.
int64_t FrameBytes(cv::Size size, int64_t picture_bytes, Detail detail) {
  constexpr int64_t kViewBytesPerPixel = 6;  // In colour and in gray, with the smaller views.
  const int64_t views = kViewBytesPerPixel * ViewSize(size, View::k352).area();
  if (detail == Detail::kNone) return views;
  constexpr double kRenderedBytesPerPixel = 4;  // In colour and in gray.
  const double scale = std::min(1.0, 1.0 * LongSide(detail) / std::max(size.width, size.height));
  const auto finest = picture_bytes + static_cast<int64_t>(kRenderedBytesPerPixel * size.area() * scale * scale);
  return views + (detail == Detail::k704 ? finest : finest * 4 / 3);  // With the steps below it.
}

}  // namespace

int64_t MostFrameBytes(cv::Size still, Detail detail) {
  while (std::max(still.width, still.height) / 2 >= LongSide(detail)) still = (still + cv::Size(1, 1)) / 2;
  return FrameBytes(still, int64_t{3} * still.area(), detail);
}

ReceivedFrame::ReceivedFrame(const v1::Frame& frame, Loader loader, Detail detail)
    : time_(TimeFromProto(frame)), loader_(std::move(loader)), detail_(detail) {
  if (frame.has_head()) head = frame.head();
  status_.set_index(frame.index());
  status_.set_time_seconds(frame.time_seconds());
}

std::shared_ptr<const Frame> ReceivedFrame::Load(RpcMetrics& metrics) {
  if (!loader_) {
    status_.set_skipped(true);
    metrics.CountFrame(FrameOutcome::kSkipped);
    return nullptr;
  }
  const Loader loader = std::exchange(loader_, nullptr);
  absl::StatusOr<Picture> picture = time_.ok() ? loader() : time_.status();
  if (!picture.ok()) {
    *status_.mutable_error() = ToProto(WithFlagNames(picture.status()));
    metrics.CountFrame(FrameOutcome::kBad);
    return nullptr;
  }
  status_.set_too_small(IsTooSmall(*picture, detail_));
  if (detail_ != Detail::kNone) *picture = Shrink(std::move(*picture), LongSide(detail_));
  frame_bytes_ = FrameBytes(picture->size, picture->ByteSize(), detail_);
  RunningStep::NeedMemory(frame_bytes_);
  auto frame = std::make_shared<const Frame>(*picture, *time_, detail_);
  status_.set_width(frame->display_size().width);
  status_.set_height(frame->display_size().height);
  metrics.CountFrame(FrameOutcome::kAnalysed);
  return frame;
}

}  // namespace fovea
