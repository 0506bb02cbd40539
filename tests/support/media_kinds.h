// Every peculiar kind of video and still that must give the same result as a plain one, made from the sample.
#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include <opencv2/core/types.hpp>

namespace fovea {

inline constexpr int kPlainClipFrames = 8;  // At 20 a second.
inline const cv::Size kPlainSize(256, 144);

struct MediaPair {
  std::string file;
  std::string plain;  // Shows the same frames, and starts at the same display size.
};

struct MediaKind {
  std::string name;  // Fit to name a test.
  bool still = false;
  std::function<MediaPair(const std::filesystem::path& folder)> write;  // Needs a folder of its own.
  double tolerance = 2;    // The mean difference from the plain file to expect, in 8-bit levels at 64x36.
  bool same_times = true;  // As the plain file's, within a millisecond.
};

inline void PrintTo(const MediaKind& kind, std::ostream* out) { *out << kind.name; }

const std::vector<MediaKind>& MediaKinds();

// Writes the kind of this name. Throws if there is none.
MediaPair WriteMediaKind(std::string_view name, const std::filesystem::path& folder);

// Upright, progressive, 8-bit 4:2:0 H.264 in MP4, without sound.
std::string WritePlainClip(const std::filesystem::path& folder);

// Runs ffmpeg on `source`, with options that are separated by spaces, and returns `destination`.
std::string Convert(const std::string& source, std::string_view options, const std::filesystem::path& destination);

}  // namespace fovea
