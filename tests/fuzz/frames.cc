// A frame as it comes over the wire, on its way to the views that the analyses see. The bytes also count as a still.
#include "fovea/frame/frame.h"
#include "fovea/wire/convert.h"
#include "src/media/read/decode.h"
#include "src/wire/enums.h"
#include "src/wire/frame.h"
#include "tests/fuzz/fuzzer.h"

namespace fovea {
namespace {

constexpr FrameLimits kSmallPictures{.max_side = 2048, .max_pixels = 1 << 18};

void MakeViews(const absl::StatusOr<Picture>& picture) {
  if (!picture.ok()) return;
  const Frame frame(*picture, {}, Detail::k704);
  Require(frame.Lab(View::k88).size() == frame.size(View::k88));
  Require(!frame.DetailedGray(Detail::k704).empty());
}

void DecodePacket(const v1::Frame& frame) {
  VideoCodec codec{};
  if (!OverrideEnum(codec, frame.packet().codec(), v1::VideoCodec_MAX, "codec").ok()) return;
  const auto decoder = PacketDecoder::Open(codec, frame.packet().extradata(), kSmallPictures);
  if (!decoder.ok()) return;
  for (const auto& pictures : {(*decoder)->Decode(frame.packet().data(), {}), (*decoder)->Flush()}) {
    if (pictures.ok() && !pictures->empty()) MakeViews(AsDescribed(pictures->front().picture, frame));
  }
}

}  // namespace

void Fuzz(std::string_view bytes) {
  MakeViews(DecodeStill(bytes, kSmallPictures));
  if (v1::DensityMap map; map.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    FromProto(map).IgnoreError();

  const auto frame = std::make_shared<v1::Frame>();
  if (!frame->ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) || !TimeFromProto(*frame).ok()) return;
  if (frame->has_pixels()) MakeViews(PixelsFromProto(frame, kSmallPictures));
  if (frame->has_packet()) DecodePacket(*frame);
  if (const auto still = DecodeStill(frame->still(), kSmallPictures); still.ok())
    MakeViews(AsDescribed(*still, *frame));
}

}  // namespace fovea
