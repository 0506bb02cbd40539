#include "src/payload/points.h"

#include <algorithm>
#include <cstring>

#include "fovea/base/limits.h"
#include "fovea/base/status.h"

namespace fovea {
namespace {

template <typename Proto>
absl::StatusOr<cv::Mat1b> GrayFromProto(const Proto& proto, const std::string& bytes) {
  FOVEA_RETURN_IF_ERROR(FrameLimits().Check(proto.width(), proto.height()));
  if (bytes.size() != size_t{proto.width()} * proto.height()) {
    return InvalidArgument("{}x{} pixels have {} bytes, not one each", proto.width(), proto.height(), bytes.size());
  }
  cv::Mat1b gray(static_cast<int>(proto.height()), static_cast<int>(proto.width()));
  std::memcpy(gray.data, bytes.data(), bytes.size());
  return gray;
}

absl::StatusOr<RememberedPoint> PointFromProto(const v1::RememberedPoint& proto) {
  FOVEA_RETURN_IF_ERROR(CheckPointLabel(proto.label()));
  if (proto.octaves_size() != kOctaves)
    return InvalidArgument("it has {} octaves, not {}", proto.octaves_size(), kOctaves);
  Appearance appearance{
      .position = {proto.x(), proto.y()}, .centre = {proto.view_x(), proto.view_y()}, .acuity = proto.acuity()};
  for (int i = 0; i < kOctaves; ++i) {
    const v1::RememberedPoint::Octave& octave = proto.octaves(i);
    const absl::StatusOr<cv::Mat1b> pixels = GrayFromProto(octave, octave.pixels());
    if (!pixels.ok()) return InvalidArgument("octave {}: {}", i, Message(pixels.status()));
    appearance.octaves[i] = {*pixels,
                             {cv::saturate_cast<int>(1.0 * octave.left()), cv::saturate_cast<int>(1.0 * octave.top())}};
  }
  return RememberedPoint::From(std::move(appearance));
}

}  // namespace

absl::Status CheckPointCount(int count, int limit) {
  if (count == 0) return InvalidArgument("there are no points; give at least one");
  if (count <= limit) return absl::OkStatus();
  return ResourceExhausted("there are {} points; the limit is {}: split them, or raise the limit on points", count,
                           limit);
}

absl::Status CheckPointLabel(std::string_view label) {
  constexpr size_t kMaxLabelBytes = 64;
  if (label.size() > kMaxLabelBytes) {
    return InvalidArgument("the label has {} bytes; the limit is {}", label.size(), kMaxLabelBytes);
  }
  if (std::ranges::any_of(label, [](unsigned char c) { return c < ' ' || c == 0x7F; })) {
    return InvalidArgument("the label has a control character; use one line of plain text");
  }
  return absl::OkStatus();
}

v1::RememberedPoint ToProto(const RememberedPoint& point, const std::string& label) {
  const Appearance& appearance = point.appearance();
  v1::RememberedPoint proto;
  proto.set_x(appearance.position.x);
  proto.set_y(appearance.position.y);
  proto.set_label(label);
  proto.set_view_x(appearance.centre.x);
  proto.set_view_y(appearance.centre.y);
  proto.set_acuity(appearance.acuity);
  for (const auto& [pixels, origin] : appearance.octaves) {
    v1::RememberedPoint::Octave& octave = *proto.add_octaves();
    octave.set_left(origin.x);
    octave.set_top(origin.y);
    octave.set_width(pixels.cols);
    octave.set_height(pixels.rows);
    for (int y = 0; y < pixels.rows; ++y) octave.mutable_pixels()->append(pixels.ptr<char>(y), pixels.cols);
  }
  return proto;
}

absl::StatusOr<std::vector<RememberedPoint>> FromProto(const v1::RememberedPoints& points, int limit) {
  FOVEA_RETURN_IF_ERROR(CheckPointCount(points.points_size(), limit));
  std::vector<RememberedPoint> result;
  for (const v1::RememberedPoint& proto : points.points()) {
    absl::StatusOr<RememberedPoint> point = PointFromProto(proto);
    FOVEA_RETURN_IF_ERROR(WithContext(point.status(), fmt::format("points[{}]", result.size())));
    result.push_back(*std::move(point));
  }
  return result;
}

absl::Status CheckUniformShare(float share) {
  if (share >= LogPolarSensor::kMinShare && share <= LogPolarSensor::kMaxShare) return absl::OkStatus();
  return InvalidArgument("uniform_share is {}; it must be from {} to {}", share, LogPolarSensor::kMinShare,
                         LogPolarSensor::kMaxShare);
}

absl::StatusOr<float> FromProto(const v1::LogPolarSensor& sensor) {
  const float share = sensor.uniform_share() == 0 ? LogPolarSensor::kDefaultShare : sensor.uniform_share();
  FOVEA_RETURN_IF_ERROR(CheckUniformShare(share));
  return share;
}

v1::DistanceImage DistanceImageToProto(const Map& image) {
  cv::Mat1b bytes;
  image.convertTo(bytes, CV_8U, 255);
  v1::DistanceImage proto;
  proto.set_width(bytes.cols);
  proto.set_height(bytes.rows);
  proto.set_values(bytes.ptr<char>(), bytes.total());
  return proto;
}

absl::StatusOr<cv::Mat1b> FromProto(const v1::DistanceImage& image) { return GrayFromProto(image, image.values()); }

}  // namespace fovea
