// JPEG, through libjpeg. Harmless faults are tolerated; a file is refused if libjpeg would have to invent pixels.
#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "src/base/checkpoint.h"
#include "src/media/libav/convert.h"
#include "src/media/still/bytes.h"
#include "src/media/still/canvas.h"
#include "src/media/still/formats.h"

// These need <cstdio> first, and this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace fovea {
namespace {

// libjpeg writes whole blocks, also beyond the edges.
cv::Mat PlaneWithRoom(const jpeg_component_info& component) {
  constexpr int kRoom = MAX_SAMP_FACTOR * DCTSIZE;
  const cv::Size size = ClaimedStillSize(component.downsampled_width, component.downsampled_height);
  return cv::Mat(size.height + kRoom, (size.width / kRoom + 1) * kRoom, CV_8U)({{}, size});
}

class JpegDecoder : public StillDecoder {
 public:
  JpegDecoder() {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = [](j_common_ptr jpeg) { std::longjmp(Of(jpeg).escape_, 1); };
    errors_.emit_message = [](j_common_ptr jpeg, int level) {
      if (level < 0) Of(jpeg).WeighWarning();
      if (jpeg->err->msg_code == JTRC_SOF) Of(jpeg).frame_marker_ = jpeg->err->msg_parm.i[0];
    };
    progress_.progress_monitor = [](j_common_ptr jpeg) {
      if (!Of(jpeg).MayGoOn()) std::longjmp(Of(jpeg).escape_, 1);
    };
  }
  ~JpegDecoder() override { jpeg_destroy_decompress(&jpeg_); }

  absl::StatusOr<StillHeader> ReadHeader(std::string_view bytes) override {
    const bool read = Try([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_.progress = &progress_;
      jpeg_mem_src(&jpeg_, Unsigned(bytes), bytes.size());
      for (const int marker : {kExifMarker, kIccMarker}) jpeg_save_markers(&jpeg_, marker, 0xFFFF);
      jpeg_read_header(&jpeg_, TRUE);
    });
    if (!read && !IsRareKind()) return Failure();
    if (!read || IsDeepOrLossless()) rare_ = NewRareJpegDecoder();
    FOVEA_ASSIGN_OR_RETURN(StillHeader header, rare_ ? rare_->ReadHeader(bytes) : HeaderOfUsualKind());
    header.orientation = ExifOrientation();
    return header;
  }

  absl::StatusOr<Picture> Decode(const StillHeader& header) override {
    if (rare_) return rare_->Decode(header);
    const ColorProfile profile = Profile();
    jpeg_.raw_data_out = IsPlanar() ? TRUE : FALSE;
    if (!Try([&] { jpeg_start_decompress(&jpeg_); })) return Failure();
    FOVEA_ASSIGN_OR_RETURN(
        Picture picture, IsPlanar() ? ReadPlanes(header.stored_size, profile) : ReadRows(header.stored_size, profile));
    if (ran_out_ && !HasAllScans()) return DamagedStill("JPEG", "its data ends too soon");
    return picture;
  }

 private:
  static constexpr int kMaxScans = 100;  // Each passes over the whole picture, and may take only a few bytes.
  static constexpr int kExifMarker = JPEG_APP0 + 1, kIccMarker = JPEG_APP0 + 2;

  static JpegDecoder& Of(j_common_ptr jpeg) { return *static_cast<JpegDecoder*>(jpeg->client_data); }

  // False if libjpeg gave up. It jumps out of `calls`, which must hold nothing that has a destructor.
  bool Try(const auto& calls) {
    if (setjmp(escape_) != 0) return false;
    calls();
    return true;
  }

  // An exception must not pass through libjpeg, so Failure() throws it again.
  bool MayGoOn() {
    try {
      Checkpoint();
    } catch (const WorkCancelled&) {
      cancelled_ = true;
    }
    return !cancelled_ && jpeg_.input_scan_number <= kMaxScans;
  }

  void WeighWarning() {
    switch (errors_.msg_code) {
      case JWRN_JPEG_EOF:  // Perhaps only the end marker is missing.
        ran_out_ = true;
        return;
      case JWRN_ADOBE_XFORM:
      case JWRN_BOGUS_ICC:
      case JWRN_BOGUS_PROGRESSION:
      case JWRN_EXTRANEOUS_DATA:
      case JWRN_JFIF_MAJOR:
      case JWRN_NOT_SEQUENTIAL:
        return;
      default:  // A code that does not exist, a lost restart, or data that ends too soon.
        std::longjmp(escape_, 1);
    }
  }

  bool IsRareKind() const {
    constexpr int kJpegLsFrame = 0xF7;
    const int code = errors_.msg_code;
    return !ran_out_ && (code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED || code == JERR_IMAGE_TOO_BIG ||
                         (code == JERR_UNKNOWN_MARKER && errors_.msg_parm.i[0] == kJpegLsFrame));
  }

  // libjpeg-turbo 3 accepts their headers, but does not give their pixels through the calls used here.
  bool IsDeepOrLossless() const {
    constexpr int kLosslessFrame = 0xC3, kArithmeticLosslessFrame = 0xCB;
    return jpeg_.data_precision != 8 || frame_marker_ == kLosslessFrame || frame_marker_ == kArithmeticLosslessFrame;
  }

  absl::Status Failure() {
    if (cancelled_) throw WorkCancelled();
    if (ran_out_) return DamagedStill("JPEG", "its data ends too soon");
    if (jpeg_.input_scan_number > kMaxScans) return UnsupportedStill("JPEG", fmt::format("over {} scans", kMaxScans));
    std::array<char, JMSG_LENGTH_MAX> text{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), text.data());
    const int code = errors_.msg_code;
    const bool lacking = code == JERR_EMPTY_IMAGE || code == JERR_FRACT_SAMPLE_NOTIMPL || code == JERR_NOT_COMPILED;
    return lacking ? UnsupportedStill("JPEG", text.data()) : DamagedStill("JPEG", text.data());
  }

  std::span<const jpeg_component_info> Components() const {
    return {jpeg_.comp_info, static_cast<size_t>(jpeg_.num_components)};
  }

  bool IsPlanar() const { return jpeg_.jpeg_color_space == JCS_GRAYSCALE || jpeg_.jpeg_color_space == JCS_YCbCr; }

  absl::StatusOr<StillHeader> HeaderOfUsualKind() {
    if (jpeg_.jpeg_color_space == JCS_UNKNOWN) {
      return UnsupportedStill("JPEG", fmt::format("{} components", jpeg_.num_components));
    }
    const cv::Size size = ClaimedStillSize(jpeg_.image_width, jpeg_.image_height);
    int64_t samples = 0;
    for (const auto& component : Components()) {
      samples += int64_t{component.downsampled_width} * component.downsampled_height;
    }
    const int64_t coefficients = jpeg_has_multiple_scans(&jpeg_) == TRUE ? samples * int64_t{sizeof(JCOEF)} : 0;
    const int64_t picture = IsPlanar() ? samples + PixelCount(size) / 2 : Canvas::Bytes(size, /*alpha=*/false);
    return StillHeader{.stored_size = size, .decoding_bytes = coefficients + picture};
  }

  Orientation ExifOrientation() const {
    for (jpeg_saved_marker_ptr saved = jpeg_.marker_list; saved != nullptr; saved = saved->next) {
      const std::string_view content = AsBytes(saved->data, saved->data_length);
      if (saved->marker != kExifMarker || !content.starts_with("Exif")) continue;
      if (const std::optional<Orientation> found = OrientationOfExif(Slice(content, 6))) return *found;
    }
    return {};
  }

  ColorProfile Profile() {
    JOCTET* icc = nullptr;
    unsigned length = 0;
    Try([&] { jpeg_read_icc_profile(&jpeg_, &icc, &length); });
    const std::unique_ptr<JOCTET, decltype(&std::free)> owner(icc, std::free);
    return ColorProfile::FromIcc(AsBytes(icc, length));
  }

  // libjpeg warns of a scan that stops short, but not of missing ones. Arithmetic coding may stop anywhere.
  bool HasAllScans() const {
    return jpeg_.arith_code == FALSE && std::ranges::all_of(Components(), [&](const jpeg_component_info& component) {
             if (jpeg_.progressive_mode == FALSE) return component.quant_table != nullptr;
             const auto& missing_bits = jpeg_.coef_bits[&component - jpeg_.comp_info];
             return std::ranges::all_of(missing_bits, [](int count) { return count == 0; });
           });
  }

  // The components as they are stored, which spares converting them.
  absl::StatusOr<Picture> ReadPlanes(cv::Size size, const ColorProfile& profile) {
    Picture picture = {.format = jpeg_.num_components == 1 ? PixelFormat::kGray : PixelFormat::kI420, .size = size};
    const std::vector<PlaneShape> shapes = PlaneShapes(picture.format, size);
    std::array<cv::Mat, 3>& planes = picture.planes;
    std::ranges::transform(Components(), planes.begin(), PlaneWithRoom);
    std::array<std::array<JSAMPROW, size_t{MAX_SAMP_FACTOR} * DCTSIZE>, 3> rows{};
    std::array<JSAMPARRAY, 3> strip = {rows[0].data(), rows[1].data(), rows[2].data()};
    for (size_t number = 0; number < jpeg_.total_iMCU_rows; ++number) {
      for (size_t i = 0; i < shapes.size(); ++i) {
        const int height = jpeg_.comp_info[i].v_samp_factor * DCTSIZE;
        for (int y = 0; y < height; ++y) rows[i][y] = planes[i].data + (number * height + y) * planes[i].step[0];
      }
      if (!Try([&] { jpeg_read_raw_data(&jpeg_, strip.data(), jpeg_.max_v_samp_factor * DCTSIZE); })) return Failure();
    }
    for (size_t i = 0; i < shapes.size(); ++i) planes[i] = PlaneAtSize(planes[i], shapes[i].size);
    SrgbConverter(profile, CV_8UC(jpeg_.num_components)).ConvertPlanes(picture);
    return picture;
  }

  absl::StatusOr<Picture> ReadRows(cv::Size size, const ColorProfile& profile) {
    cv::Mat row(1, size.width, CV_8UC(jpeg_.output_components));
    Canvas canvas(size, row.type(), Alpha::kNone, profile);
    for (int y = 0; y < size.height; ++y) {
      if (!Try([&] { jpeg_read_scanlines(&jpeg_, &row.data, 1); })) return Failure();
      if (jpeg_.out_color_space == JCS_CMYK) cv::bitwise_not(row, row);  // JPEGs store inks inverted.
      canvas.Add(row);
    }
    return canvas.picture();
  }

  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf escape_{};
  int frame_marker_ = 0;
  bool ran_out_ = false, cancelled_ = false;
  std::unique_ptr<StillDecoder> rare_;
};

}  // namespace

std::unique_ptr<StillDecoder> NewJpegDecoder() { return std::make_unique<JpegDecoder>(); }

}  // namespace fovea
