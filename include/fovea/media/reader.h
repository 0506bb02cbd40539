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
  Timestamp timeout = std::chrono::seconds(15);  // How long a camera or a URL may send nothing.
  bool check_certificates = true;  // Otherwise anybody on the way to a server can read its stream and its password.
};

struct MediaInfo {
  bool still = false;
  bool live = false;                  // Frames come at their own pace, and waiting loses them: a camera or a live URL.
  std::optional<Timestamp> duration;  // If the container says.
};

// An input's name as it may appear in messages: a URL loses its user, password and query.
std::string DisplayName(const std::string& input);

// A source's sound and subtitles, on their way to a writer.
class SideTracks;

// Reads the pictures of a video, a still, a camera, a stream URL or standard input ("-"). Not thread-safe.
// Every error message starts with the input's DisplayName().
class MediaReader {
 public:
  // Cancelled if `should_stop` ends the wait for the input's header.
  static absl::StatusOr<std::unique_ptr<MediaReader>> Open(const std::string& input, const ReaderOptions& options);
  virtual ~MediaReader() = default;

  virtual const MediaInfo& info() const = 0;

  // Makes Next() collect the main sound as it passes, for as long as the result is held. Call it before the first
  // Next(). Null if there is no sound.
  virtual std::shared_ptr<SideTracks> KeepSound() { return nullptr; }

  // The next picture, progressive and at its full size, or nothing at the end. Times count from the first picture and
  // always rise. A truncated or damaged input yields the pictures that it has, then DataLoss in place of the end; a
  // live one that breaks off gives Unavailable.
  virtual absl::StatusOr<std::optional<TimedPicture>> Next() = 0;

  // At the end: whether a web server said that it had sent all. Most just hang up, as one that fails does.
  virtual bool WasSentWhole() const { return false; }
};

}  // namespace fovea
