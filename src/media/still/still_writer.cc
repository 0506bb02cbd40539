#include "src/media/still/still_writer.h"

#include <csetjmp>
#include <cstdio>
#include <cstdlib>

#include <absl/cleanup/cleanup.h>
#include <webp/encode.h>

#include "fovea/base/status.h"
#include "src/media/still/bytes.h"
#include "src/media/still/png_writer.h"

// This needs <cstdio> first.
#include <jpeglib.h>

namespace fovea {
namespace {

absl::Status CheckSideFits(cv::Size size, std::string_view format, int longest) {
  if (std::max(size.width, size.height) <= longest) return absl::OkStatus();
  return InvalidArgument("a {} has at most {} pixels a side, not {}x{}; choose a smaller size or PNG", format, longest,
                         size.width, size.height);
}

struct JpegCompression {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  std::jmp_buf escape{};
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
};

// False if libjpeg gave up. It jumps out, so nothing here has a destructor.
bool CompressJpeg(const cv::Mat& bgr, int quality, JpegCompression& state) {
  constexpr int kSmallSide = 512;  // Halved colours would show in so small a picture.
  jpeg_compress_struct& jpeg = state.jpeg;
  jpeg.err = jpeg_std_error(&state.errors);
  jpeg.client_data = &state;
  state.errors.error_exit = [](j_common_ptr failed) {
    std::longjmp(static_cast<JpegCompression*>(failed->client_data)->escape, 1);
  };
  if (setjmp(state.escape) != 0) return false;
  jpeg_create_compress(&jpeg);
  jpeg_mem_dest(&jpeg, &state.bytes, &state.size);
  jpeg.image_width = bgr.cols;
  jpeg.image_height = bgr.rows;
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_EXT_BGR;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, quality, TRUE);
  jpeg.optimize_coding = TRUE;
  if (std::max(bgr.cols, bgr.rows) <= kSmallSide) jpeg.comp_info->h_samp_factor = jpeg.comp_info->v_samp_factor = 1;
  jpeg_start_compress(&jpeg, TRUE);
  for (int y = 0; y < bgr.rows; ++y) {
    JSAMPROW row = bgr.data + y * bgr.step[0];
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  return true;
}

absl::Status WriteJpeg(const cv::Mat& bgr, int quality, const ByteSink& append) {
  FOVEA_RETURN_IF_ERROR(CheckSideFits(bgr.size(), "JPEG", JPEG_MAX_DIMENSION));
  JpegCompression state;
  const bool compressed = CompressJpeg(bgr, quality, state);
  jpeg_destroy_compress(&state.jpeg);
  if (!compressed) return ResourceExhausted("there is too little memory to make the JPEG; choose a smaller size");
  const absl::Cleanup free_bytes = [&] { std::free(state.bytes); };
  return append(AsBytes(state.bytes, state.size));
}

absl::Status WriteWebp(const cv::Mat& pixels, int quality, const ByteSink& append) {
  FOVEA_RETURN_IF_ERROR(CheckSideFits(pixels.size(), "WebP", WEBP_MAX_DIMENSION));
  uint8_t* bytes = nullptr;
  const absl::Cleanup free_bytes = [&] { WebPFree(bytes); };
  const size_t size = (pixels.channels() == 4 ? WebPEncodeBGRA : WebPEncodeBGR)(
      pixels.data, pixels.cols, pixels.rows, static_cast<int>(pixels.step[0]), static_cast<float>(quality), &bytes);
  if (size == 0) return ResourceExhausted("the picture is too large for a WebP; choose a smaller size or JPEG");
  return append(AsBytes(bytes, size));
}

}  // namespace

absl::Status WriteStill(const cv::Mat& pixels, const StillOptions& options, const ByteSink& append) {
  if (options.format == OutputFormat::kJpeg) return WriteJpeg(pixels, options.quality, append);
  if (options.format == OutputFormat::kWebp) return WriteWebp(pixels, options.quality, append);
  return WritePng(pixels, append);
}

}  // namespace fovea
