// AVIF, through libavif, which unlike libheif also plays animations.
#include <avif/avif.h>

#include "src/media/still/bytes.h"
#include "src/media/still/canvas.h"
#include "src/media/still/formats.h"
#include "src/media/still/formats/heif_boxes.h"

namespace fovea {
namespace {

HeifTransforms TransformsOf(const avifImage& image) {
  HeifTransforms transforms;
  if (const avifCleanApertureBox& box = image.clap; (image.transformFlags & AVIF_TRANSFORM_CLAP) != 0) {
    transforms.aperture = {box.widthN,    box.widthD,    box.heightN,  box.heightD,
                           box.horizOffN, box.horizOffD, box.vertOffN, box.vertOffD};
  }
  if ((image.transformFlags & AVIF_TRANSFORM_IROT) != 0) transforms.anticlockwise_turns = image.irot.angle % 4;
  const auto [mirror_mode] = image.imir;  // The field's name differs between versions.
  if ((image.transformFlags & AVIF_TRANSFORM_IMIR) != 0) transforms.mirror_mode = mirror_mode;
  return transforms;
}

class AvifDecoder : public StillDecoder {
 public:
  absl::StatusOr<StillHeader> ReadHeader(std::string_view bytes) override {
    if (!decoder_) throw std::bad_alloc();
    decoder_->strictFlags = AVIF_STRICT_DISABLED;
    decoder_->ignoreExif = decoder_->ignoreXMP = AVIF_TRUE;
    decoder_->imageDimensionLimit = 0;  // None.
    FOVEA_RETURN_IF_ERROR(Check(avifDecoderSetIOMemory(decoder_.get(), Unsigned(bytes), bytes.size())));
    FOVEA_RETURN_IF_ERROR(Check(avifDecoderParse(decoder_.get())));

    const avifImage& image = *decoder_->image;
    StillHeader header = {.stored_size = ClaimedStillSize(image.width, image.height)};
    TransformsOf(image).ApplyTo(header);
    for (int i = 0; decoder_->imageCount > 1 && i < decoder_->imageCount; ++i) {
      avifImageTiming timing{};
      FOVEA_RETURN_IF_ERROR(Check(avifDecoderNthImageTiming(decoder_.get(), i, &timing)));
      header.durations.push_back(std::chrono::round<Timestamp>(std::chrono::duration<double>(timing.duration)));
    }
    // The codec's planes, and a copy of them if they come in tiles.
    const int64_t planes = (image.yuvFormat == AVIF_PIXEL_FORMAT_YUV420 ? 2 : 3) + decoder_->alphaPresent;
    const int64_t pixels = PixelCount(header.stored_size);
    header.decoding_bytes = Canvas::Bytes(header.stored_size, decoder_->alphaPresent != 0) +
                            2 * planes * pixels * (image.depth > 8 ? 2 : 1);
    // A coded frame has a size of its own, which the codec holds to this.
    decoder_->imageSizeLimit = std::clamp<int64_t>(2 * pixels, 2048 * 2048, AVIF_DEFAULT_IMAGE_SIZE_LIMIT);
    return header;
  }

  absl::StatusOr<Picture> Decode(const StillHeader& header) override {
    constexpr int kBandRows = 512;
    FOVEA_RETURN_IF_ERROR(Check(avifDecoderNextImage(decoder_.get())));
    const avifImage& image = *decoder_->image;
    const cv::Size size = header.stored_size;
    if (ClaimedStillSize(image.width, image.height) != size) return DamagedStill("AVIF", "its sizes disagree");
    const bool has_alpha = image.alphaPlane != nullptr;
    const cv::Mat band(std::min(kBandRows, size.height), size.width, has_alpha ? CV_8UC4 : CV_8UC3);
    Canvas canvas(header.shown().size(), band.type(), has_alpha ? Alpha::kStraight : Alpha::kNone,
                  image.icc.size > 0
                      ? ColorProfile::FromIcc(AsBytes(image.icc.data, image.icc.size))
                      : ColorProfile::FromCodePoints(image.colorPrimaries, image.transferCharacteristics));
    for (int top = 0; top < size.height; top += kBandRows) {
      const cv::Rect part(0, top, size.width, std::min(kBandRows, size.height - top));
      const cv::Rect shown = part & header.shown();
      if (shown.empty()) continue;
      FOVEA_RETURN_IF_ERROR(ConvertPart(part, band));
      canvas.Add(band(shown - part.tl()));
    }
    return canvas.picture();
  }

 private:
  absl::Status ConvertPart(cv::Rect_<uint32_t> part, const cv::Mat& pixels) const {
    const std::unique_ptr<avifImage, decltype(&avifImageDestroy)> view(avifImageCreateEmpty(), avifImageDestroy);
    const avifCropRect rect = {part.x, part.y, part.width, part.height};
    FOVEA_RETURN_IF_ERROR(Check(avifImageSetViewRect(view.get(), decoder_->image, &rect)));
    avifRGBImage rgb{};
    avifRGBImageSetDefaults(&rgb, view.get());
    rgb.depth = 8;
    rgb.format = pixels.channels() == 4 ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
    rgb.pixels = pixels.data;
    rgb.rowBytes = pixels.step[0];
    return Check(avifImageYUVToRGB(view.get(), &rgb));
  }

  absl::Status Check(avifResult result) const {
    if (result == AVIF_RESULT_OK) return absl::OkStatus();
    const std::string_view detail = decoder_->diag.error;
    const std::string_view cause = detail.empty() ? avifResultToString(result) : detail;
    if (cause.find("too large") != std::string_view::npos) {
      return ResourceExhausted("the AVIF picture is past libavif's limit of {} pixels; shrink it",
                               AVIF_DEFAULT_IMAGE_SIZE_LIMIT);
    }
    const bool lacking = result == AVIF_RESULT_NOT_IMPLEMENTED || result == AVIF_RESULT_REFORMAT_FAILED ||
                         result == AVIF_RESULT_UNSUPPORTED_DEPTH || result == AVIF_RESULT_NO_CODEC_AVAILABLE;
    return lacking ? UnsupportedStill("AVIF", cause) : DamagedStill("AVIF", cause);
  }

  const std::unique_ptr<avifDecoder, decltype(&avifDecoderDestroy)> decoder_{avifDecoderCreate(), avifDecoderDestroy};
};

}  // namespace

std::unique_ptr<StillDecoder> NewAvifDecoder() { return std::make_unique<AvifDecoder>(); }

}  // namespace fovea
