#include "client/cli/datasets/dataset_media.h"

#include "client/cli/input/inputs.h"
#include "fovea/base/status.h"
#include "src/media/still/still_file.h"

namespace fovea {

absl::StatusOr<DatasetItem> ProbeMedia(const MediaFile& file, const FrameLimits& limits) {
  DatasetItem item{.set = file.set, .media = file.path};
  constexpr int64_t kLargestToPeekAt = 64 * kMebibyte;
  if (const auto still =
          Source{.location = file.path}.LooksLikeStill() ? ReadStillFile(file.path, kLargestToPeekAt) : std::nullopt) {
    FOVEA_RETURN_IF_ERROR(WithContext(limits.Check(still->size.width, still->size.height), file.path.native()));
    item.still = true;
    item.display_size = still->size;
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
