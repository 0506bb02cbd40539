// The table of the formats of stills. The content decides the format, never a name.
#pragma once

#include <memory>
#include <string_view>

#include "fovea/base/limits.h"
#include "src/media/still/decoder.h"

namespace fovea {

inline constexpr size_t kSignatureBytes = 256;
inline constexpr int64_t kMaxStillFileBytes = 2000 * kMebibyte;  // libav counts a packet's bytes in an int.
inline constexpr std::string_view kJpegSignature = "\xFF\xD8\xFF";
inline constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1A\n";

struct StillFormat {
  std::string_view name;
  bool (*begins)(std::string_view head);
  std::unique_ptr<StillDecoder> (*new_decoder)();
  // Set if a file that begins so may be a video that libav reads: an animation, or many such pictures end to end.
  bool (*may_be_video)(std::string_view file) = nullptr;
};

// `head` is a file's first kSignatureBytes or more. Null if it is none of the formats.
const StillFormat* FindStillFormat(std::string_view head);

// A still or an animation whose header has been read. The bytes must outlive it. Errors are DataLoss for damage, and
// InvalidArgument for what is not supported.
class OpenStill {
 public:
  static absl::StatusOr<OpenStill> Of(std::string_view bytes);

  const StillHeader& header() const { return header_; }
  absl::Status CheckSize(const FrameLimits& limits) const;

  // The picture. Call it once, or once for each of the header's durations.
  absl::StatusOr<Picture> Next(const FrameLimits& limits);

 private:
  std::unique_ptr<StillDecoder> decoder_;
  StillHeader header_;
};

// Whether a picture that follows another is the next frame of a video. Cameras also append previews and depth maps.
// `first` reaches up to `second`.
bool IsNextFrame(std::string_view first, std::string_view second);

// The content of a PNG's first chunk of this name.
std::optional<std::string_view> FindPngChunk(std::string_view png, std::string_view name);

// The entries of the table, each in the file of its format.
std::unique_ptr<StillDecoder> NewAvifDecoder();
std::unique_ptr<StillDecoder> NewBmpDecoder();
std::unique_ptr<StillDecoder> NewGifDecoder();
std::unique_ptr<StillDecoder> NewHeifDecoder();
std::unique_ptr<StillDecoder> NewIcoDecoder();
std::unique_ptr<StillDecoder> NewJpegDecoder();
std::unique_ptr<StillDecoder> NewJxlDecoder();
std::unique_ptr<StillDecoder> NewPngDecoder();
std::unique_ptr<StillDecoder> NewPnmDecoder();
std::unique_ptr<StillDecoder> NewRareJpegDecoder();  // For what libjpeg lacks: 12 bits, lossless coding, JPEG-LS.
std::unique_ptr<StillDecoder> NewTgaDecoder();
std::unique_ptr<StillDecoder> NewTiffDecoder();
std::unique_ptr<StillDecoder> NewWebpDecoder();
bool GifMayBeVideo(std::string_view file);
bool PngMayBeVideo(std::string_view file);

}  // namespace fovea
