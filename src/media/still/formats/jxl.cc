// JPEG XL, through libjxl.
#include <string>
#include <utility>

#include <jxl/decode_cxx.h>
#include <jxl/encode.h>
#include <jxl/version.h>

#include "src/media/read/orientation.h"
#include "src/media/still/bytes.h"
#include "src/media/still/canvas.h"
#include "src/media/still/formats.h"

namespace fovea {
namespace {

// Calls one of libjxl's functions on the colours of the decoded pixels. Before 0.9 they take an unused argument.
bool AskForJxlColors(auto* function, const JxlDecoder* decoder, auto... results) {
#if JPEGXL_NUMERIC_VERSION < JPEGXL_COMPUTE_NUMERIC_VERSION(0, 9, 0)
  return function(decoder, nullptr, JXL_COLOR_PROFILE_TARGET_DATA, results...) == JXL_DEC_SUCCESS;
#else
  return function(decoder, JXL_COLOR_PROFILE_TARGET_DATA, results...) == JXL_DEC_SUCCESS;
#endif
}

// Without the boxes, between which it may be split.
std::string StartOfJxlCodestream(std::string_view file) {
  constexpr size_t kEnoughBytes = 1 << 20;
  if (file.starts_with("\xFF\x0A")) return std::string(file.substr(0, kEnoughBytes));
  std::string start;
  for (const auto& [name, content] : StillBoxesIn(file)) {
    if (name == "jxlc" || name == "jxlp") start += Slice(content, name == "jxlp" ? 4 : 0, kEnoughBytes - start.size());
  }
  return start;
}

// The first frame's header follows the colours. Empty if they cannot be read.
std::string_view FirstJxlFrame(std::string_view codestream) {
  const JxlDecoderPtr decoder = JxlDecoderMake(nullptr);
  if (!decoder) throw std::bad_alloc();
  JxlDecoderSubscribeEvents(decoder.get(), JXL_DEC_COLOR_ENCODING);
  JxlDecoderSetInput(decoder.get(), Unsigned(codestream), codestream.size());
  if (JxlDecoderProcessInput(decoder.get()) != JXL_DEC_COLOR_ENCODING) return {};
  return codestream.substr(codestream.size() - JxlDecoderReleaseInput(decoder.get()));
}

// Whether a JPEG XL file is coded as photos usually are: one lossy (VarDCT) frame, in one pass, without noise or
// further channels. libjxl decodes those group by group, in a fraction of the memory, but does not tell which they are.
bool IsPlainJxlPhoto(std::string_view file, const JxlBasicInfo& info) {
  if (info.have_preview == JXL_TRUE || info.num_extra_channels > 0) return false;
  const std::string codestream = StartOfJxlCodestream(file);
  const std::string_view frame = FirstJxlFrame(codestream);
  if (frame.empty()) return false;
  uint32_t bits = LittleEndianAt(frame, 0, 4);
  const auto take = [&](int count) { return std::exchange(bits, bits >> count) % (1U << count); };

  if (take(1) == 1) return true;                   // All is at its default.
  if (take(2) != 0 || take(1) != 0) return false;  // It only serves another frame, or it is modular.
  // The only flag that costs no memory is 128, which a recompressed JPEG has. It is coded as 17 and eight bits more.
  if (const uint32_t coding = take(2); coding != 0 && (coding != 2 || 17 + take(8) != 128)) return false;
  const bool xyb = info.uses_original_profile == JXL_FALSE;
  if (!xyb && take(1) == 1) take(6);  // The subsampling of YCbCr.
  take(xyb ? 2 + 6 : 2);              // The upsampling, and the scales of X and B.
  return take(2) == 0;                // One pass.
}

class JpegXlDecoder : public StillDecoder {
 public:
  // Walks the frames' headers, which costs no decoding.
  absl::StatusOr<StillHeader> ReadHeader(std::string_view bytes) override {
    file_ = bytes;
    const JxlDecoderPtr decoder = Start(JXL_DEC_BASIC_INFO | JXL_DEC_FRAME, /*whole_frames=*/false);
    FOVEA_RETURN_IF_ERROR(Await(*decoder, JXL_DEC_BASIC_INFO));
    JxlDecoderGetBasicInfo(decoder.get(), &info_);
    for (size_t i = 0; i < info_.num_extra_channels; ++i) {
      JxlExtraChannelInfo channel{};
      JxlDecoderGetExtraChannelInfo(decoder.get(), i, &channel);
      if (channel.type == JXL_CHANNEL_BLACK) return UnsupportedStill("JPEG XL", "CMYK");
    }
    const cv::Size size = ClaimedStillSize(info_.xsize, info_.ysize);
    StillHeader header = {.stored_size = size,
                          .orientation = OrientationOfExifCode(info_.orientation).value_or(Orientation()),
                          .largest_part = size};
    // A frame's header grows with its size, so a size that no limit admits ends the walk.
    constexpr int64_t kHopelessPixels = int64_t{1} << 30;
    int64_t frames = 0;
    for (JxlFrameHeader frame{}; frame.is_last == JXL_FALSE && PixelCount(header.largest_part) < kHopelessPixels;) {
      FOVEA_RETURN_IF_ERROR(Await(*decoder, JXL_DEC_FRAME));
      JxlDecoderGetFrameHeader(decoder.get(), &frame);
      ++frames;
      const cv::Size layer = ClaimedStillSize(frame.layer_info.xsize, frame.layer_info.ysize);
      if (PixelCount(layer) > PixelCount(header.largest_part)) header.largest_part = layer;
      if (info_.have_animation == JXL_TRUE && (frame.duration > 0 || frame.is_last == JXL_TRUE)) {
        header.durations.push_back(DurationOf(frame.duration));
      }
    }
    header.decoding_bytes = DecodingBytes(header, frames);
    const int64_t channels = 3 + info_.num_extra_channels;
    if (channels > 16) return UnsupportedStill("JPEG XL", fmt::format("{} channels", channels));
    return header;
  }

  absl::StatusOr<Picture> Decode(const StillHeader& header) override {
    if (!decoder_) {
      decoder_ = Start(JXL_DEC_COLOR_ENCODING | JXL_DEC_FULL_IMAGE, /*whole_frames=*/true);
      FOVEA_RETURN_IF_ERROR(Await(*decoder_, JXL_DEC_COLOR_ENCODING));
      profile_ = ChooseColors();
    }
    const bool deep = info_.bits_per_sample > 8, has_alpha = info_.alpha_bits > 0;
    const JxlPixelFormat format = {info_.num_color_channels + (has_alpha ? 1 : 0),
                                   deep ? JXL_TYPE_UINT16 : JXL_TYPE_UINT8, JXL_NATIVE_ENDIAN};
    FOVEA_RETURN_IF_ERROR(Await(*decoder_, JXL_DEC_NEED_IMAGE_OUT_BUFFER));
    const cv::Mat pixels(header.stored_size, CV_MAKETYPE(deep ? CV_16U : CV_8U, static_cast<int>(format.num_channels)));
    JxlDecoderSetImageOutBuffer(decoder_.get(), &format, pixels.data, pixels.total() * pixels.elemSize());
    FOVEA_RETURN_IF_ERROR(Await(*decoder_, JXL_DEC_FULL_IMAGE));
    if (header.durations.size() < 2) decoder_.reset();  // Frees its memory before the canvas takes its own.

    const Alpha alpha = info_.alpha_premultiplied == JXL_TRUE ? Alpha::kPremultiplied : Alpha::kStraight;
    Canvas canvas(pixels.size(), pixels.type(), has_alpha ? alpha : Alpha::kNone, profile_);
    canvas.Add(pixels);
    return canvas.picture();
  }

 private:
  int64_t DecodingBytes(const StillHeader& header, int64_t frames) const {
    constexpr int64_t kMaxKeptFrames = 4;
    const int64_t pixels = PixelCount(header.largest_part),
                  canvas = Canvas::Bytes(header.stored_size, info_.alpha_bits > 0);
    const int64_t channels = 3 + info_.num_extra_channels, given = channels * (info_.bits_per_sample > 8 ? 2 : 1);
    // Only 8 bits of RGB go straight to the caller. All else passes through a whole picture of floats.
    const bool direct = given == 3 && info_.num_color_channels == 3;
    const int64_t floats = 4 * channels * ((direct ? 0 : 1) + std::min(frames - 1, kMaxKeptFrames));
    // A plain photo keeps only its groups' borders. Others are held as integers, and in part twice.
    const int64_t coded = frames == 1 && IsPlainJxlPhoto(file_, info_) ? pixels * 7 / 5 : 7 * channels * pixels;
    return (given + floats) * pixels + coded + canvas;
  }

  JxlDecoderPtr Start(int events, bool whole_frames) const {
    JxlDecoderPtr decoder = JxlDecoderMake(nullptr);
    if (!decoder) throw std::bad_alloc();
    JxlDecoderSubscribeEvents(decoder.get(), events);
    JxlDecoderSetKeepOrientation(decoder.get(), JXL_TRUE);
    JxlDecoderSetCoalescing(decoder.get(), whole_frames ? JXL_TRUE : JXL_FALSE);
    JxlDecoderSetInput(decoder.get(), Unsigned(file_), file_.size());
    return decoder;
  }

  static absl::Status Await(JxlDecoder& decoder, JxlDecoderStatus event) {
    const JxlDecoderStatus found = JxlDecoderProcessInput(&decoder);
    if (found == event) return absl::OkStatus();
    return DamagedStill("JPEG XL",
                        found == JXL_DEC_NEED_MORE_INPUT ? "its data ends too soon" : "it cannot be decoded");
  }

  Timestamp DurationOf(uint32_t ticks) const {
    constexpr double kLongestSeconds = 24 * 3600;
    const double seconds = 1.0 * ticks * info_.animation.tps_denominator / info_.animation.tps_numerator;
    return std::chrono::round<Timestamp>(std::chrono::duration<double>(std::min(seconds, kLongestSeconds)));
  }

  ColorProfile ChooseColors() {
    JxlColorEncoding colors{};
    if (AskForJxlColors(JxlDecoderGetColorAsEncodedProfile, decoder_.get(), &colors) &&
        (colors.transfer_function == JXL_TRANSFER_FUNCTION_PQ ||
         colors.transfer_function == JXL_TRANSFER_FUNCTION_HLG)) {
      // Its numbers are those of H.273, but for P3, whose white it names apart.
      const bool display_p3 = colors.primaries == JXL_PRIMARIES_P3 && colors.white_point == JXL_WHITE_POINT_D65;
      return ColorProfile::FromCodePoints(display_p3 ? 12 : colors.primaries, colors.transfer_function);
    }
    if (info_.uses_original_profile == JXL_FALSE) {  // A lossy picture can be decoded straight to sRGB.
      JxlColorEncodingSetToSRGB(&colors, info_.num_color_channels == 1 ? JXL_TRUE : JXL_FALSE);
      JxlDecoderSetPreferredColorProfile(decoder_.get(), &colors);
    }
    size_t length = 0;
    if (!AskForJxlColors(JxlDecoderGetICCProfileSize, decoder_.get(), &length)) return {};
    std::vector<uint8_t> icc(length);
    AskForJxlColors(JxlDecoderGetColorAsICCProfile, decoder_.get(), icc.data(), length);
    return ColorProfile::FromIcc(AsBytes(icc.data(), length));
  }

  std::string_view file_;
  JxlBasicInfo info_{};
  JxlDecoderPtr decoder_;
  ColorProfile profile_;
};

}  // namespace

std::unique_ptr<StillDecoder> NewJxlDecoder() { return std::make_unique<JpegXlDecoder>(); }

}  // namespace fovea
