#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "server/frames/received_frame.h"
#include "server/sessions/session.h"
#include "src/media/read/decode.h"

namespace fovea {

// Decodes a stream's video packets, and ensures that each gets exactly one answer although the decoder reorders
// pictures, holds them back and gives none for some. Not thread-safe.
class PacketIntake {
 public:
  explicit PacketIntake(const SessionContext& context) : context_(context) {}

  void set_detail(Detail detail) { detail_ = detail; }

  // Adds the frames that can now be answered to `answerable`. Fails only if the decoder does not fit the server's
  // budget. A frame with a `fault` is answered with that, but its packet is still decoded, since later ones need it.
  absl::Status Decode(v1::Frame frame, absl::Status fault, Input::Freshness freshness,
                      std::vector<ReceivedFrame>& answerable);

  // Adds all that are still owed an answer.
  void Flush(std::vector<ReceivedFrame>& answerable);

 private:
  absl::Status OpenDecoder(const v1::VideoPacket& packet, std::vector<ReceivedFrame>& answerable);
  void Deliver(const std::vector<TimedPicture>& pictures, bool analyse, std::vector<ReceivedFrame>& answerable);
  absl::Status ReserveForDecoder();

  struct Pending {
    v1::Frame frame;  // Without its packet.
    Timestamp time;
    bool hidden;  // Later pictures need it, but it is not shown.
    absl::Status fault;
  };
  ReceivedFrame WithoutPicture(const Pending& packet) const;

  SessionContext context_;
  Detail detail_ = Detail::kNone;
  v1::VideoCodec codec_ = v1::VIDEO_CODEC_UNSPECIFIED;
  std::string extradata_;
  std::unique_ptr<PacketDecoder> decoder_;
  ByteBudget::Lease decoder_lease_;
  std::deque<Pending> pending_;  // In decoding order.
  bool jumping_ = false;         // Packets were dropped, and the key frame after them has not come yet.
};

}  // namespace fovea
