#include "src/media/read/decode.h"

#include <filesystem>
#include <fstream>
#include <utility>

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

// Damage in a file is a loss; in bytes that a caller has sent, it is the caller's mistake.
absl::Status DataLossAsInvalidArgument(const absl::Status& status) {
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
  if (!still.ok()) return DataLossAsInvalidArgument(still.status());
  return StillFacts{still->header().geometry().DisplaySize(), still->header().decoding_bytes};
}

absl::StatusOr<Picture> DecodeStill(std::string_view bytes, const FrameLimits& limits) {
  absl::StatusOr<OpenStill> still = OpenStill::Of(bytes);
  absl::StatusOr<Picture> picture = still.ok() ? still->Next(limits) : still.status();
  return picture.ok() ? picture : DataLossAsInvalidArgument(picture.status());
}

std::optional<StillFile> ReadStillFile(const std::string& path, int64_t max_bytes) {
  constexpr size_t kLikelyVideoBytes = 128 * kMebibyte;
  std::error_code not_regular;
  const size_t size = std::filesystem::file_size(path, not_regular);
  if (path == "-" || not_regular || std::cmp_greater(size, max_bytes)) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  std::string bytes(std::min(size, kSignatureBytes), '\0');
  const StillFormat* format = file.read(bytes.data(), std::ssize(bytes)) ? FindStillFormat(bytes) : nullptr;
  if (format == nullptr || (format->may_be_video != nullptr && size > kLikelyVideoBytes)) return std::nullopt;
  bytes.resize(size);
  if (!file.seekg(0).read(bytes.data(), std::ssize(bytes))) return std::nullopt;
  if (format->may_be_video != nullptr && format->may_be_video(bytes)) return std::nullopt;

  const absl::StatusOr<OpenStill> still = OpenStill::Of(bytes);
  if (!still.ok() || still->header().durations.size() > 1) return std::nullopt;
  return StillFile{std::move(bytes), still->header().geometry().DisplaySize()};
}

absl::StatusOr<std::unique_ptr<PacketDecoder>> PacketDecoder::Open(VideoCodec codec, std::string_view extradata,
                                                                   const FrameLimits& limits) {
  constexpr std::array kCodecs = {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP8, AV_CODEC_ID_VP9,
                                  AV_CODEC_ID_AV1};
  const auto index = static_cast<size_t>(codec);
  if (index >= kCodecs.size()) return InvalidArgument("video codec {} is unknown", static_cast<int>(codec));
  FOVEA_ASSIGN_OR_RETURN(const Owned<AVPacket> record, ToPacket(extradata));
  const Owned<AVCodecParameters> stream = NewParameters();
  stream->codec_type = AVMEDIA_TYPE_VIDEO;
  stream->codec_id = kCodecs[index];
  SetExtradata(*stream, {record->data, static_cast<size_t>(record->size)});
  FOVEA_ASSIGN_OR_RETURN(auto decoder, PictureDecoder::Open(*stream, {.limits = limits.ForVideo(), .low_delay = true}));
  return std::make_unique<LibavPacketDecoder>(std::move(decoder));
}

}  // namespace fovea
