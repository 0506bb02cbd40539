#include "src/media/still/formats.h"

#include <array>

#include "src/media/still/bytes.h"

namespace fovea {
namespace {

using namespace std::string_view_literals;

template <typename T>
bool IsAmong(T value, std::initializer_list<T> choices) {
  return std::ranges::find(choices, value) != choices.end();
}

bool BeginsAvif(std::string_view head) {
  if (!HasAt(head, 4, "ftyp")) return false;
  const std::string_view box = head.substr(0, std::min<size_t>(BigEndianAt(head, 0, 4), kSignatureBytes));
  for (size_t brand = 8; brand < box.size(); brand += 4) {
    if (HasAt(box, brand, "avif") || HasAt(box, brand, "avis")) return true;
  }
  return false;
}

// A sequence has another main brand, and is a video.
bool BeginsHeif(std::string_view head) { return HasAt(head, 4, "ftyphei") || HasAt(head, 4, "ftypmif"); }

bool BeginsJxl(std::string_view head) {
  return head.starts_with("\xFF\x0A") || head.starts_with("\0\0\0\x0CJXL \r\n\x87\n"sv);
}

bool BeginsTiff(std::string_view head) {
  return IsAmong(head.substr(0, 4), {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv});
}

bool BeginsBmp(std::string_view head) {
  return head.starts_with("BM") && IsAmong(LittleEndianAt(head, 14, 4), {12U, 16U, 40U, 52U, 56U, 64U, 108U, 124U});
}

bool BeginsPnm(std::string_view head) {
  return head.size() > 2 && head[0] == 'P' && head[1] >= '1' && head[1] <= '7' &&
         IsAmong(head[2], {'\n', '\r', ' ', '\t'});
}

// MPEG streams can start with the same four bytes, so the first entry must make sense too.
bool BeginsIco(std::string_view head) {
  const uint32_t count = LittleEndianAt(head, 4, 2), offset = LittleEndianAt(head, 18, 4);
  return head.starts_with("\0\0\1\0"sv) && count > 0 && count < 256 && LittleEndianAt(head, 10, 2) <= 1 &&
         offset >= 6 + 16 * count && offset < 1U << 24;
}

// TGA has no signature, only a header with few valid values.
bool BeginsTga(std::string_view head) {
  const auto field = [&](size_t at, size_t length = 1) { return LittleEndianAt(head, at, length); };
  const bool mapped = field(1) == 1 && IsAmong(field(2), {1U, 9U}) && field(5, 2) > 0 && field(16) == 8 &&
                      IsAmong(field(7), {15U, 16U, 24U, 32U});
  const bool direct = field(1) == 0 && IsAmong(field(2), {2U, 3U, 10U, 11U}) && field(3, 4) == 0 &&
                      IsAmong(field(16), {8U, 15U, 16U, 24U, 32U});
  return (mapped || direct) && field(12, 2) > 0 && field(14, 2) > 0 && field(17) < 64;
}

// Where a JPEG's pixels start. Any thumbnail lies before.
size_t FirstJpegScan(std::string_view jpeg) {
  size_t at = 2;
  while (HasAt(jpeg, at, "\xFF") && !HasAt(jpeg, at, "\xFF\xDA")) at += 2 + BigEndianAt(jpeg, at + 2, 2);
  return at < jpeg.size() ? at : 2;
}

bool JpegMayBeVideo(std::string_view file) {
  const size_t second = file.find(kJpegSignature, FirstJpegScan(file));
  return second != std::string_view::npos && IsNextFrame(file.substr(0, second), file.substr(second));
}

bool BmpMayBeVideo(std::string_view file) { return BeginsBmp(Slice(file, LittleEndianAt(file, 2, 4))); }

// The frames of a video have the same header.
bool PnmMayBeVideo(std::string_view file) { return file.find(file.substr(0, 7), 1) != std::string_view::npos; }

constexpr std::array<StillFormat, 12> kStillFormats = {{
    {"JPEG", [](std::string_view head) { return head.starts_with(kJpegSignature); }, NewJpegDecoder, JpegMayBeVideo},
    {"PNG", [](std::string_view head) { return head.starts_with(kPngSignature); }, NewPngDecoder, PngMayBeVideo},
    {"WebP", [](std::string_view head) { return head.starts_with("RIFF") && HasAt(head, 8, "WEBP"); }, NewWebpDecoder},
    {"AVIF", BeginsAvif, NewAvifDecoder},  // Before HEIF, of which it is a kind.
    {"HEIC", BeginsHeif, NewHeifDecoder},
    {"JPEG XL", BeginsJxl, NewJxlDecoder},
    {"TIFF", BeginsTiff, NewTiffDecoder},
    {"GIF", [](std::string_view head) { return head.starts_with("GIF8"); }, NewGifDecoder, GifMayBeVideo},
    {"BMP", BeginsBmp, NewBmpDecoder, BmpMayBeVideo},
    {"ICO", BeginsIco, NewIcoDecoder},
    {"PNM", BeginsPnm, NewPnmDecoder, PnmMayBeVideo},
    {"TGA", BeginsTga, NewTgaDecoder},
}};

absl::Status UnknownStillFormat() {
  std::string names;
  for (const StillFormat& format : kStillFormats) names.append(names.empty() ? "" : ", ").append(format.name);
  return InvalidArgument("the bytes are not a {} picture; send a file of one of these formats", names);
}

}  // namespace

const StillFormat* FindStillFormat(std::string_view head) {
  const auto* found =
      std::ranges::find_if(kStillFormats, [&](const StillFormat& format) { return format.begins(head); });
  return found == kStillFormats.end() ? nullptr : found;
}

absl::StatusOr<OpenStill> OpenStill::Of(std::string_view bytes) {
  const StillFormat* format = FindStillFormat(bytes);
  if (format == nullptr) return UnknownStillFormat();
  if (std::ssize(bytes) > kMaxStillFileBytes) {
    return ResourceExhausted("{} bytes are past the limit of {} for a still", bytes.size(), kMaxStillFileBytes);
  }
  OpenStill still;
  still.decoder_ = format->new_decoder();
  FOVEA_ASSIGN_OR_RETURN(still.header_, still.decoder_->ReadHeader(bytes));
  if (still.header_.stored_size.empty()) return DamagedStill(format->name, "it has no pixels");
  return still;
}

absl::Status OpenStill::CheckSize(const FrameLimits& limits) const {
  constexpr int64_t kUsualTilePixels = 1024 * 1024;  // Small pictures have such tiles too.
  FOVEA_RETURN_IF_ERROR(limits.Check(header_.stored_size.width, header_.stored_size.height));
  const cv::Size part = header_.largest_part;
  return PixelCount(part) > kUsualTilePixels ? limits.Check(part.width, part.height) : absl::OkStatus();
}

absl::StatusOr<Picture> OpenStill::Next(const FrameLimits& limits) {
  FOVEA_RETURN_IF_ERROR(CheckSize(limits));
  FOVEA_ASSIGN_OR_RETURN(Picture picture, decoder_->Decode(header_));
  picture.geometry = header_.geometry();
  return picture;
}

bool IsNextFrame(std::string_view first, std::string_view second) {
  if (first.starts_with(kJpegSignature)) {
    const std::string_view segments = first.substr(0, FirstJpegScan(first));
    if (segments.find("MPF\0"sv) != std::string_view::npos) return false;  // It announces further pictures.
    // Phones put them in a trailer of their own, behind the end of the photo.
    const bool has_trailer = !first.substr(0, first.find_last_not_of("\0\xFF\r\n"sv) + 1).ends_with("\xFF\xD9");
    if (has_trailer && segments.find("Exif\0"sv) != std::string_view::npos) return false;
  }
  const auto size_of = [](std::string_view bytes) {
    const absl::StatusOr<OpenStill> still = OpenStill::Of(bytes);
    return still.ok() ? still->header().stored_size : cv::Size();
  };
  return first.substr(0, 2) == second.substr(0, 2) && size_of(first) == size_of(second);
}

}  // namespace fovea
