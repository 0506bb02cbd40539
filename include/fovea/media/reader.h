#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "fovea/base/limits.h"
#include "fovea/frame/picture.h"

namespace fovea {

// A camera's capture mode. In ReaderOptions, fovea chooses what is left empty or zero.
struct CameraMode {
  std::string format;  // As FFmpeg names it: "mjpeg", "yuyv422".
  cv::Size size;
  double rate = 0;  // Frames a second.
};

// Whether a URL is a file or a live stream. kAuto means a file if it states its size or duration, or marks its end.
enum class UrlKind { kAuto, kFile, kLive };

struct ReaderOptions {
  FrameLimits limits;
  int threads = 1;  // For decoding. One means the calling thread alone.
  // Polled often, also while waiting for a camera or the network. Once it returns true, the input ends as if complete.
  std::function<bool()> should_stop;
  Timestamp timeout = std::chrono::seconds(15);  // How long a camera or a URL may send nothing.
  bool check_certificates = true;  // Without the check, a man in the middle can read the stream and its password.
  UrlKind url_kind = UrlKind::kAuto;
  CameraMode camera;
  // StreamEnding::first_bytes of the connection before. Opening fails with AlreadyExists if the input repeats them.
  std::string earlier_first_bytes;
  bool ignore_sound = false;  // MediaReader::Listen() does nothing, so no sound is analysed or sent to a server.
  // Gets a line if the sound cannot be decoded, on the thread that reads. The pictures still come.
  std::function<void(const std::string&)> on_warning;
};

// The part of the stored pictures that a container says to show, before any turn.
struct ContainerCrop {
  cv::Size stored;
  cv::Rect shown;
};

struct MediaInfo {
  bool still = false;
  bool live = false;                  // A camera or a live URL: a slow reader loses frames.
  std::optional<Timestamp> duration;  // If the container says.
  std::pair<int, int> frame_rate;     // The usual one as a fraction, if the container says. Otherwise zeros.
  bool has_sound = false;
  int track = 0;                      // The video's index among the container's streams.
  std::optional<ContainerCrop> crop;  // The pictures come with it applied.
  std::string icc_profile;  // Of an SDR video, if its container has one. The pictures are not converted from it.
  // Known after the first picture: earlier ones were dropped, since their reference frames are missing.
  bool starts_between_key_frames = false;
};

// How the connection of a live input ended.
struct StreamEnding {
  bool marked = false;      // The sender marked the end. Most just disconnect, which looks like a failure.
  std::string first_bytes;  // The first 64 KiB at most, if the input may have been a file.
};

// An input's name as it may appear in messages. A URL keeps its scheme and host, and the last part of its path if that
// cannot be a secret.
std::string DisplayName(const std::string& input);

// A source's audio and subtitle tracks, to be passed to a writer.
class AuxTracks;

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
  virtual std::shared_ptr<AuxTracks> KeepSound() { return nullptr; }

  // Makes Next() give each picture the kSoundSpan of the main sound that ends at its time, as one channel at
  // kSoundRate. Call it before the first Next(). A live input's picture gets what has come by then.
  virtual void Listen() {}

  // The next picture, progressive and at its full size, or nothing at the end. Times count from the first picture and
  // always rise. A truncated or damaged input yields the pictures that it has, then DataLoss in place of the end; a
  // live one that breaks off gives Unavailable.
  virtual absl::StatusOr<std::optional<TimedPicture>> Next() = 0;

  // Valid once Next() has reached the end.
  virtual StreamEnding ending() const { return {}; }
};

}  // namespace fovea
