// WebP, through libwebp.
#include <webp/decode.h>
#include <webp/demux.h>

#include "src/media/still/bytes.h"
#include "src/media/still/canvas.h"
#include "src/media/still/formats.h"

namespace fovea {
namespace {

class WebpDecoder : public StillDecoder {
 public:
  absl::StatusOr<StillHeader> ReadHeader(std::string_view bytes) override {
    file_ = {Unsigned(bytes), bytes.size()};
    if (WebPGetFeatures(file_.bytes, file_.size, &features_) != VP8_STATUS_OK) {
      return DamagedStill("WebP", "it has no header");
    }
    const cv::Size size(features_.width, features_.height);
    StillHeader header = {.stored_size = size};
    // The pixels that it gives, those of the lossless coder, and the frame before.
    constexpr int kLossy = 1;
    const int still_bytes = features_.format == kLossy && features_.has_alpha == 0 ? 3 : 8;
    header.decoding_bytes = Canvas::Bytes(size, features_.has_alpha != 0) +
                            (features_.has_animation != 0 ? 12 : still_bytes) * PixelCount(size);

    const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> chunks(WebPDemux(&file_), WebPDemuxDelete);
    const auto chunk = [&](const char* name) {
      WebPChunkIterator found{};
      WebPDemuxGetChunk(chunks.get(), name, 1, &found);
      return AsBytes(found.chunk.bytes, found.chunk.size);
    };
    icc_ = chunk("ICCP");
    const std::string_view exif = chunk("EXIF");
    header.orientation = OrientationOfExif(Slice(exif, exif.starts_with("Exif") ? 6 : 0)).value_or(Orientation());
    if (features_.has_animation == 0) return header;
    WebPIterator frame{};
    if (WebPDemuxGetFrame(chunks.get(), 1, &frame) == 0) return DamagedStill("WebP", "its frames are incomplete");
    do {
      header.durations.emplace_back(std::chrono::milliseconds(frame.duration));
    } while (WebPDemuxNextFrame(&frame) != 0);
    return header;
  }

  absl::StatusOr<Picture> Decode(const StillHeader& header) override {
    const cv::Mat pixels = features_.has_animation != 0 ? NextFrame(header.stored_size) : OnlyFrame(header.stored_size);
    if (pixels.empty()) return DamagedStill("WebP", "its pixels cannot be decoded");
    Canvas canvas(pixels.size(), pixels.type(), pixels.channels() == 4 ? Alpha::kStraight : Alpha::kNone,
                  ColorProfile::FromIcc(icc_));
    canvas.Add(pixels);
    return canvas.picture();
  }

 private:
  cv::Mat OnlyFrame(cv::Size size) const {
    const cv::Mat pixels(size, features_.has_alpha != 0 ? CV_8UC4 : CV_8UC3);
    const auto decode = features_.has_alpha != 0 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
    const size_t stride = pixels.step[0];
    if (decode(file_.bytes, file_.size, pixels.data, stride * size.height, static_cast<int>(stride)) == nullptr)
      return {};
    return pixels;
  }

  cv::Mat NextFrame(cv::Size size) {
    if (!animation_) animation_.reset(WebPAnimDecoderNew(&file_, nullptr));  // Its default is RGBA.
    uint8_t* rgba = nullptr;
    int end_time = 0;
    if (WebPAnimDecoderGetNext(animation_.get(), &rgba, &end_time) == 0) return {};
    return {size, CV_8UC4, rgba};
  }

  WebPData file_{};
  WebPBitstreamFeatures features_{};
  std::string_view icc_;
  std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> animation_{nullptr, WebPAnimDecoderDelete};
};

}  // namespace

std::unique_ptr<StillDecoder> NewWebpDecoder() { return std::make_unique<WebpDecoder>(); }

}  // namespace fovea
