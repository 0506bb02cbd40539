// The formats that libav decodes: GIF, BMP, PNM, TGA and the rare kinds of JPEG.
#include "src/media/read/picture_decoder.h"
#include "src/media/still/bytes.h"
#include "src/media/still/formats.h"

namespace fovea {
namespace {

struct GifFrames {
  int count = 0;  // Of whole ones, up to two.
  bool cut = false;
};

GifFrames CountGifFrames(std::string_view gif) {
  const auto byte = [&](size_t at) { return LittleEndianAt(gif, at, 1); };
  const auto palette_bytes = [](uint32_t flags) { return flags < 0x80 ? 0 : 6U << flags % 8; };
  GifFrames frames;
  for (size_t at = 13 + palette_bytes(byte(10)); frames.count < 2 && (byte(at) == ',' || byte(at) == '!'); ++at) {
    const bool is_frame = byte(at) == ',';
    at += is_frame ? 11 + palette_bytes(byte(at + 9)) : 2;
    while (byte(at) != 0) at += 1 + byte(at);
    frames.cut = at >= gif.size();
    if (is_frame && !frames.cut) ++frames.count;
  }
  return frames;
}

class LibavStillDecoder : public StillDecoder {
 public:
  LibavStillDecoder(std::string_view name, AVCodecID codec) : name_(name) {
    stream_->codec_type = AVMEDIA_TYPE_VIDEO;
    stream_->codec_id = codec;
  }

  absl::StatusOr<StillHeader> ReadHeader(std::string_view bytes) override {
    if (stream_->codec_id == AV_CODEC_ID_GIF && CountGifFrames(bytes).count == 0) return Damage();
    const uint32_t bmp_compression = LittleEndianAt(bytes, 14, 4) < 40 ? 0 : LittleEndianAt(bytes, 30, 4);
    if (stream_->codec_id == AV_CODEC_ID_BMP && bmp_compression > 3) {
      return UnsupportedStill(name_, fmt::format("compression {}", bmp_compression));
    }
    packet_ = NewPacket(bytes);
    // Under limits that nothing meets, the decoder stops as soon as it has read the size.
    FOVEA_ASSIGN_OR_RETURN(const auto decoder, PictureDecoder::Open(*stream_, {.limits = {0, 0}, .still = true}));
    if (!absl::IsResourceExhausted(decoder->Decode(packet_.get()))) {
      return stream_->codec_id == AV_CODEC_ID_MJPEG ? UnsupportedStill(name_, "its coding") : Damage();
    }
    const cv::Size size = ClaimedStillSize(decoder->header_size().width, decoder->header_size().height);
    // Up to 8 bytes a pixel as decoded, and 5 as converted.
    return StillHeader{.stored_size = size, .decoding_bytes = std::ssize(bytes) + 13 * PixelCount(size)};
  }

  absl::StatusOr<Picture> Decode(const StillHeader& header) override {
    const cv::Size size = header.stored_size;
    const FrameLimits limits = {.max_side = std::max(size.width, size.height), .max_pixels = PixelCount(size)};
    absl::StatusOr<Picture> picture = DecodeSingle(*stream_, *packet_, {.limits = limits, .pixel_aspect = {1, 1}});
    if (!picture.ok() || picture->size != size) return Damage();
    return picture;
  }

 private:
  absl::Status Damage() const { return DamagedStill(name_, "its bytes do not hold a whole picture"); }

  const std::string_view name_;
  const Owned<AVCodecParameters> stream_ = NewParameters();
  Owned<AVPacket> packet_;
};

}  // namespace

std::unique_ptr<StillDecoder> NewBmpDecoder() { return std::make_unique<LibavStillDecoder>("BMP", AV_CODEC_ID_BMP); }
std::unique_ptr<StillDecoder> NewGifDecoder() { return std::make_unique<LibavStillDecoder>("GIF", AV_CODEC_ID_GIF); }
std::unique_ptr<StillDecoder> NewPnmDecoder() { return std::make_unique<LibavStillDecoder>("PNM", AV_CODEC_ID_PAM); }
std::unique_ptr<StillDecoder> NewTgaDecoder() { return std::make_unique<LibavStillDecoder>("TGA", AV_CODEC_ID_TARGA); }
std::unique_ptr<StillDecoder> NewRareJpegDecoder() {
  return std::make_unique<LibavStillDecoder>("JPEG", AV_CODEC_ID_MJPEG);
}

bool GifMayBeVideo(std::string_view file) {
  const GifFrames frames = CountGifFrames(file);
  return frames.count > 1 || (frames.count == 1 && frames.cut);
}

}  // namespace fovea
