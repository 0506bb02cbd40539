#include "src/media/orientation.h"

#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <numbers>

#include <libexif/exif-data.h>

#include "src/media/signature.h"

namespace fovea {
namespace {

std::optional<Orientation> FromExifCode(int64_t code) {
  constexpr std::array<Orientation, 8> kByCode = {
      {{0, false}, {0, true}, {2, false}, {2, true}, {1, true}, {1, false}, {3, true}, {3, false}}};
  if (code < 1 || code > std::ssize(kByCode)) return std::nullopt;
  return kByCode[code - 1];
}

std::optional<Orientation> FromDisplayMatrix(const uint8_t* bytes, size_t size) {
  std::array<int32_t, 9> matrix{};
  if (bytes == nullptr || size < sizeof(matrix)) return std::nullopt;
  std::memcpy(matrix.data(), bytes, sizeof(matrix));
  // The first row is where the stored x axis points on the screen, and the second where the y axis does.
  const double right = matrix[0];
  const double down = matrix[1];
  const bool mirrored = right * matrix[4] < down * matrix[3];
  const double angle = std::atan2(down, mirrored ? -right : right);
  return Orientation{static_cast<int>(std::lround(angle / (std::numbers::pi / 2)) + 4) % 4, mirrored};
}

}  // namespace

std::optional<Orientation> OrientationOfExif(std::string_view block) {
  const std::string marked = std::string("Exif\0\0", 6).append(block);
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(reinterpret_cast<const uint8_t*>(marked.data()), marked.size()), exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return std::nullopt;
  return FromExifCode(exif_get_short(entry->data, exif_data_get_byte_order(exif.get())));
}

std::optional<Orientation> OrientationOf(const AVStream& stream) {
  size_t size = 0;
  const uint8_t* matrix = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, &size);
  return FromDisplayMatrix(matrix, size);
}

std::optional<Orientation> OrientationOf(const AVFrame& frame) {
  if (const AVDictionaryEntry* exif = av_dict_get(frame.metadata, "Orientation", nullptr, 0)) {
    return FromExifCode(std::strtol(exif->value, nullptr, 10));
  }
  const AVFrameSideData* matrix = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  return matrix != nullptr ? FromDisplayMatrix(matrix->data, matrix->size) : std::nullopt;
}

std::optional<Orientation> OrientationOfPng(std::string_view bytes) {
  const std::optional<std::string_view> exif = FindPngChunk(bytes, "eXIf");
  return exif ? OrientationOfExif(*exif) : std::nullopt;
}

}  // namespace fovea
