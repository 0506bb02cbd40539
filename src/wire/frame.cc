#include "src/wire/frame.h"

#include <cmath>
#include <cstring>

#include "fovea/base/status.h"
#include "src/frame/sound_limits.h"
#include "src/wire/enums.h"

namespace fovea {

static_assert(InStep(PixelFormat::kGray, v1::PixelFormat_MAX) && InStep(ColorMatrix::kBt2020, v1::ColorMatrix_MAX) &&
              InStep(ColorRange::kFull, v1::ColorRange_MAX) && InStep(Transfer::kPq, v1::Transfer_MAX));

namespace {

absl::StatusOr<Timestamp> TimeOfField(double seconds, std::string_view field) {
  constexpr double kMaxSeconds = 1e12;
  if (!(std::abs(seconds) <= kMaxSeconds)) {
    return InvalidArgument("{} is {}; it must be in seconds, within {:g} of 0", field, seconds, kMaxSeconds);
  }
  return std::chrono::round<Timestamp>(std::chrono::duration<double>(seconds));
}

}  // namespace

absl::StatusOr<Timestamp> TimeFromProto(const v1::Frame& frame) {
  return TimeOfField(frame.time_seconds(), "time_seconds");
}

absl::StatusOr<Sound> SoundFromProto(const v1::Sound& sound) {
  const std::string& bytes = sound.samples();
  if (bytes.empty()) return Sound();
  if (bytes.size() % sizeof(int16_t) != 0) {
    return InvalidArgument("sound.samples has {} bytes, but each sample takes two; send 16-bit samples", bytes.size());
  }
  const uint32_t channels = std::max(sound.channels(), 1U);
  FOVEA_RETURN_IF_ERROR(CheckSound(sound.rate(), channels, std::ssize(bytes) / 2));
  FOVEA_ASSIGN_OR_RETURN(const Timestamp start, TimeOfField(sound.start_seconds(), "sound.start_seconds"));
  std::vector<int16_t> samples(bytes.size() / sizeof(int16_t));
  std::memcpy(samples.data(), bytes.data(), bytes.size());
  return Sound{std::move(samples), static_cast<int>(sound.rate()), static_cast<int>(channels), start};
}

absl::StatusOr<Picture> PixelsFromProto(std::shared_ptr<const v1::Frame> frame, const FrameLimits& limits) {
  const v1::RawPixels& pixels = frame->pixels();
  Picture picture;
  if (pixels.format() == v1::PIXEL_FORMAT_UNSPECIFIED) return InvalidArgument("pixels.format is required");
  FOVEA_RETURN_IF_ERROR(OverrideEnum(picture.format, pixels.format(), v1::PixelFormat_MAX, "pixels.format"));
  FOVEA_RETURN_IF_ERROR(limits.Check(pixels.width(), pixels.height()));
  picture.size = picture.geometry.source_size = {static_cast<int>(pixels.width()), static_cast<int>(pixels.height())};

  const std::vector<PlaneShape> shapes = PlaneShapes(picture.format, picture.size);
  const std::string& format_name = v1::PixelFormat_Name(pixels.format());
  if (!pixels.strides().empty() && pixels.strides_size() != std::ssize(shapes)) {
    return InvalidArgument("pixels.strides has {} values, but {} has {} planes; give one for each, or none",
                           pixels.strides_size(), format_name, shapes.size());
  }
  std::vector<int64_t> strides;
  int64_t padded_bytes = 0;
  int64_t last_padding = 0;
  for (int i = 0; i < std::ssize(shapes); ++i) {
    const int64_t row_bytes = int64_t{shapes[i].size.width} * shapes[i].channels;
    strides.push_back(pixels.strides().empty() ? row_bytes : pixels.strides(i));
    if (strides[i] < row_bytes || strides[i] > std::numeric_limits<int>::max()) {
      return InvalidArgument("pixels.strides[{}] is {}, but a row of that plane takes {} bytes", i, strides[i],
                             row_bytes);
    }
    padded_bytes += strides[i] * shapes[i].size.height;
    last_padding = strides[i] - row_bytes;
  }
  const int64_t bytes = std::ssize(pixels.data());
  if (bytes != padded_bytes && bytes != padded_bytes - last_padding) {
    return InvalidArgument(
        "pixels.data has {} bytes, but {}x{} {} takes {}; check the size, the format and the strides", bytes,
        pixels.width(), pixels.height(), format_name, padded_bytes);
  }

  int64_t offset = 0;
  for (size_t i = 0; i < shapes.size(); ++i) {
    char* start = const_cast<char*>(pixels.data().data()) + offset;  // OpenCV has no matrix of constant data.
    picture.planes.at(i) = cv::Mat(shapes[i].size, CV_8UC(shapes[i].channels), start, strides[i]);
    offset += strides[i] * shapes[i].size.height;
  }
  picture.owner = frame;
  // The usual colours follow from the source's size, so that shrinking does not change them.
  FOVEA_ASSIGN_OR_RETURN(const Picture described, AsDescribed(picture, *frame));
  picture.color = ColorSpace::Untagged(picture.format, described.geometry.source_size);
  return AsDescribed(std::move(picture), *frame);
}

absl::StatusOr<Picture> AsDescribed(Picture picture, const v1::Frame& frame) {
  Geometry& geometry = picture.geometry;
  if (frame.source_width() != 0 || frame.source_height() != 0) {
    const auto [shorter, longer] = std::minmax({frame.source_width(), frame.source_height()});
    if (shorter == 0 || longer > kMaxSourceSide) {
      return InvalidArgument("source_width and source_height are {} and {}; set both, from 1 to {}, or neither",
                             frame.source_width(), frame.source_height(), kMaxSourceSide);
    }
    geometry.source_size = {static_cast<int>(frame.source_width()), static_cast<int>(frame.source_height())};
  }
  if (frame.pixel_aspect() != 0) geometry.pixel_aspect = frame.pixel_aspect();
  if (!(geometry.pixel_aspect >= 1.0 / 16 && geometry.pixel_aspect <= 16)) {
    return InvalidArgument("pixel_aspect is {}; it must be from 1/16 to 16", geometry.pixel_aspect);
  }
  if (frame.rotation_degrees() % 90 != 0 || frame.rotation_degrees() > 270) {
    return InvalidArgument("rotation_degrees is {}; it must be 0, 90, 180 or 270", frame.rotation_degrees());
  }
  if (frame.rotation_degrees() != 0 || frame.mirrored()) {
    geometry.quarter_turns = static_cast<int>(frame.rotation_degrees() / 90);
    geometry.mirrored = frame.mirrored();
  }
  FOVEA_RETURN_IF_ERROR(OverrideEnum(picture.color.matrix, frame.color_matrix(), v1::ColorMatrix_MAX, "color_matrix"));
  FOVEA_RETURN_IF_ERROR(OverrideEnum(picture.color.range, frame.color_range(), v1::ColorRange_MAX, "color_range"));
  FOVEA_RETURN_IF_ERROR(OverrideEnum(picture.color.transfer, frame.transfer(), v1::Transfer_MAX, "transfer"));
  return picture;
}

}  // namespace fovea
