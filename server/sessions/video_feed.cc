#include "server/sessions/video_feed.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "fovea/frame/render.h"
#include "src/payload/video_codec.h"
#include "src/wire/frame.h"

namespace fovea {
namespace {

ReceivedFrame Failed(const v1::Frame& frame, absl::Status error) {
  return {frame, [error = std::move(error)] { return error; }};
}

}  // namespace

absl::Status VideoFeed::Decode(v1::Frame frame, Input::Freshness freshness, std::vector<ReceivedFrame>& arrivals) {
  const v1::VideoPacket packet = std::move(*frame.mutable_packet());
  const bool dropped = freshness == Input::Freshness::kDropped;
  if (jumping_ && !dropped) Flush(arrivals);
  const absl::StatusOr<Timestamp> time = TimeFromProto(frame);
  absl::Status ready = time.ok() ? OpenDecoder(packet, arrivals) : time.status();
  if (ready.ok() && std::ranges::count(owed_, *time, &Owed::time) > 0) {
    ready =
        InvalidArgument("time_seconds is {} again; packets are reordered by it, so give each its own time of display",
                        frame.time_seconds());
  }
  if (!ready.ok()) {
    arrivals.push_back(Failed(frame, ready));
    return absl::OkStatus();
  }
  owed_.push_back({std::move(frame), *time, packet.hidden()});
  jumping_ = dropped;
  if (dropped) return absl::OkStatus();

  const absl::StatusOr<std::vector<TimedPicture>> pictures = decoder_->Decode(packet.data(), *time);
  FOVEA_RETURN_IF_ERROR(ReserveForDecoder());
  if (!pictures.ok()) {
    arrivals.push_back(Failed(owed_.back().frame, pictures.status()));
    owed_.pop_back();
    return absl::OkStatus();
  }
  Deliver(*pictures, freshness == Input::Freshness::kFresh, arrivals);
  for (; owed_.size() > kMaxHeldPackets; owed_.pop_front()) arrivals.push_back(WithoutPicture(owed_.front()));
  return absl::OkStatus();
}

void VideoFeed::Flush(std::vector<ReceivedFrame>& arrivals) {
  if (owed_.empty()) return;
  const std::vector<TimedPicture> held = decoder_->Flush().value_or(std::vector<TimedPicture>());
  if (!jumping_) Deliver(held, /*analyse=*/true, arrivals);
  std::ranges::stable_sort(owed_, {}, &Owed::time);
  for (const Owed& owed : owed_) arrivals.push_back(WithoutPicture(owed));
  owed_.clear();
  jumping_ = false;
}

absl::Status VideoFeed::OpenDecoder(const v1::VideoPacket& packet, std::vector<ReceivedFrame>& arrivals) {
  const bool same_video =
      packet.codec() == v1::VIDEO_CODEC_UNSPECIFIED ||
      (packet.codec() == codec_ && (packet.extradata().empty() || packet.extradata() == extradata_));
  if (decoder_ != nullptr && same_video) return absl::OkStatus();
  FOVEA_ASSIGN_OR_RETURN(const VideoCodec codec, FromProto(packet.codec()));
  Flush(arrivals);
  decoder_.reset();
  FOVEA_ASSIGN_OR_RETURN(decoder_, PacketDecoder::Open(codec, packet.extradata(), context_.options.limits.frame));
  codec_ = packet.codec();
  extradata_ = packet.extradata();
  return absl::OkStatus();
}

void VideoFeed::Deliver(const std::vector<TimedPicture>& pictures, bool analyse, std::vector<ReceivedFrame>& arrivals) {
  for (const TimedPicture& timed : pictures) {
    const auto own = std::ranges::find(owed_, timed.time, &Owed::time);
    if (own == owed_.end()) continue;
    // Packets that came before this one and are shown before it have missed their turn.
    const auto missed =
        std::stable_partition(owed_.begin(), own, [&](const Owed& owed) { return owed.time > timed.time; });
    std::for_each(missed, own, [&](const Owed& owed) { arrivals.push_back(WithoutPicture(owed)); });

    ReceivedFrame::Loader loader;
    // Shrunk now, so that the decoder's memory is free again.
    if (analyse && !own->hidden)
      loader = [picture = AsDescribed(Shrink(timed.picture, LongSide(detail_)), own->frame)] { return picture; };
    arrivals.emplace_back(own->frame, std::move(loader), detail_);
    owed_.erase(missed, std::next(own));
  }
}

absl::Status VideoFeed::ReserveForDecoder() {
  const int64_t bytes = decoder_->HeldBytes();
  if (bytes <= decoder_lease_.bytes()) return absl::OkStatus();
  decoder_lease_ = {};
  FOVEA_ASSIGN_OR_RETURN(decoder_lease_, Reserve(context_.budget, bytes, "decoding this video", "send pixels"));
  return absl::OkStatus();
}

ReceivedFrame VideoFeed::WithoutPicture(const Owed& owed) const {
  if (jumping_ || owed.hidden) return {owed.frame, nullptr};
  return Failed(owed.frame, InvalidArgument("the packet gave no picture; start at a key frame, send every packet, and "
                                            "set time_seconds to its time of display, not of decoding"));
}

}  // namespace fovea
