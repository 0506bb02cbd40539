// How a video is encoded, and what came of it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <opencv2/core/types.hpp>

namespace fovea {

enum class OutputCodec { kH264, kHevc };

// The presets of x264 and x265. A slower one makes smaller files.
inline constexpr std::array kEncoderPresets = {"ultrafast", "superfast", "veryfast", "faster",   "fast",
                                               "medium",    "slow",      "slower",   "veryslow", "placebo"};

struct TranscodeOptions {
  std::optional<OutputCodec> codec;  // Unset: HEVC for HDR, which few players take in H.264, and else H.264.
  std::string preset = "medium";
  double crf = 23;                 // From 1 to 51. Lower is better and larger.
  int64_t bitrate = 0;             // The video's mean bits a second, from 1,000 to 2e9. It overrides `crf`, unless 0.
  cv::Size size;                   // Even. Empty for the window's own, less an odd row or column.
  bool tone_map = false;           // HDR becomes SDR. Otherwise it stays HDR, in 10 bits.
  bool drop_unfit_tracks = false;  // Otherwise it is an error to lose a second video, or a language's only sound.
  bool keep_private_tags = false;  // Otherwise tags that may reveal a location, a device or an owner are removed.
  bool keep_grain = false;         // Turns on psychovisual tuning, which keeps texture at the cost of more error.
};

struct TranscodeSummary {
  int64_t frames = 0;
  cv::Size size;
  double bitrate = 0;              // Of the video, in bits a second.
  std::vector<std::string> notes;  // What was converted or left out.
};

}  // namespace fovea
