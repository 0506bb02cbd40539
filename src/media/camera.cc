#include "src/media/camera.h"

#include <dlfcn.h>

#include <libavdevice/version_major.h>

#include "fovea/base/status.h"

namespace fovea {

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
