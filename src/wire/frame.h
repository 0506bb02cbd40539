// Reading the frames that a client has sent. Errors name the field, its value and what is allowed.
#pragma once

#include <memory>

#include <absl/status/statusor.h>

#include "fovea/base/limits.h"
#include "fovea/wire/convert.h"

namespace fovea {

// The most video packets that a server leaves unanswered while it waits for more: more than any codec holds back.
inline constexpr size_t kMaxHeldPackets = 32;

// Past this, the size of a picture as it is displayed could overflow.
inline constexpr int kMaxSourceSide = 1 << 20;

absl::StatusOr<Timestamp> TimeFromProto(const v1::Frame& frame);

// It checks the limits before it copies the samples.
absl::StatusOr<Sound> SoundFromProto(const v1::Sound& sound);

// The raw pixels of `frame`, which the picture keeps alive. It checks that size, strides and bytes agree.
absl::StatusOr<Picture> PixelsFromProto(std::shared_ptr<const v1::Frame> frame, const FrameLimits& limits);

// The picture with what the frame says of its geometry and colour, in place of what it says itself.
absl::StatusOr<Picture> AsDescribed(Picture picture, const v1::Frame& frame);

}  // namespace fovea
