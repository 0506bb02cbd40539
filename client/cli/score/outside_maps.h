// The maps that another tool made for a dataset.
#pragma once

#include <filesystem>
#include <memory>

#include "client/cli/datasets/dataset.h"
#include "fovea/frame/map.h"

namespace fovea {

// One item's maps, one for each frame. Errors name the file.
class OutsideMaps {
 public:
  // `path` is a folder that holds, under the item's name, an array (.npy or .maps.npy), a picture, a video, or a folder
  // of pictures or arrays in the order of their numbers. It may also be that file or folder itself, if `only_item`.
  static absl::StatusOr<std::unique_ptr<OutsideMaps>> Open(const std::filesystem::path& path, const DatasetItem& item,
                                                           bool only_item, const FrameLimits& limits);
  virtual ~OutsideMaps() = default;

  // Judges by its extension.
  static bool MayHoldMaps(const std::filesystem::path& file);

  // Frames are asked for in rising order.
  virtual absl::StatusOr<Map> Read(int64_t frame) = 0;

  // Fails unless there are exactly that many maps.
  virtual absl::Status ExpectCount(int64_t frames) = 0;
};

}  // namespace fovea
