// How a thumbnail or a poster is written.
#pragma once

namespace fovea {

enum class OutputFormat { kJpeg, kPng, kWebp };

struct StillOptions {
  OutputFormat format = OutputFormat::kJpeg;  // A JPEG has white where the source is transparent. The others keep that.
  int quality = 90;                           // From 1 to 100. A PNG is always lossless.
};

}  // namespace fovea
