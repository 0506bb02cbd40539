#include "src/media/net/camera.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <vector>

#include <libavdevice/version_major.h>
#include <linux/videodev2.h>

#include "fovea/base/status.h"

namespace fovea {
namespace {

struct CameraPixelFormat {
  uint32_t code;
  const char* name;
};

// Of formats that are equally fast, plain pixels cost the least, and grey comes last.
constexpr auto kCameraPixelFormats = std::to_array<CameraPixelFormat>({
    {V4L2_PIX_FMT_YUV420, "yuv420p"},
    {V4L2_PIX_FMT_NV12, "nv12"},
    {V4L2_PIX_FMT_YUYV, "yuyv422"},
    {V4L2_PIX_FMT_UYVY, "uyvy422"},
    {V4L2_PIX_FMT_YUV422P, "yuv422p"},
    {V4L2_PIX_FMT_BGR24, "bgr24"},
    {V4L2_PIX_FMT_RGB24, "rgb24"},
    {V4L2_PIX_FMT_MJPEG, "mjpeg"},
    {V4L2_PIX_FMT_JPEG, "mjpeg"},
    {V4L2_PIX_FMT_H264, "h264"},
    {V4L2_PIX_FMT_GREY, "gray"},
    {V4L2_PIX_FMT_Y16, "gray16le"},
});

// A driver gives either a list or a range. A range stands for `size`, which the driver brings within it.
std::vector<cv::Size> CameraSizes(int device, uint32_t format, cv::Size size) {
  std::vector<cv::Size> sizes;
  for (v4l2_frmsizeenum entry = {.pixel_format = format}; ioctl(device, VIDIOC_ENUM_FRAMESIZES, &entry) == 0;
       ++entry.index) {
    if (entry.type != V4L2_FRMSIZE_TYPE_DISCRETE) return {size};
    sizes.emplace_back(entry.discrete.width, entry.discrete.height);
  }
  return sizes;
}

// A range stands for `rate` if that lies within it, and else for its highest. Zero if the driver does not say.
std::vector<double> CameraRates(int device, uint32_t format, cv::Size size, double rate) {
  const auto rate_of = [](v4l2_fract interval) {
    return interval.numerator > 0 ? static_cast<double>(interval.denominator) / interval.numerator : 0;
  };
  std::vector<double> rates;
  for (v4l2_frmivalenum entry = {.pixel_format = format,
                                 .width = static_cast<uint32_t>(size.width),
                                 .height = static_cast<uint32_t>(size.height)};
       ioctl(device, VIDIOC_ENUM_FRAMEINTERVALS, &entry) == 0; ++entry.index) {
    if (entry.type != V4L2_FRMIVAL_TYPE_DISCRETE) {
      const double lowest = rate_of(entry.stepwise.max), highest = rate_of(entry.stepwise.min);
      return {rate > 0 && rate >= lowest && rate <= highest ? rate : highest};
    }
    rates.push_back(rate_of(entry.discrete));
  }
  return rates.empty() ? std::vector{0.0} : rates;
}

absl::StatusOr<CameraMode> CameraModeFor(const std::string& device, const CameraMode& wanted) {
  const int descriptor = open(device.c_str(), O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (descriptor < 0) return wanted;  // The demuxer will say why.
  v4l2_format format = {.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
  ioctl(descriptor, VIDIOC_G_FMT, &format);
  const cv::Size current(static_cast<int>(format.fmt.pix.width), static_cast<int>(format.fmt.pix.height));
  std::vector<CameraMode> offered;
  for (const auto& [code, name] : kCameraPixelFormats) {
    for (const cv::Size size : CameraSizes(descriptor, code, wanted.size.empty() ? current : wanted.size)) {
      for (const double rate : CameraRates(descriptor, code, size, wanted.rate)) offered.push_back({name, size, rate});
    }
  }
  close(descriptor);
  if (offered.empty()) return wanted;  // Capture cards list nothing.
  return ChooseCameraMode(offered, current, wanted);
}

}  // namespace

absl::StatusOr<LibavOptions> CameraSettings(const std::string& device, const CameraMode& wanted) {
  FOVEA_ASSIGN_OR_RETURN(const CameraMode mode, CameraModeFor(device, wanted));
  LibavOptions settings = {};
  if (!mode.format.empty()) av_dict_set(settings.get(), "input_format", mode.format.c_str(), 0);
  if (!mode.size.empty()) {
    av_dict_set(settings.get(), "video_size", fmt::format("{}x{}", mode.size.width, mode.size.height).c_str(), 0);
  }
  if (mode.rate > 0) av_dict_set(settings.get(), "framerate", fmt::format("{}", mode.rate).c_str(), 0);
  return settings;
}

absl::StatusOr<const AVInputFormat*> CameraFormat() {
  static const AVInputFormat* const format = [] {
    void* library = dlopen("libavdevice.so." AV_STRINGIFY(LIBAVDEVICE_VERSION_MAJOR), RTLD_LAZY);
    void* register_all = library != nullptr ? dlsym(library, "avdevice_register_all") : nullptr;
    if (register_all != nullptr) reinterpret_cast<void (*)()>(register_all)();
    return av_find_input_format("v4l2");
  }();
  if (format != nullptr) return format;
  return Error(absl::StatusCode::kFailedPrecondition, "cameras need libavdevice; install the package libavdevice{}",
               LIBAVDEVICE_VERSION_MAJOR);
}

}  // namespace fovea
