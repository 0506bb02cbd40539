// The names of media: in tables, and in results.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/cli/datasets/dataset.h"
#include "client/cli/datasets/dataset_files.h"

namespace fovea {

// Finds the media file that a stimulus name in a table refers to.
class StimulusIndex {
 public:
  // Searches only the `candidates`, or all media if that is empty.
  StimulusIndex(std::span<const MediaFile> media, std::vector<size_t> candidates);

  const std::vector<size_t>& candidates() const { return candidates_; }

  // The closest match wins: a path, a file name, a stem, then the same without regard to the extension, letter case
  // and the leading zeros that spreadsheets drop. InvalidArgument if several media match equally.
  absl::StatusOr<std::optional<size_t>> Find(std::string name) const;

  // The media of one table's stimuli, without those that have none. "cats/1.jpg" and "dogs/1.jpg" are two stimuli, so
  // a file matches only the one with its own folder or extension. If that fits none of them, the result is
  // InvalidArgument, unless `may_share`.
  absl::StatusOr<std::map<std::string, size_t>> FindAll(std::span<const std::string> names, bool may_share) const;

 private:
  std::span<const MediaFile> media_;
  std::vector<size_t> candidates_;
  std::multimap<std::string, size_t> exact_;
  std::multimap<std::string, size_t> loose_;
};

// Gives each item its stem as its name, with as much of the set and the extension as it takes to be unique.
void NameItems(std::span<DatasetItem* const> items);

// "a, b, c and 4 more".
std::string ListSome(std::span<const std::string> names);

}  // namespace fovea
