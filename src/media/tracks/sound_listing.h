// What the ffmpeg program can do with a file's sound when it writes an MP4.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace fovea {

enum class SoundFit {
  kCopy,
  kConvert,
  kMisread,  // PCM of over 16 bits in an MP4, which ffmpeg 5.1 would convert to noise.
  kUndecodable,
};

struct ListedSound {
  int track;  // Its place among the container's streams.
  std::string name;
  SoundFit fit;
};

// The tracks that go with the file's main video.
absl::StatusOr<std::vector<ListedSound>> ListSound(const std::string& file);

}  // namespace fovea
