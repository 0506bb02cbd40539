#include "src/media/read/decode.h"

#include "fovea/base/status.h"
#include "src/media/read/picture_decoder.h"
#include "src/media/still/formats.h"

namespace fovea {
namespace {

absl::StatusOr<Owned<AVPacket>> ToPacket(std::string_view bytes) {
  constexpr size_t kMaxBytes = 1024 * kMebibyte;  // libav counts them in an int.
  if (bytes.size() > kMaxBytes) return ResourceExhausted("{} bytes are past the limit of {}", bytes.size(), kMaxBytes);
  return NewPacket(bytes);
}

Owned<AVCodecParameters> StreamOf(AVCodecID codec) {
  Owned<AVCodecParameters> stream = NewParameters();
  stream->codec_type = AVMEDIA_TYPE_VIDEO;
  stream->codec_id = codec;
  return stream;
}

absl::StatusOr<AVCodecID> ToLibav(VideoCodec codec) {
  switch (codec) {
    case VideoCodec::kH264:
      return AV_CODEC_ID_H264;
    case VideoCodec::kHevc:
      return AV_CODEC_ID_HEVC;
    case VideoCodec::kVp8:
      return AV_CODEC_ID_VP8;
    case VideoCodec::kVp9:
      return AV_CODEC_ID_VP9;
    case VideoCodec::kAv1:
      return AV_CODEC_ID_AV1;
  }
  return InvalidArgument("video codec {} is unknown", static_cast<int>(codec));
}

// Damage in a file is a loss; in bytes that a caller has sent, it is the caller's mistake.
absl::Status AsCallersMistake(const absl::Status& status) {
  return absl::IsDataLoss(status) ? absl::InvalidArgumentError(status.message()) : status;
}

class LibavPacketDecoder : public PacketDecoder {
 public:
  explicit LibavPacketDecoder(std::unique_ptr<PictureDecoder> decoder) : decoder_(std::move(decoder)) {}

  absl::StatusOr<std::vector<TimedPicture>> Decode(std::string_view bytes, Timestamp time) override {
    if (bytes.empty()) return InvalidArgument("the packet is empty");
    FOVEA_ASSIGN_OR_RETURN(const Owned<AVPacket> packet, ToPacket(bytes));
    packet->pts = time.count();
    FOVEA_RETURN_IF_ERROR(decoder_->Decode(packet.get()));
    return TakeReady();
  }

  absl::StatusOr<std::vector<TimedPicture>> Flush() override {
    const absl::Status drained = decoder_->Decode(nullptr);
    std::vector<TimedPicture> pictures = TakeReady();
    if (pictures.empty()) FOVEA_RETURN_IF_ERROR(drained);
    return pictures;
  }

  int64_t HeldBytes() const override { return decoder_->HeldBytes(); }

 private:
  std::vector<TimedPicture> TakeReady() {
    std::vector<TimedPicture> pictures;
    while (std::optional<DecodedPicture> decoded = decoder_->Take()) {
      pictures.push_back({std::move(decoded->picture), Timestamp(decoded->packet_time)});
    }
    return pictures;
  }

  std::unique_ptr<PictureDecoder> decoder_;
};

}  // namespace

absl::StatusOr<StillFacts> InspectStill(std::string_view bytes) {
  const absl::StatusOr<OpenStill> still = OpenStill::Of(bytes);
  if (!still.ok()) return AsCallersMistake(still.status());
  return StillFacts{still->header().geometry().DisplaySize(), still->header().decoding_bytes};
}

absl::StatusOr<cv::Size> StillSize(std::string_view bytes) {
  FOVEA_ASSIGN_OR_RETURN(const StillFacts facts, InspectStill(bytes));
  return facts.size;
}

absl::StatusOr<Picture> DecodeStill(std::string_view bytes, const FrameLimits& limits) {
  absl::StatusOr<OpenStill> still = OpenStill::Of(bytes);
  absl::StatusOr<Picture> picture = still.ok() ? still->Next(limits) : still.status();
  return picture.ok() ? picture : AsCallersMistake(picture.status());
}

absl::StatusOr<std::unique_ptr<PacketDecoder>> PacketDecoder::Open(VideoCodec codec, std::string_view extradata,
                                                                   const FrameLimits& limits) {
  FOVEA_ASSIGN_OR_RETURN(const AVCodecID id, ToLibav(codec));
  FOVEA_ASSIGN_OR_RETURN(const Owned<AVPacket> record, ToPacket(extradata));
  const Owned<AVCodecParameters> stream = StreamOf(id);
  stream->extradata = static_cast<uint8_t*>(av_memdup(record->data, record->size + AV_INPUT_BUFFER_PADDING_SIZE));
  stream->extradata_size = record->size;
  FOVEA_ASSIGN_OR_RETURN(auto decoder, PictureDecoder::Open(*stream, {.limits = limits.ForVideo(), .low_delay = true}));
  return std::make_unique<LibavPacketDecoder>(std::move(decoder));
}

}  // namespace fovea
