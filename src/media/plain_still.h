// The common kinds of JPEG and PNG, decoded without libav, which takes longer to load than a photo does to analyse.
// Each function gives nothing for a picture that it cannot judge, or one past the limits: libav has the word on those.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fovea/base/limits.h"
#include "fovea/frame/picture.h"

namespace fovea {

struct PlainStill {
  Picture picture;
  size_t length = 0;     // Of its bytes. Something else may follow them.
  bool damaged = false;  // Then there is no picture. libav must not be asked: it would make up what is lost.
};

// Gray or YCbCr, with square pixels.
std::optional<PlainStill> DecodePlainJpeg(std::string_view bytes, const FrameLimits& limits);

// Of at most 8 bits a sample, with square pixels, and not animated.
std::optional<PlainStill> DecodePlainPng(std::string_view bytes, const FrameLimits& limits);

// Either of them.
std::optional<PlainStill> DecodePlainStill(std::string_view bytes, const FrameLimits& limits);

// The picture of a regular file that holds either of them, and is no video of such pictures.
std::optional<Picture> ReadPlainStill(const std::string& path, const FrameLimits& limits);

}  // namespace fovea
