#include "src/built_in/versions.h"

#include "src/built_in/file_table.h"

namespace fovea {

int NewestVersion(std::string_view model) {
  int newest = 1;
  for (const BuiltInFile& file : BuiltInFileTable()) {
    if (file.model == model) newest = file.version;
  }
  return newest;
}

VersionFiles FilesOfVersion(std::string_view model, int version) {
  VersionFiles files;
  for (const BuiltInFile& file : BuiltInFileTable()) {
    if (file.model == model && file.version == version) files.push_back(file.bytes);
  }
  return files;
}

}  // namespace fovea
