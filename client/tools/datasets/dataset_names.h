// The names of media: in tables, and in results.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/tools/datasets/dataset.h"
#include "client/tools/datasets/dataset_files.h"

namespace fovea {

// Finds the medium that a table means by a stimulus name.
class StimulusIndex {
 public:
  StimulusIndex(std::span<const MediaFile> media, std::span<const size_t> candidates);

  // The closest match wins: a path, a file name, a stem, then the same without regard to the extension, letter case
  // and the leading zeros that spreadsheets drop. InvalidArgument if several media match equally.
  absl::StatusOr<std::optional<size_t>> Find(std::string name) const;

 private:
  std::span<const MediaFile> media_;
  std::multimap<std::string, size_t> exact_;
  std::multimap<std::string, size_t> loose_;
};

// Gives each item its stem as its name, with as much of the set and the extension as it takes to be unique.
void NameItems(std::span<DatasetItem* const> items);

// "a, b, c and 4 more".
std::string ListSome(std::span<const std::string> names);

}  // namespace fovea
