// Decoding stills and packets that are in memory. Only ReadStillFile() opens a path.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/base/limits.h"
#include "fovea/frame/picture.h"

namespace fovea {

// What a still's header claims.
struct StillFacts {
  cv::Size size;               // As displayed.
  int64_t decoding_bytes = 0;  // About the most memory that DecodeStill() takes, with its result.
};

// Decodes nothing, and fails as DecodeStill() does for a bad header.
absl::StatusOr<StillFacts> InspectStill(std::string_view bytes);

// Decodes a file of any format in docs/stills.md, to the same picture as MediaReader gives first. InvalidArgument for
// other, damaged or truncated bytes; ResourceExhausted, from the header, past the limits.
absl::StatusOr<Picture> DecodeStill(std::string_view bytes, const FrameLimits& limits);

struct StillFile {
  std::string bytes;
  cv::Size size;  // As displayed, if its header is right.
};

// Reads a regular file of at most `max_bytes`, without decoding it, if it plainly holds one still and no animation or
// video. Where DecodeStill() takes the bytes, it gives the picture that MediaReader would.
std::optional<StillFile> ReadStillFile(const std::string& path, int64_t max_bytes);

enum class VideoCodec { kH264, kHevc, kVp8, kVp9, kAv1 };

// Decodes one video stream, packet by packet, on the calling thread. Not thread-safe.
class PacketDecoder {
 public:
  // `extradata` is the container's codec record (avcC, hvcC, av1C), or empty if the packets carry their own headers.
  static absl::StatusOr<std::unique_ptr<PacketDecoder>> Open(VideoCodec codec, std::string_view extradata,
                                                             const FrameLimits& limits);
  virtual ~PacketDecoder() = default;

  // Takes one packet, in decoding order, and returns the pictures that are now ready, in the order of display, each
  // with the time of the packet that held it. After an error the decoder takes further packets.
  virtual absl::StatusOr<std::vector<TimedPicture>> Decode(std::string_view packet, Timestamp time) = 0;

  // Returns the pictures that are held back. The next packet must be a key frame.
  virtual absl::StatusOr<std::vector<TimedPicture>> Flush() = 0;

  // About the most memory that it holds for the video that it has seen so far.
  virtual int64_t HeldBytes() const = 0;
};

}  // namespace fovea
