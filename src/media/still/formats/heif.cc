// HEIC, through libheif.
#include <libheif/heif.h>
#include <opencv2/core.hpp>

#include "src/media/still/canvas.h"
#include "src/media/still/formats.h"
#include "src/media/still/formats/heif_boxes.h"

namespace fovea {
namespace {

absl::Status HeifStatus(const heif_error& error) {
  if (error.code == heif_error_Ok) return absl::OkStatus();
  if (heif_have_decoder_for_format(heif_compression_HEVC) == 0) {
    return absl::FailedPreconditionError("libheif has no decoder for HEIC; install libheif-plugin-libde265");
  }
  // libheif skips images in an unknown codec, and then reports them as missing.
  const bool lacking = error.code == heif_error_Unsupported_feature || error.code == heif_error_Unsupported_filetype ||
                       error.subcode == heif_suberror_Nonexisting_item_referenced;
  return lacking ? UnsupportedStill("HEIF", error.message) : DamagedStill("HEIC", error.message);
}

// From 1.19 on libheif admits only 1,000 items and 100 properties, and a large photo can have more tiles than that.
void AdmitManyTiles([[maybe_unused]] heif_context* context) {
#if LIBHEIF_HAVE_VERSION(1, 19, 0)
  constexpr uint32_t kMaxParts = 20'000;  // The limit of earlier versions.
  heif_security_limits& limits = *heif_context_get_security_limits(context);
  limits.max_items = limits.max_children_per_box = kMaxParts;
#endif
}

class HeifDecoder : public StillDecoder {
 public:
  absl::StatusOr<StillHeader> ReadHeader(std::string_view bytes) override {
    [[maybe_unused]] static const heif_error plugins_loaded = heif_init(nullptr);
    file_ = bytes;
    const HeifLayout layout = SimplifyHeif(file_);
    // The coded pictures have sizes of their own, which may exceed the stated ones only by some padding.
    const int longest_side = std::max(layout.largest_image.width, layout.largest_image.height);
    context_.reset(heif_context_alloc());
    heif_context_set_maximum_image_size_limit(context_.get(), std::max(longest_side + 256, 4096));
    AdmitManyTiles(context_.get());
    FOVEA_RETURN_IF_ERROR(
        HeifStatus(heif_context_read_from_memory_without_copy(context_.get(), file_.data(), file_.size(), nullptr)));
    heif_image_handle* image = nullptr;
    FOVEA_RETURN_IF_ERROR(HeifStatus(heif_context_get_primary_image_handle(context_.get(), &image)));
    image_.reset(image);

    StillHeader header = {.stored_size = {heif_image_handle_get_width(image), heif_image_handle_get_height(image)},
                          .largest_part = layout.largest_image};
    layout.transforms.ApplyTo(header);
    // The codec's planes lie beside libheif's planes of RGB, unless they come in tiles, and are gone before the canvas.
    const int64_t pixels = PixelCount(layout.largest_image);
    const int64_t plane = pixels * (heif_image_handle_get_luma_bits_per_pixel(image) > 8 ? 2 : 1);
    const int64_t alpha = heif_image_handle_has_alpha_channel(image) != 0 ? plane : 0;
    const int64_t coded = layout.tiled ? 0 : (layout.is_420 ? plane * 3 / 2 : 3 * plane) + alpha;
    const int64_t codec_tables = pixels / 2;
    header.decoding_bytes = std::ssize(file_) + 3 * plane + alpha + codec_tables +
                            std::max(coded, Canvas::Bytes(header.stored_size, alpha > 0));
    return header;
  }

  absl::StatusOr<Picture> Decode(const StillHeader& header) override {
    heif_image* decoded = nullptr;
    FOVEA_RETURN_IF_ERROR(
        HeifStatus(heif_decode_image(image_.get(), &decoded, heif_colorspace_RGB, heif_chroma_444, nullptr)));
    const std::unique_ptr<heif_image, decltype(&heif_image_release)> owner(decoded, heif_image_release);

    std::vector<cv::Mat> planes;
    std::vector<double> scales;  // To 8 bits.
    for (const heif_channel channel : {heif_channel_R, heif_channel_G, heif_channel_B, heif_channel_Alpha}) {
      if (heif_image_has_channel(decoded, channel) == 0) continue;
      const cv::Size size(heif_image_get_width(decoded, channel), heif_image_get_height(decoded, channel));
      if (size.width < header.stored_size.width || size.height < header.stored_size.height) {
        return DamagedStill("HEIC", "it is smaller than its header says");
      }
      const int bits = heif_image_get_bits_per_pixel_range(decoded, channel);
      int stride = 0;
      uint8_t* const samples = heif_image_get_plane(decoded, channel, &stride);
      planes.push_back(cv::Mat(size, bits > 8 ? CV_16U : CV_8U, samples, stride)(header.shown()));
      scales.push_back(255.0 / ((1 << bits) - 1));
    }

    const bool premultiplied = heif_image_handle_is_premultiplied_alpha(image_.get()) != 0;
    const Alpha alpha = premultiplied ? Alpha::kPremultiplied : Alpha::kStraight;
    Canvas canvas(header.shown().size(), CV_8UC(static_cast<int>(planes.size())),
                  planes.size() == 4 ? alpha : Alpha::kNone, Profile(*decoded));
    std::vector<cv::Mat> channels(planes.size());
    cv::Mat row;
    for (int y = 0; y < header.shown().height; ++y) {
      for (size_t i = 0; i < planes.size(); ++i) planes[i].row(y).convertTo(channels[i], CV_8U, scales[i]);
      cv::merge(channels, row);
      canvas.Add(row);
    }
    return canvas.picture();
  }

 private:
  ColorProfile Profile(const heif_image& decoded) const {
    std::string icc(heif_image_handle_get_raw_color_profile_size(image_.get()), '\0');
    if (!icc.empty() && heif_image_handle_get_raw_color_profile(image_.get(), icc.data()).code == heif_error_Ok) {
      return ColorProfile::FromIcc(icc);
    }
    heif_color_profile_nclx* codes = nullptr;
    if (heif_image_handle_get_nclx_color_profile(image_.get(), &codes).code != heif_error_Ok &&
        heif_image_get_nclx_color_profile(&decoded, &codes).code != heif_error_Ok) {
      return {};
    }
    const std::unique_ptr<heif_color_profile_nclx, decltype(&heif_nclx_color_profile_free)> owner(
        codes, heif_nclx_color_profile_free);
    return ColorProfile::FromCodePoints(codes->color_primaries, codes->transfer_characteristics);
  }

  std::string file_;
  std::unique_ptr<heif_context, decltype(&heif_context_free)> context_{nullptr, heif_context_free};
  std::unique_ptr<heif_image_handle, decltype(&heif_image_handle_release)> image_{nullptr, heif_image_handle_release};
};

}  // namespace

std::unique_ptr<StillDecoder> NewHeifDecoder() { return std::make_unique<HeifDecoder>(); }

}  // namespace fovea
