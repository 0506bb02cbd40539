// Writing pictures as a video: to a file, which appears whole or not at all, or to a player.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/media/reader.h"
#include "src/base/pending_file.h"

namespace fovea {

struct WriterOptions {
  int threads = 1;                  // One means the calling thread alone. At most three are used, to bound memory.
  std::string preset = "veryfast";  // Of x264.
  int crf = 23;
  // The pictures cannot be had again, so until Finish() they grow in a playable file at UnfinishedPath(), which stays
  // if anything fails. AlreadyExists if there is one.
  bool recording = false;
  std::string icc_profile;  // Of the pictures, for players that manage colour.
};

// Writes H.264 in an MP4 that a browser can play while it downloads. Not thread-safe, but the reader that feeds
// `sound` may run on another thread.
class VideoWriter {
 public:
  // `sound` comes from MediaReader::KeepSound(), and may be null. AAC and MP3 are copied; the rest becomes AAC.
  static absl::StatusOr<std::unique_ptr<VideoWriter>> Open(const std::filesystem::path& file,
                                                           std::shared_ptr<AuxTracks> sound,
                                                           const WriterOptions& options);
  virtual ~VideoWriter() = default;  // Discards the file, unless Finish() has succeeded.

  // Takes I420 of the first picture's size and colour space, as RenderI420() makes it; the geometry is ignored. Times
  // must rise, and are kept to the microsecond, unless two lie over 35 minutes apart. An odd side grows by a copy of
  // its last row or column.
  virtual absl::Status Write(const TimedPicture& frame) = 0;

  // Adds the sound that is left and gives the file its name, or else `name` in the same folder.
  // FailedPrecondition if no picture was written.
  virtual absl::Status Finish(const std::filesystem::path& name = {}) = 0;

  // After Finish(): a line for the user on each loss, such as a sound that could not be decoded.
  virtual std::vector<std::string> notes() const { return {}; }
};

// Writes H.264 in Matroska for a player at the other end of a pipe, without sound. Nothing is held back: when Write()
// returns, `sink` has had all of that picture. An error of the sink comes back as it is.
std::unique_ptr<VideoWriter> MakeStreamWriter(ByteSink sink);

}  // namespace fovea
