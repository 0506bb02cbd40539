#pragma once

#include <filesystem>
#include <vector>

#include "fovea/face/face.h"
#include "src/table/csv/table_reader.h"

namespace fovea {

struct FaceLabel {
  Face face;
  bool has_landmarks = false;  // Both eyes and the mouth.
  bool ignore = false;         // Neither a face to find nor background.
};

struct LabelledPicture {
  std::filesystem::path file;
  std::vector<FaceLabel> labels;
};

// The pictures that a table of faces names, in the order of their first rows. They are looked for in `images/` beside
// the table, and then beside the table itself. docs/faces.md lists the columns.
absl::StatusOr<std::vector<LabelledPicture>> ReadFaceLabels(const std::filesystem::path& file,
                                                            const TableOptions& options = {});

// `data` itself if it is a file, else every faces.csv in and below that folder, by name.
absl::StatusOr<std::vector<std::filesystem::path>> FindFaceTables(const std::filesystem::path& data);

}  // namespace fovea
