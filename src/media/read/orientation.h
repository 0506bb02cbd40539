// The ways in which a file says how to turn its pictures.
#pragma once

#include <optional>
#include <string_view>

#include "src/media/libav/libav.h"

namespace fovea {

// As in Geometry: turn clockwise, then mirror.
struct Orientation {
  int quarter_turns = 0;
  bool mirrored = false;
};

// Each gives nothing if its source does not say. Other angles are rounded to quarter turns.
std::optional<Orientation> OrientationOf(const AVStream& stream);
std::optional<Orientation> OrientationOf(const AVFrame& frame);
std::optional<Orientation> OrientationOfExifCode(int64_t code);        // EXIF, TIFF and JPEG XL use the same eight.
std::optional<Orientation> OrientationOfExif(std::string_view block);  // From its TIFF header on.
std::optional<Orientation> OrientationOfPng(std::string_view bytes);   // An old libav passes over its EXIF chunk.

}  // namespace fovea
