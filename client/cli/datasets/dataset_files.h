// Which files make up a dataset.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace fovea {

struct MediaFile {
  std::filesystem::path path;
  std::string set;
};

struct TableFile {
  std::filesystem::path path;
  std::vector<size_t> media;  // Indices of the media that it may refer to. Empty for all.
  bool of_one_item = false;   // It is NAME.gaze.csv, beside the one video or still NAME.
};

struct DatasetFiles {
  std::vector<MediaFile> media;
  std::vector<TableFile> tables;  // At least one.
};

// The media in and below `path`, with `gaze_files` or, if there are none, the tables that lie beside them.
absl::StatusOr<DatasetFiles> FindDatasetFiles(const std::filesystem::path& path,
                                              const std::vector<std::filesystem::path>& gaze_files);

}  // namespace fovea
