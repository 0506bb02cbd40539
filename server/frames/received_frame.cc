#include "server/frames/received_frame.h"

#include "fovea/wire/convert.h"
#include "src/program/flag_names.h"
#include "src/wire/frame.h"

namespace fovea {
namespace {

// The finest pyramid level means the source's full resolution, however small that is.
bool IsTooSmall(const Picture& picture, Detail detail) {
  const bool has_all = detail == Detail::k11264 && picture.size == picture.geometry.source_size;
  return std::max(picture.size.width, picture.size.height) < LongSide(has_all ? Detail::kNone : detail);
}

}  // namespace

ReceivedFrame::ReceivedFrame(const v1::Frame& frame, Loader loader, Detail detail)
    : time_(TimeFromProto(frame)), loader_(std::move(loader)), detail_(detail) {
  if (frame.has_head()) head = frame.head();
  status_.set_index(frame.index());
  status_.set_time_seconds(frame.time_seconds());
}

SizedFrame ReceivedFrame::Load(RpcMetrics& metrics) {
  if (!loader_) {
    status_.set_skipped(true);
    metrics.CountFrame(FrameOutcome::kSkipped);
    return {};
  }
  const Loader loader = std::exchange(loader_, nullptr);
  absl::StatusOr<Picture> picture = time_.ok() ? loader() : time_.status();
  if (!picture.ok()) {
    *status_.mutable_error() = ToProto(WithFlagNames(picture.status()));
    metrics.CountFrame(FrameOutcome::kBad);
    return {};
  }
  status_.set_too_small(IsTooSmall(*picture, detail_));
  SizedFrame loaded = MakeFrame(*std::move(picture), *time_, detail_, std::move(sound));
  status_.set_width(loaded.frame->display_size().width);
  status_.set_height(loaded.frame->display_size().height);
  metrics.CountFrame(FrameOutcome::kAnalysed);
  return loaded;
}

}  // namespace fovea
