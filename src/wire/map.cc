#include "src/wire/map.h"

#include <bit>
#include <cstring>

#include "fovea/base/limits.h"
#include "fovea/base/status.h"

namespace fovea {

static_assert(std::endian::native == std::endian::little);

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

}  // namespace fovea
