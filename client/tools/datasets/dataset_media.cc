#include "client/tools/datasets/dataset_media.h"

#include <fstream>

#include "client/tools/feeding/inputs.h"
#include "fovea/base/status.h"
#include "fovea/media/decode.h"

namespace fovea {
namespace {

// Whether the two numbers of `bytes` bytes that lie `offset` after the tag differ.
bool HasUnequalPair(std::string_view head, std::string_view tag, size_t offset, size_t bytes) {
  const size_t at = head.find(tag);
  if (at == std::string_view::npos || at + offset + 2 * bytes > head.size()) return false;
  return head.substr(at + offset, bytes) != head.substr(at + offset + bytes, bytes);
}

// The size in the header, unless the still may be turned, stretched or animated: the decoder knows about those.
std::optional<cv::Size> SizeOfPlainStill(const std::filesystem::path& path) {
  std::string head(1 << 14, '\0');
  std::ifstream file(path, std::ios::binary);
  head.resize(file.read(head.data(), std::ssize(head)).gcount());
  for (const std::string_view tag : {"Exif", "eXIf", "acTL", "WEBP"}) {
    if (head.find(tag) != std::string::npos) return std::nullopt;
  }
  if (HasUnequalPair(head, "JFIF", 8, 2) || HasUnequalPair(head, "pHYs", 4, 4)) return std::nullopt;
  const absl::StatusOr<cv::Size> size = StillSize(head);
  return size.ok() ? std::optional(*size) : std::nullopt;
}

}  // namespace

absl::StatusOr<DatasetItem> ProbeMedia(const MediaFile& file, const FrameLimits& limits) {
  DatasetItem item{.set = file.set, .media = file.path};
  if (const auto size = Source{.location = file.path}.LooksLikeStill() ? SizeOfPlainStill(file.path) : std::nullopt) {
    FOVEA_RETURN_IF_ERROR(WithContext(limits.Check(size->width, size->height), file.path.native()));
    item.still = true;
    item.display_size = *size;
    return item;
  }
  FOVEA_ASSIGN_OR_RETURN(const auto reader, MediaReader::Open(file.path, {.limits = limits}));
  FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> first, reader->Next());
  if (!first) return InvalidArgument("{}: it has no pictures; get the file again", file.path.native());
  item.still = reader->info().still;
  item.display_size = first->picture.geometry.DisplaySize();
  item.duration = reader->info().duration;
  return item;
}

}  // namespace fovea
