#include "client/cli/datasets/dataset_files.h"

#include <map>
#include <set>

#include "client/cli/input/inputs.h"
#include "fovea/base/status.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr char kItemTableSuffix[] = ".gaze.csv";
constexpr char kSetTableName[] = "fixations.csv";

bool IsFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// A subfolder "images" belongs to the set of its parent folder.
fs::path SetFolder(const fs::path& media) {
  const fs::path folder = media.parent_path();
  return folder.filename() == "images" && !IsFile(folder / kSetTableName) ? folder.parent_path() : folder;
}

std::string SetName(const fs::path& media, const fs::path& root) {
  const std::string name = SetFolder(media).lexically_relative(root);
  return name == "." || name == ".." || name.starts_with("../") ? "" : name;
}

std::vector<TableFile> TablesBeside(const std::vector<MediaFile>& media) {
  std::map<fs::path, TableFile> found;
  for (size_t i = 0; i < media.size(); ++i) {
    const fs::path own = fs::path(media[i].path).replace_extension(kItemTableSuffix);
    const fs::path path = IsFile(own) ? own : SetFolder(media[i].path) / kSetTableName;
    if (!IsFile(path)) continue;
    found.try_emplace(path, TableFile{.path = path, .of_one_item = path == own}).first->second.media.push_back(i);
  }
  std::vector<TableFile> tables;
  for (auto& [path, table] : found) tables.push_back(std::move(table));
  return tables;
}

absl::StatusOr<std::vector<TableFile>> GivenTables(const std::vector<fs::path>& paths) {
  std::vector<TableFile> tables;
  std::set<fs::path> seen;
  for (const fs::path& path : paths) {
    std::error_code unresolved;  // Opening it will say why.
    if (!seen.insert(fs::canonical(path, unresolved)).second && !unresolved) {
      return InvalidArgument("{}: it is given twice; give each --gaze file once", path.native());
    }
    tables.push_back({.path = path});
  }
  return tables;
}

}  // namespace

absl::StatusOr<DatasetFiles> FindDatasetFiles(const fs::path& path, const std::vector<fs::path>& gaze_files) {
  if (std::error_code ignored; !IsFile(path) && !fs::is_directory(path, ignored)) {
    return NotFound("{}: there is no such file or folder; a dataset is a folder, a video or a still", path.native());
  }
  if (path.extension() == ".csv" || path.extension() == ".tsv" || path.extension() == ".asc") {
    return InvalidArgument("{}: it is a table; name the media or their folder, and the table with --gaze",
                           path.native());
  }
  DatasetFiles files;
  for (const Source& source : ListSources({path}, {})) {
    FOVEA_RETURN_IF_ERROR(WithContext(source.error, source.label));
    files.media.push_back({source.location, SetName(source.location, path)});
  }
  FOVEA_ASSIGN_OR_RETURN(files.tables, GivenTables(gaze_files));
  if (gaze_files.empty()) files.tables = TablesBeside(files.media);
  if (files.tables.empty()) {
    return NotFound(
        "{}: it has no gaze; put NAME{} beside each clip or {} beside the stills' folder, or give --gaze FILE",
        path.native(), kItemTableSuffix, kSetTableName);
  }
  return files;
}

}  // namespace fovea
