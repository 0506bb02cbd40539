#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "fovea/base/limits.h"
#include "fovea/frame/picture.h"

namespace fovea {

struct ReaderOptions {
  FrameLimits limits;
  int threads = 1;  // For decoding. One means the calling thread alone.
  // Asked often, also while waiting for a camera or the network. Once it returns true, the input ends as if complete.
  std::function<bool()> should_stop;
};

struct MediaInfo {
  bool still = false;
  bool live = false;                  // Frames come at their own pace, and waiting loses them: a camera or a live URL.
  std::optional<Timestamp> duration;  // If the container says.
};

// Reads the pictures of a video, a still, a camera, a stream URL or standard input ("-"). Not thread-safe.
class MediaReader {
 public:
  static absl::StatusOr<std::unique_ptr<MediaReader>> Open(const std::string& input, const ReaderOptions& options);
  virtual ~MediaReader() = default;

  virtual const MediaInfo& info() const = 0;

  // The next picture, progressive and at its full size, or nothing at the end. Times count from the start of the input
  // and always rise. A truncated or damaged input yields the pictures that it has, then DataLoss in place of the end.
  virtual absl::StatusOr<std::optional<TimedPicture>> Next() = 0;
};

}  // namespace fovea
