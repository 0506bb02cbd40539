// TIFF, through libtiff: the first page that is no thumbnail.
#include <cmath>
#include <functional>

#include <opencv2/core.hpp>

#include "src/media/read/orientation.h"
#include "src/media/still/bytes.h"
#include "src/media/still/canvas.h"
#include "src/media/still/formats.h"
#include "src/media/still/formats/tiff_file.h"

namespace fovea {
namespace {

// Samples that fill no whole byte or word, each into a word of its own.
cv::Mat UnpackedSamples(const uint8_t* packed, int count, int bits) {
  cv::Mat1w samples(1, count);
  uint32_t window = 0;
  int held = 0;
  for (uint16_t* sample = samples[0]; sample < samples[0] + count; ++sample) {
    for (; held < bits; held += 8) window = window << 8 | *packed++;
    held -= bits;
    *sample = (window >> held) % (1U << bits);
  }
  return samples;
}

class TiffDecoder : public StillDecoder {
 public:
  absl::StatusOr<StillHeader> ReadHeader(std::string_view bytes) override {
    TIFF* const tiff = file_.emplace(bytes).get();
    if (tiff == nullptr) return file_->Damage();
    FOVEA_RETURN_IF_ERROR(ChoosePage());
    FOVEA_RETURN_IF_ERROR(ReadLayout());
    const int64_t row_bytes = by_libtiff_ ? 4 * int64_t{size_.width} : RowBytes(PaddedWidth()) * planes_;
    if (row_bytes * block_.height > kMaxStillFileBytes) {
      return ResourceExhausted(
          "the picture is {}x{}, in strips past the limit of {} bytes; save it in tiles, or shrink it", size_.width,
          size_.height, kMaxStillFileBytes);
    }
    // A row of blocks, one more for the codec, and the deep samples of a gray picture.
    const int64_t working = (row_bytes + RowBytes(block_.width) * planes_) * block_.height;
    return StillHeader{.stored_size = size_,
                       .orientation = OrientationOfExifCode(Short(TIFFTAG_ORIENTATION, 1)).value_or(Orientation()),
                       .largest_part = ClaimedStillSize(PaddedWidth(), block_.height),
                       .decoding_bytes = Canvas::Bytes(size_, alpha_ != Alpha::kNone) + working +
                                         (colors_ == 1 ? 2 * PixelCount(size_) : 0)};
  }

  absl::StatusOr<Picture> Decode(const StillHeader& /*header*/) override {
    uint32_t length = 0;
    void* icc = nullptr;
    TIFFGetField(file_->get(), TIFFTAG_ICCPROFILE, &length, &icc);
    const ColorProfile profile = ColorProfile::FromIcc(AsBytes(icc, length));
    if (by_libtiff_) return DecodeByLibtiff(profile);

    FOVEA_ASSIGN_OR_RETURN(const double white, WhiteLevel());
    FOVEA_ASSIGN_OR_RETURN(const cv::Mat3w palette, Palette());
    const int depth = bits_ <= 8 && palette.empty() ? CV_8U : CV_16U;
    const int channels = (palette.empty() ? colors_ : 3) + (alpha_ == Alpha::kNone ? 0 : 1);
    Canvas canvas(size_, CV_MAKETYPE(depth, channels), alpha_, profile);
    cv::Mat row;
    FOVEA_RETURN_IF_ERROR(ForEachRow([&](std::vector<cv::Mat>& samples) {
      const cv::Mat from_palette = palette.empty() ? cv::Mat() : LookUp(samples[0], palette);
      for (cv::Mat& channel : samples) channel.convertTo(channel, depth, (depth == CV_8U ? 255 : 65535) / white);
      if (photometric_ == PHOTOMETRIC_MINISWHITE) cv::bitwise_not(samples[0], samples[0]);
      if (!palette.empty()) samples[0] = from_palette;
      cv::merge(samples, row);
      canvas.Add(row);
    }));
    return canvas.picture();
  }

 private:
  using RowUser = std::function<void(std::vector<cv::Mat>& channels)>;

  int Short(uint32_t tag, uint16_t if_missing) const { return file_->Field(tag, if_missing); }
  uint32_t Long(uint32_t tag, uint32_t if_missing = 0) const { return file_->Field(tag, if_missing); }
  int PaddedWidth() const { return cv::divUp(size_.width, block_.width) * block_.width; }
  int64_t RowBytes(int64_t width) const { return (width * (samples_ / planes_) * bits_ + 7) / 8; }

  absl::Status ChoosePage() {
    constexpr int kMaxThumbnails = 8;
    for (int skipped = 0; (Long(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0; ++skipped) {
      if (skipped == kMaxThumbnails || TIFFLastDirectory(file_->get()) != 0) {
        return UnsupportedStill("TIFF", "its pages are only previews, as in a camera's raw file");
      }
      if (TIFFReadDirectory(file_->get()) == 0) return file_->Damage();
    }
    return absl::OkStatus();
  }

  absl::Status ReadLayout() {
    constexpr int kMaxSamples = 8;
    TIFF* const tiff = file_->get();
    const int compression = Short(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (TIFFIsCODECConfigured(compression) == 0) return UnsupportedStill("TIFF", fmt::format("codec {}", compression));
    size_ = ClaimedStillSize(Long(TIFFTAG_IMAGEWIDTH), Long(TIFFTAG_IMAGELENGTH));
    block_ = TIFFIsTiled(tiff) != 0
                 ? ClaimedStillSize(Long(TIFFTAG_TILEWIDTH), Long(TIFFTAG_TILELENGTH))
                 : ClaimedStillSize(size_.width, std::min<uint32_t>(Long(TIFFTAG_ROWSPERSTRIP, ~0U), size_.height));
    samples_ = Short(TIFFTAG_SAMPLESPERPIXEL, 1);
    bits_ = Short(TIFFTAG_BITSPERSAMPLE, 1);
    if (size_.empty() || block_.empty() || samples_ == 0 || bits_ == 0) return DamagedStill("TIFF", "it has no pixels");
    planes_ = Short(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE ? samples_ : 1;
    photometric_ = Short(TIFFTAG_PHOTOMETRIC, samples_ < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (photometric_ == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && planes_ == 1) {
      TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      photometric_ = PHOTOMETRIC_RGB;
    }
    colors_ = photometric_ == PHOTOMETRIC_RGB ? 3 : photometric_ == PHOTOMETRIC_SEPARATED ? 4 : 1;
    by_libtiff_ = photometric_ > PHOTOMETRIC_PALETTE && photometric_ != PHOTOMETRIC_SEPARATED;
    if (std::array<char, 1024> why{}; by_libtiff_ && TIFFRGBAImageOK(tiff, why.data()) == 0) {
      return UnsupportedStill("TIFF", why.data());
    }
    depth_ = DepthOfSamples();
    const bool odd_palette = photometric_ == PHOTOMETRIC_PALETTE && depth_ != CV_8U && depth_ != CV_16U;
    if (samples_ < colors_ || samples_ > kMaxSamples || depth_ < 0 || odd_palette) {
      return UnsupportedStill("TIFF", fmt::format("{} samples of {} bits", samples_, bits_));
    }
    uint16_t extras = 0;
    const uint16_t* meanings = nullptr;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &meanings);
    if (extras > 0 && samples_ > colors_ && meanings[0] != EXTRASAMPLE_UNSPECIFIED) {
      alpha_ = meanings[0] == EXTRASAMPLE_ASSOCALPHA ? Alpha::kPremultiplied : Alpha::kStraight;
    }
    return absl::OkStatus();
  }

  // Negative if OpenCV has none.
  int DepthOfSamples() const {
    switch (Short(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)) {
      case SAMPLEFORMAT_IEEEFP:
        return bits_ == 16 ? CV_16F : bits_ == 32 ? CV_32F : bits_ == 64 ? CV_64F : -1;
      case SAMPLEFORMAT_INT:
        return bits_ == 8 ? CV_8S : bits_ == 16 ? CV_16S : bits_ == 32 ? CV_32S : -1;
      default:
        return bits_ == 8 ? CV_8U : bits_ <= 16 ? CV_16U : bits_ == 32 ? CV_32S : -1;
    }
  }

  // One row of one plane, with a channel for each sample.
  cv::Mat SamplesOf(uint8_t* row) const {
    const int count = size_.width * (samples_ / planes_);
    cv::Mat samples = bits_ % 8 == 0 ? cv::Mat(1, count, depth_, row) : UnpackedSamples(row, count, bits_);
    if (depth_ == CV_16F) samples.convertTo(samples, CV_32F);
    if (bits_ == 32 && Short(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT) == SAMPLEFORMAT_UINT) {
      cv::Mat1d numbers(1, count);  // OpenCV has no unsigned numbers of this size.
      std::copy_n(samples.ptr<uint32_t>(), count, numbers[0]);
      samples = numbers;
    }
    return samples.reshape(samples_ / planes_);
  }

  // Decodes the strip, or the row of tiles, that starts at row `top`.
  absl::Status ReadBand(int top, int plane, cv::Mat1b& band) {
    TIFF* const tiff = file_->get();
    const int block_bytes = static_cast<int>(RowBytes(block_.width));
    band.create(block_.height, block_bytes * (PaddedWidth() / block_.width));
    cv::Mat1b block = band.cols == block_bytes ? band : cv::Mat1b(block_.height, block_bytes);
    const auto room = static_cast<tmsize_t>(block.total());
    for (int column = 0; column * block_.width < size_.width; ++column) {
      const tmsize_t read =
          TIFFIsTiled(tiff) != 0
              ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, column * block_.width, top, 0, plane), block.data, room)
              : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block.data, room);
      const int64_t needed = int64_t{block_bytes} * std::min(block_.height, size_.height - top);
      if (read < needed || file_->concealed_damage()) return file_->Damage();
      block.copyTo(band.colRange(column * block_bytes, (column + 1) * block_bytes));
    }
    return absl::OkStatus();
  }

  // Gives the colours and the alpha.
  absl::Status ForEachRow(const RowUser& use) {
    std::vector<cv::Mat1b> bands(planes_);
    for (int y = 0; y < size_.height; ++y) {
      std::vector<cv::Mat> channels;
      for (int plane = 0; plane < planes_; ++plane) {
        if (y % block_.height == 0) FOVEA_RETURN_IF_ERROR(ReadBand(y, plane, bands[plane]));
        std::vector<cv::Mat> of_plane;
        cv::split(SamplesOf(bands[plane][y % block_.height]), of_plane);
        channels.insert(channels.end(), of_plane.begin(), of_plane.end());
      }
      channels.resize(colors_ + (alpha_ == Alpha::kNone ? 0 : 1));
      use(channels);
    }
    return absl::OkStatus();
  }

  // Gray floats and wide or signed integers are measurements with no agreed range, so their peak is white.
  absl::StatusOr<double> WhiteLevel() {
    const int format = Short(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    if (depth_ == CV_8U || depth_ == CV_16U || (format == SAMPLEFORMAT_UINT && colors_ > 1))
      return std::exp2(bits_) - 1;
    double white = 1;
    if (format == SAMPLEFORMAT_IEEEFP && colors_ > 1) return white;
    FOVEA_RETURN_IF_ERROR(ForEachRow([&](std::vector<cv::Mat>& channels) {
      for (const cv::Mat& channel : channels) {
        for (const double value : cv::Mat1d(channel)) white = std::isfinite(value) ? std::max(white, value) : white;
      }
    }));
    return white;
  }

  // Empty if the picture has none.
  absl::StatusOr<cv::Mat3w> Palette() const {
    cv::Mat3w palette;
    if (photometric_ != PHOTOMETRIC_PALETTE) return palette;
    const uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
    if (TIFFGetField(file_->get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 0) {
      return DamagedStill("TIFF", "its palette is missing");
    }
    for (int i = 0; i < 1 << bits_; ++i) palette.push_back(cv::Vec3w(red[i], green[i], blue[i]));
    if (cv::norm(palette, cv::NORM_INF) < 256) palette *= 257;  // Some programs write 8 bits.
    return palette;
  }

  static cv::Mat LookUp(const cv::Mat1w& indices, const cv::Mat3w& palette) {
    cv::Mat3w colors(indices.size());
    for (int x = 0; x < indices.cols; ++x) colors(0, x) = palette(indices(0, x), 0);
    return colors;
  }

  // libtiff turns YCbCr, Lab and LogLuv into 8 bits of RGB itself.
  absl::StatusOr<Picture> DecodeByLibtiff(const ColorProfile& profile) {
    TIFFRGBAImage image{};
    if (std::array<char, 1024> why{}; TIFFRGBAImageBegin(&image, file_->get(), /*stop_on_error=*/1, why.data()) == 0) {
      return UnsupportedStill("TIFF", why.data());
    }
    const std::unique_ptr<TIFFRGBAImage, decltype(&TIFFRGBAImageEnd)> owner(&image, TIFFRGBAImageEnd);
    image.req_orientation = image.orientation;
    cv::Mat4b band(block_.height, size_.width);
    Canvas canvas(size_, band.type(), Alpha::kPremultiplied, profile);
    for (; image.row_offset < size_.height; image.row_offset += block_.height) {
      const int rows = std::min(block_.height, size_.height - image.row_offset);
      if (TIFFRGBAImageGet(&image, band.ptr<uint32_t>(), size_.width, rows) == 0) return file_->Damage();
      canvas.Add(band.rowRange(0, rows));
    }
    return canvas.picture();
  }

  std::optional<TiffFile> file_;
  cv::Size size_, block_;  // A block is a strip or a tile.
  int samples_ = 1, colors_ = 1, planes_ = 1, bits_ = 8, depth_ = CV_8U, photometric_ = 0;
  Alpha alpha_ = Alpha::kNone;
  bool by_libtiff_ = false;
};

}  // namespace

std::unique_ptr<StillDecoder> NewTiffDecoder() { return std::make_unique<TiffDecoder>(); }

}  // namespace fovea
