#include "fovea/wire/convert.h"

#include <bit>
#include <cstring>

#include "fovea/base/limits.h"
#include "fovea/base/status.h"
#include "fovea/frame/render.h"
#include "src/wire/enums.h"

namespace fovea {

static_assert(std::endian::native == std::endian::little);

v1::Frame ToProto(const TimedPicture& timed, uint32_t index) {
  const Picture& picture = timed.picture;
  v1::Frame frame;
  frame.set_index(index);
  frame.set_time_seconds(Seconds(timed.time));
  frame.set_source_width(picture.geometry.source_size.width);
  frame.set_source_height(picture.geometry.source_size.height);
  frame.set_pixel_aspect(picture.geometry.pixel_aspect);
  frame.set_rotation_degrees(90 * picture.geometry.quarter_turns);
  frame.set_mirrored(picture.geometry.mirrored);
  frame.set_color_matrix(ToWire<v1::ColorMatrix>(picture.color.matrix));
  frame.set_color_range(ToWire<v1::ColorRange>(picture.color.range));
  frame.set_transfer(ToWire<v1::Transfer>(picture.color.transfer));

  v1::RawPixels& pixels = *frame.mutable_pixels();
  pixels.set_format(ToWire<v1::PixelFormat>(picture.format));
  pixels.set_width(picture.size.width);
  pixels.set_height(picture.size.height);
  std::string& data = *pixels.mutable_data();
  data.reserve(picture.ByteSize());
  for (const cv::Mat& plane : picture.planes) {
    for (int y = 0; y < plane.rows; ++y) data.append(plane.ptr<char>(y), plane.cols * plane.elemSize());
  }

  if (const Sound& sound = timed.sound; !sound.samples.empty()) {
    v1::Sound& sent = *frame.mutable_sound();
    sent.set_samples(sound.samples.data(), sound.samples.size() * sizeof(int16_t));
    sent.set_rate(sound.rate);
    sent.set_channels(sound.channels);
    sent.set_start_seconds(Seconds(sound.start));
  }
  return frame;
}

v1::Frame ShrunkToProto(const TimedPicture& timed, int64_t long_side, uint32_t index) {
  return ToProto({Shrink(timed.picture, cv::saturate_cast<int>(long_side)), timed.time, timed.sound}, index);
}

v1::DensityMap ToProto(const Map& map) {
  const Map continuous = map.isContinuous() ? map : map.clone();
  v1::DensityMap proto;
  proto.set_width(map.cols);
  proto.set_height(map.rows);
  proto.set_values(continuous.ptr<char>(), map.total() * sizeof(float));
  return proto;
}

absl::StatusOr<Map> FromProto(const v1::DensityMap& map) {
  FOVEA_RETURN_IF_ERROR(FrameLimits().Check(map.width(), map.height()));
  const size_t bytes = sizeof(float) * map.width() * map.height();
  if (map.values().size() != bytes) {
    return InvalidArgument("the map has {} bytes of values, but {}x{} floats take {}", map.values().size(), map.width(),
                           map.height(), bytes);
  }
  Map result(static_cast<int>(map.height()), static_cast<int>(map.width()));
  std::memcpy(result.data, map.values().data(), bytes);
  return result;
}

v1::HumanGaze ToProto(std::span<const GazePoint> points) {
  v1::HumanGaze gaze;
  for (const GazePoint& point : points) {
    gaze.add_x(point.pixel.x);
    gaze.add_y(point.pixel.y);
    gaze.add_observer(point.observer);
  }
  return gaze;
}

absl::StatusOr<std::vector<GazePoint>> FromProto(const v1::HumanGaze& gaze, cv::Size display_size) {
  if (gaze.y_size() != gaze.x_size() || (gaze.observer_size() != gaze.x_size() && !gaze.observer().empty())) {
    return InvalidArgument("the gaze has {} x, {} y and {} observer values; give one of each for every point",
                           gaze.x_size(), gaze.y_size(), gaze.observer_size());
  }
  std::vector<GazePoint> points;
  for (int i = 0; i < gaze.x_size(); ++i) {
    const cv::Point2f pixel(gaze.x(i), gaze.y(i));
    if (!IsOnPicture(pixel, display_size)) {
      return InvalidArgument("the gaze point ({}, {}) is off the {}x{} picture; leave such points out", pixel.x,
                             pixel.y, display_size.width, display_size.height);
    }
    points.push_back({pixel, gaze.observer().empty() ? 0 : static_cast<int>(gaze.observer(i))});
  }
  return points;
}

v1::CropWindow ToCropWindow(const cv::Rect& window) {
  v1::CropWindow proto;
  proto.set_x(window.x);
  proto.set_y(window.y);
  proto.set_w(window.width);
  proto.set_h(window.height);
  return proto;
}

v1::Error ToProto(const absl::Status& status) {
  v1::Error error;
  error.set_code(status.raw_code());
  error.set_message(std::string(status.message()));
  return error;
}

absl::Status FromProto(const v1::Error& error) {
  return {static_cast<absl::StatusCode>(error.code()), error.message()};
}

}  // namespace fovea
