#include "src/media/read/orientation.h"

#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <numbers>

#include "src/media/still/formats.h"

namespace fovea {
namespace {

std::optional<Orientation> FromDisplayMatrix(std::span<const uint8_t> bytes) {
  std::array<int32_t, 9> matrix{};
  if (bytes.size() < sizeof(matrix)) return std::nullopt;
  std::memcpy(matrix.data(), bytes.data(), sizeof(matrix));
  // The first row is where the stored x axis points on the screen, and the second where the y axis does.
  const double right = matrix[0];
  const double down = matrix[1];
  const bool mirrored = right * matrix[4] < down * matrix[3];
  const double angle = std::atan2(down, mirrored ? -right : right);
  return Orientation{static_cast<int>(std::lround(angle / (std::numbers::pi / 2)) + 4) % 4, mirrored};
}

}  // namespace

std::optional<Orientation> OrientationOfExifCode(int64_t code) {
  constexpr std::array<Orientation, 8> kByCode = {
      {{0, false}, {0, true}, {2, false}, {2, true}, {1, true}, {1, false}, {3, true}, {3, false}}};
  if (code < 1 || code > std::ssize(kByCode)) return std::nullopt;
  return kByCode[code - 1];
}

// A TIFF file's directory may lie anywhere in it, where EXIF libraries look at the first 64 KiB alone.
std::optional<Orientation> OrientationOfExif(std::string_view block) {
  constexpr size_t kEntryBytes = 12, kOrientationTag = 274, kTypeShort = 3;
  const bool big_endian = block.starts_with("MM");
  const auto number = [&](size_t at, size_t bytes) {  // Zero past the end.
    size_t value = 0;
    if (at + bytes > block.size()) return value;
    for (size_t i = 0; i < bytes; ++i) {
      value = value << 8 | static_cast<uint8_t>(block[at + (big_endian ? i : bytes - 1 - i)]);
    }
    return value;
  };
  const size_t directory = number(4, 4);
  for (size_t i = 0, count = number(directory, 2); i < count; ++i) {
    const size_t entry = directory + 2 + i * kEntryBytes;
    if (number(entry, 2) != kOrientationTag) continue;
    return OrientationOfExifCode(static_cast<int64_t>(number(entry + 8, number(entry + 2, 2) == kTypeShort ? 2 : 4)));
  }
  return std::nullopt;
}

std::optional<Orientation> OrientationOf(const AVStream& stream) {
  return FromDisplayMatrix(SideDataOf(stream, AV_PKT_DATA_DISPLAYMATRIX));
}

std::optional<Orientation> OrientationOf(const AVFrame& frame) {
  if (const AVDictionaryEntry* exif = av_dict_get(frame.metadata, "Orientation", nullptr, 0)) {
    return OrientationOfExifCode(std::strtol(exif->value, nullptr, 10));
  }
  const AVFrameSideData* matrix = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  return matrix != nullptr ? FromDisplayMatrix({matrix->data, matrix->size}) : std::nullopt;
}

std::optional<Orientation> OrientationOfPng(std::string_view bytes) {
  const std::optional<std::string_view> exif = FindPngChunk(bytes, "eXIf");
  return exif ? OrientationOfExif(*exif) : std::nullopt;
}

}  // namespace fovea
