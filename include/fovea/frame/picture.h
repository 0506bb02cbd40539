// Pixels as a camera or a decoder gives them, with the metadata that is needed to display them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include <opencv2/core/mat.hpp>

#include "fovea/base/time.h"
#include "fovea/frame/sound.h"

namespace fovea {

// Eight bits a sample. The alpha of kBgra is ignored, since screen grabbers leave it undefined.
enum class PixelFormat { kI420, kNv12, kYuyv, kBgr, kRgb, kBgra, kGray };

enum class ColorMatrix { kBt601, kBt709, kBt2020 };
enum class ColorRange { kLimited, kFull };
enum class Transfer { kSdr, kHlg, kPq };  // HLG and PQ imply the primaries of BT.2020.

struct ColorSpace {
  ColorMatrix matrix = ColorMatrix::kBt601;  // YUV formats only.
  ColorRange range = ColorRange::kFull;      // YUV formats and gray only.
  Transfer transfer = Transfer::kSdr;
  bool display_p3 = false;  // SDR with wider primaries than BT.709's. Only the writers of video use it.

  // What players assume of a picture that does not say: limited range for YUV, and BT.709 from 720p up.
  static ColorSpace Untagged(PixelFormat format, cv::Size source_size);
  bool operator==(const ColorSpace&) const = default;
};

// How the stored picture becomes the displayed one: stretch by the pixel aspect, turn, then mirror.
struct Geometry {
  cv::Size source_size;     // As stored, before any shrinking.
  double pixel_aspect = 1;  // A stored pixel's width over its height.
  int quarter_turns = 0;    // Clockwise, 0 to 3.
  bool mirrored = false;    // Left and right change places.

  // The size in square pixels, upright. All of fovea's coordinates are pixels of a picture of this size.
  cv::Size DisplaySize() const;
  bool operator==(const Geometry&) const = default;
};

// Copies share the pixels, which nobody changes.
struct Picture {
  PixelFormat format = PixelFormat::kBgr;
  cv::Size size;                  // Of the pixels held: the source size, or less after shrinking.
  std::array<cv::Mat, 3> planes;  // As PlaneShapes() lists them.
  ColorSpace color;
  Geometry geometry;
  std::shared_ptr<const void> owner;  // Keeps alive the memory of planes that do not own it.

  cv::Mat1w deep_gray;  // All bits of a decoded gray picture that has more than eight: it may hold a map.
  cv::Mat1b opacity;    // Of a decoded still with transparent parts, which the planes show over mid grey.

  // An upright picture with square pixels, from a matrix of BGR, BGRA or gray.
  static Picture FromMat(const cv::Mat& pixels);

  int64_t ByteSize() const;
};

struct TimedPicture {
  Picture picture;
  Timestamp time{};
  Sound sound;  // Optional. It helps to tell which face talks.
};

struct PlaneShape {
  cv::Size size;
  int channels;  // Bytes an element. An element of YUYV is two pixels.
};
std::vector<PlaneShape> PlaneShapes(PixelFormat format, cv::Size size);

}  // namespace fovea
