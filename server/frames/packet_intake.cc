#include "server/frames/packet_intake.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "fovea/frame/render.h"
#include "src/wire/enums.h"
#include "src/wire/frame.h"

namespace fovea {
namespace {

ReceivedFrame Failed(const v1::Frame& frame, absl::Status error) {
  return {frame, [error = std::move(error)] { return error; }};
}

static_assert(InStep(VideoCodec::kAv1, v1::VideoCodec_MAX));

absl::StatusOr<VideoCodec> CodecFromProto(v1::VideoCodec codec) {
  if (codec == v1::VIDEO_CODEC_UNSPECIFIED) return InvalidArgument("packet.codec is required in the first packet");
  VideoCodec result{};
  FOVEA_RETURN_IF_ERROR(OverrideEnum(result, codec, v1::VideoCodec_MAX, "packet.codec"));
  return result;
}

}  // namespace

absl::Status PacketIntake::Decode(v1::Frame frame, absl::Status fault, Input::Freshness freshness,
                                  std::vector<ReceivedFrame>& answerable) {
  const v1::VideoPacket packet = std::move(*frame.mutable_packet());
  const bool dropped = freshness == Input::Freshness::kDropped;
  if (jumping_ && !dropped) Flush(answerable);
  const absl::StatusOr<Timestamp> time = TimeFromProto(frame);
  absl::Status ready = time.ok() ? OpenDecoder(packet, answerable) : time.status();
  if (ready.ok() && std::ranges::count(pending_, *time, &Pending::time) > 0) {
    ready =
        InvalidArgument("time_seconds is {} again; packets are reordered by it, so give each its own presentation time",
                        frame.time_seconds());
  }
  if (!ready.ok()) {
    answerable.push_back(Failed(frame, ready));
    return absl::OkStatus();
  }
  pending_.push_back({std::move(frame), *time, packet.hidden(), std::move(fault)});
  jumping_ = dropped;
  if (dropped) return absl::OkStatus();

  const absl::StatusOr<std::vector<TimedPicture>> pictures = decoder_->Decode(packet.data(), *time);
  FOVEA_RETURN_IF_ERROR(ReserveForDecoder());
  if (!pictures.ok()) {
    answerable.push_back(Failed(pending_.back().frame, pictures.status()));
    pending_.pop_back();
    return absl::OkStatus();
  }
  Deliver(*pictures, freshness == Input::Freshness::kFresh, answerable);
  for (; pending_.size() > kMaxHeldPackets; pending_.pop_front())
    answerable.push_back(WithoutPicture(pending_.front()));
  return absl::OkStatus();
}

void PacketIntake::Flush(std::vector<ReceivedFrame>& answerable) {
  if (pending_.empty()) return;
  const std::vector<TimedPicture> held = decoder_->Flush().value_or(std::vector<TimedPicture>());
  if (!jumping_) Deliver(held, /*analyse=*/true, answerable);
  std::ranges::stable_sort(pending_, {}, &Pending::time);
  for (const Pending& packet : pending_) answerable.push_back(WithoutPicture(packet));
  pending_.clear();
  jumping_ = false;
}

absl::Status PacketIntake::OpenDecoder(const v1::VideoPacket& packet, std::vector<ReceivedFrame>& answerable) {
  const bool same_video =
      packet.codec() == v1::VIDEO_CODEC_UNSPECIFIED ||
      (packet.codec() == codec_ && (packet.extradata().empty() || packet.extradata() == extradata_));
  if (decoder_ != nullptr && same_video) return absl::OkStatus();
  FOVEA_ASSIGN_OR_RETURN(const VideoCodec codec, CodecFromProto(packet.codec()));
  Flush(answerable);
  decoder_.reset();
  FOVEA_ASSIGN_OR_RETURN(decoder_, PacketDecoder::Open(codec, packet.extradata(), context_.options.limits.frame));
  codec_ = packet.codec();
  extradata_ = packet.extradata();
  return absl::OkStatus();
}

void PacketIntake::Deliver(const std::vector<TimedPicture>& pictures, bool analyse,
                           std::vector<ReceivedFrame>& answerable) {
  for (const TimedPicture& timed : pictures) {
    const auto own = std::ranges::find(pending_, timed.time, &Pending::time);
    if (own == pending_.end()) continue;
    // Packets that came before this one and are shown before it have missed their turn.
    const auto missed =
        std::stable_partition(pending_.begin(), own, [&](const Pending& packet) { return packet.time > timed.time; });
    std::for_each(missed, own, [&](const Pending& packet) { answerable.push_back(WithoutPicture(packet)); });

    ReceivedFrame::Loader loader;
    // Shrunk now, so that the decoder's memory is free again.
    if (analyse && !own->hidden)
      loader = [picture = AsDescribed(Shrink(timed.picture, LongSide(detail_)), own->frame)] { return picture; };
    if (loader && !own->fault.ok()) loader = [fault = own->fault] { return fault; };
    answerable.emplace_back(own->frame, std::move(loader), detail_);
    pending_.erase(missed, std::next(own));
  }
}

absl::Status PacketIntake::ReserveForDecoder() {
  const int64_t bytes = decoder_->HeldBytes();
  if (bytes <= decoder_lease_.bytes()) return absl::OkStatus();
  decoder_lease_ = {};
  FOVEA_ASSIGN_OR_RETURN(decoder_lease_, Reserve(context_.budget, bytes, "decoding this video", "send pixels"));
  return absl::OkStatus();
}

ReceivedFrame PacketIntake::WithoutPicture(const Pending& packet) const {
  if (jumping_ || packet.hidden) return {packet.frame, nullptr};
  return Failed(packet.frame,
                InvalidArgument("the packet gave no picture; start at a key frame, send every packet, and "
                                "set time_seconds to its presentation time, not its decoding time"));
}

}  // namespace fovea
