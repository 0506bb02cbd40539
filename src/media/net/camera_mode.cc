#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "fovea/base/status.h"
#include "src/media/net/camera.h"

namespace fovea {
namespace {

bool Meets(const CameraMode& mode, const CameraMode& wanted) {
  constexpr double kRateTolerance = 0.005;  // So 30 also names 29.97.
  return (wanted.format.empty() || mode.format == wanted.format) && (wanted.size.empty() || mode.size == wanted.size) &&
         (wanted.rate == 0 || mode.rate == 0 || std::abs(mode.rate / wanted.rate - 1) < kRateTolerance);
}

// As in "mjpeg 1280x720 at 30, 15; yuyv422 1280x720 at 10".
std::string ListModes(std::span<const CameraMode> modes) {
  std::string list;
  const CameraMode* previous = nullptr;
  for (const CameraMode& mode : modes) {
    const bool same = previous != nullptr && previous->format == mode.format && previous->size == mode.size;
    if (!same)
      list += fmt::format("{}{} {}x{}", list.empty() ? "" : "; ", mode.format, mode.size.width, mode.size.height);
    if (mode.rate > 0) list += fmt::format("{} {:.4g}", same ? "," : " at", mode.rate);
    previous = &mode;
  }
  return list;
}

}  // namespace

absl::StatusOr<CameraMode> ChooseCameraMode(std::span<const CameraMode> offered, cv::Size current,
                                            const CameraMode& wanted) {
  std::vector<CameraMode> fitting;
  std::ranges::copy_if(offered, std::back_inserter(fitting),
                       [&](const CameraMode& mode) { return Meets(mode, wanted); });
  if (fitting.empty()) {
    return InvalidArgument(
        "the camera has no such mode; choose CameraMode::format, CameraMode::size and CameraMode::rate from these: {}",
        ListModes(offered));
  }
  CameraMode best = std::ranges::max(fitting, {}, [&](const CameraMode& mode) {
    const double speed = wanted.rate > 0 ? -std::abs(mode.rate - wanted.rate) : std::round(mode.rate);
    return std::tuple(mode.size == current, -std::abs(mode.size.area() - current.area()), speed);
  });
  if (best.rate == 0) best.rate = wanted.rate;
  return best;
}

}  // namespace fovea
