#include <algorithm>
#include <array>
#include <csetjmp>
#include <filesystem>
#include <fstream>
#include <span>

#include "src/media/convert.h"
#include "src/media/jpeg_scan.h"
#include "src/media/orientation.h"
#include "src/media/plain_still.h"

extern "C" {  // After <jpeglib.h>, which they need.
#include <jerror.h>
#include <jpegint.h>
}

namespace fovea {
namespace {

// libjpeg's decoder, which gives up where libjpeg would make up a part of the picture.
class JpegDecoder {
 public:
  JpegDecoder() {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = [](j_common_ptr jpeg) { Of(jpeg).GiveUp(/*damaged=*/false); };
    errors_.emit_message = [](j_common_ptr jpeg, int level) {
      if (level < 0) Of(jpeg).WeighWarning();
    };
    progress_.progress_monitor = [](j_common_ptr jpeg) {
      constexpr int kMaxScans = 64;  // Each passes over the whole picture, and may take only a few bytes.
      if (Of(jpeg).jpeg_.input_scan_number > kMaxScans) Of(jpeg).GiveUp(/*damaged=*/false);
    };
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  const jpeg_decompress_struct& state() const { return jpeg_; }
  bool damaged() const { return damaged_; }

  bool ReadHeader(std::string_view bytes) {
    if (setjmp(escape_) != 0) return false;
    jpeg_create_decompress(&jpeg_);
    jpeg_.progress = &progress_;
    jpeg_mem_src(&jpeg_, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    for (const int marker : {JPEG_APP0 + 1, JPEG_COM}) jpeg_save_markers(&jpeg_, marker, 0xFFFF);
    return jpeg_read_header(&jpeg_, TRUE) == JPEG_HEADER_OK;
  }

  // What follows `start` in the first such segment. Only between ReadHeader() and ReadPlanes().
  std::optional<std::string_view> Segment(int marker, std::string_view start) const {
    for (jpeg_saved_marker_ptr saved = jpeg_.marker_list; saved != nullptr; saved = saved->next) {
      const std::string_view content(reinterpret_cast<const char*>(saved->data), saved->data_length);
      if (saved->marker == marker && content.starts_with(start)) return content.substr(start.size());
    }
    return std::nullopt;
  }

  // The components as they are stored. Each plane must have room for whole blocks beyond its edges.
  bool ReadPlanes(std::span<const cv::Mat> planes) {
    if (setjmp(escape_) != 0) return false;
    jpeg_.raw_data_out = TRUE;
    jpeg_start_decompress(&jpeg_);
    if (jpeg_has_multiple_scans(&jpeg_) == FALSE && jpeg_.arith_code == FALSE) TakeOverScan();
    std::array<std::array<JSAMPROW, size_t{MAX_SAMP_FACTOR} * DCTSIZE>, 3> rows{};
    std::array<JSAMPARRAY, 3> strip = {rows[0].data(), rows[1].data(), rows[2].data()};
    for (size_t number = 0; number < jpeg_.total_iMCU_rows; ++number) {
      for (size_t i = 0; i < planes.size(); ++i) {
        const int height = jpeg_.comp_info[i].v_samp_factor * DCTSIZE;
        for (int y = 0; y < height; ++y) rows[i][y] = planes[i].data + (number * height + y) * planes[i].step[0];
      }
      jpeg_read_raw_data(&jpeg_, strip.data(), jpeg_.max_v_samp_factor * DCTSIZE);
    }
    if (scan_) HandBackScan();
    return jpeg_finish_decompress(&jpeg_) == TRUE;
  }

 private:
  static JpegDecoder& Of(auto* jpeg) { return *static_cast<JpegDecoder*>(jpeg->client_data); }

  [[noreturn]] void GiveUp(bool damaged) {
    damaged_ = damaged;
    std::longjmp(escape_, 1);
  }

  void WeighWarning() {
    switch (errors_.msg_code) {
      case JWRN_JFIF_MAJOR:
      case JWRN_NOT_SEQUENTIAL:  // Fields that mean nothing here, and that some phones leave at zero.
        return;
      case JWRN_EXTRANEOUS_DATA:
        if (SkippedPictureData()) GiveUp(/*damaged=*/true);
        return;
      case JWRN_ADOBE_XFORM:
      case JWRN_BOGUS_PROGRESSION:
        GiveUp(/*damaged=*/false);
      default:  // A code that does not exist, a lost restart, or data that ends too soon.
        GiveUp(/*damaged=*/true);
    }
  }

  // Stray bytes between segments are harmless. After a scan that libjpeg has read, all but zeros were a part of it.
  bool SkippedPictureData() const {
    if (jpeg_.input_scan_number == 0 || scan_) return false;
    const uint8_t* const end = jpeg_.src->next_input_byte;
    return std::any_of(end - errors_.msg_parm.i[0], end, [](uint8_t byte) { return byte != 0; });
  }

  void TakeOverScan() {
    scan_ = std::make_unique<JpegScan>(jpeg_);
    jpeg_.entropy->decode_mcu = [](j_decompress_ptr jpeg, JBLOCKROW* blocks) -> boolean {
      if (!Of(jpeg).scan_->ReadUnit(blocks)) Of(jpeg).GiveUp(/*damaged=*/true);
      return TRUE;
    };
  }

  void HandBackScan() {
    if (scan_->HasUnitsLeftOver()) GiveUp(/*damaged=*/true);
    jpeg_.src->next_input_byte = reinterpret_cast<const uint8_t*>(scan_->rest().data());
    jpeg_.src->bytes_in_buffer = scan_->rest().size();
  }

  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf escape_{};
  std::unique_ptr<JpegScan> scan_;
  bool damaged_ = false;
};

cv::Mat PlaneWithRoom(const jpeg_component_info& component) {
  constexpr int kRoom = MAX_SAMP_FACTOR * DCTSIZE;
  const cv::Size size(static_cast<int>(component.downsampled_width), static_cast<int>(component.downsampled_height));
  return cv::Mat(size.height + kRoom, (size.width / kRoom + 1) * kRoom, CV_8U)({{}, size});
}

Geometry GeometryOfJpeg(const JpegDecoder& decoder) {
  const cv::Size size(static_cast<int>(decoder.state().image_width), static_cast<int>(decoder.state().image_height));
  const auto exif = decoder.Segment(JPEG_APP0 + 1, std::string_view("Exif\0\0", 6));
  const Orientation turn = (exif ? OrientationOfExif(*exif) : std::nullopt).value_or(Orientation());
  return {.source_size = size, .quarter_turns = turn.quarter_turns, .mirrored = turn.mirrored};
}

}  // namespace

std::optional<PlainStill> DecodePlainJpeg(std::string_view bytes, const FrameLimits& limits) {
  JpegDecoder decoder;
  const jpeg_decompress_struct& jpeg = decoder.state();
  if (!decoder.ReadHeader(bytes) || !limits.Check(jpeg.image_width, jpeg.image_height).ok()) return std::nullopt;
  const bool gray = jpeg.jpeg_color_space == JCS_GRAYSCALE;
  if ((!gray && jpeg.jpeg_color_space != JCS_YCbCr) || jpeg.X_density != jpeg.Y_density) return std::nullopt;

  const Geometry geometry = GeometryOfJpeg(decoder);
  const cv::Size size = geometry.source_size;
  const bool limited = decoder.Segment(JPEG_COM, "CS=ITU601").has_value();  // As FFmpeg marks it.
  Picture picture = {.format = gray ? PixelFormat::kGray : PixelFormat::kI420,
                     .size = size,
                     .color = {.range = limited ? ColorRange::kLimited : ColorRange::kFull},
                     .geometry = geometry};

  const std::vector<PlaneShape> shapes = PlaneShapes(picture.format, size);
  for (size_t i = 0; i < shapes.size(); ++i) picture.planes[i] = PlaneWithRoom(jpeg.comp_info[i]);
  if (!decoder.ReadPlanes(std::span(picture.planes).first(shapes.size()))) {
    return decoder.damaged() ? std::optional(PlainStill{.damaged = true}) : std::nullopt;
  }
  for (size_t i = 0; i < shapes.size(); ++i) picture.planes[i] = PlaneAtSize(picture.planes[i], shapes[i].size);
  return PlainStill{std::move(picture), bytes.size() - jpeg.src->bytes_in_buffer};
}

}  // namespace fovea
