#include "client/cli/datasets/dataset_names.h"

#include <algorithm>
#include <numeric>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include "fovea/base/status.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

std::string LooseName(std::string name) {
  absl::AsciiStrToLower(&name);
  if (std::ranges::all_of(name, absl::ascii_isdigit)) name.erase(0, name.find_first_not_of('0'));
  return name;
}

// "clip.mp4" gives "clip", but "take.2" is a name of its own.
std::string WithoutExtension(const fs::path& file) {
  const std::string extension = file.extension();
  return extension.size() <= 5 && std::ranges::any_of(extension, absl::ascii_isalpha) ? file.stem() : file;
}

// What tells files of one stem apart, in lower case: the extension, and then the folders from the nearest outwards.
std::vector<std::string> DistinguishingParts(std::string path) {
  absl::AsciiStrToLower(&path);
  std::vector<std::string> parts = absl::StrSplit(path, absl::ByAnyChar("/\\"), absl::SkipEmpty());
  std::erase(parts, ".");
  std::ranges::reverse(parts);
  if (!parts.empty()) parts.front().erase(0, WithoutExtension(parts.front()).size());
  return parts;
}

// Several names match `medium`. If they differ in extension or folder, keeps those that agree with its path.
absl::Status KeepNamesOf(const fs::path& medium, std::vector<std::string>& names, bool may_share) {
  std::error_code unknown;
  const std::vector<std::string> own = DistinguishingParts(fs::absolute(medium, unknown).lexically_normal());
  for (size_t level = 0; level < own.size() && names.size() > 1; ++level) {
    const auto part_of = [&](const std::string& name) {
      const std::vector<std::string> parts = DistinguishingParts(name);
      return level < parts.size() ? parts[level] : "";
    };
    std::map<std::string, std::string> examples;
    for (const std::string& name : names) examples.emplace(part_of(name), name);
    examples.erase("");
    if (examples.size() < 2) continue;
    if (examples.contains(own[level])) {
      std::erase_if(names,
                    [&](const std::string& name) { return !part_of(name).empty() && part_of(name) != own[level]; });
    } else if (level <= 1 && !may_share) {  // Outer folders vary between recording computers.
      return InvalidArgument(
          R"(the stimuli "{}" and "{}" may each be {}; give the file the folder and the extension of the one that it )"
          "is, or give --trust-gaze if they are the same",
          examples.begin()->second, examples.rbegin()->second, medium.native());
    }
  }
  return absl::OkStatus();
}

}  // namespace

StimulusIndex::StimulusIndex(std::span<const MediaFile> media, std::vector<size_t> candidates)
    : media_(media), candidates_(std::move(candidates)) {
  if (candidates_.empty()) {
    candidates_.resize(media.size());
    std::iota(candidates_.begin(), candidates_.end(), 0);
  }
  for (const size_t i : candidates_) {
    const fs::path& path = media[i].path;
    const fs::path set = media[i].set;
    for (const fs::path& name : std::set{path.filename(), path.stem(), set / path.filename(), set / path.stem()}) {
      exact_.emplace(name, i);
    }
    loose_.emplace(LooseName(path.stem()), i);
  }
}

absl::StatusOr<std::optional<size_t>> StimulusIndex::Find(std::string name) const {
  std::ranges::replace(name, '\\', '/');
  const fs::path file = fs::path(name).filename();
  if (file.empty()) return std::nullopt;
  const std::string stem = WithoutExtension(file);
  std::string tail = name;  // A path may start above the dataset.
  while (!exact_.contains(tail) && tail.find('/') != std::string::npos) tail.erase(0, tail.find('/') + 1);
  for (const auto& [first, last] : {exact_.equal_range(tail), exact_.equal_range(stem),
                                    loose_.equal_range(LooseName(file)), loose_.equal_range(LooseName(stem))}) {
    if (first == last) continue;
    if (std::next(first) == last) return first->second;
    return InvalidArgument(R"(the stimulus "{}" may be {} or {}; rename one, or name a folder that holds only one)",
                           name, media_[first->second].path.native(), media_[std::next(first)->second].path.native());
  }
  return std::nullopt;
}

absl::StatusOr<std::map<std::string, size_t>> StimulusIndex::FindAll(std::span<const std::string> names,
                                                                     bool may_share) const {
  std::map<size_t, std::vector<std::string>> by_medium;
  for (const std::string& name : names) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<size_t> medium, Find(name));
    if (medium) by_medium[*medium].push_back(name);
  }
  std::map<std::string, size_t> found;
  for (auto& [medium, its_names] : by_medium) {
    if (its_names.size() > 1) FOVEA_RETURN_IF_ERROR(KeepNamesOf(media_[medium].path, its_names, may_share));
    for (const std::string& name : its_names) found[name] = medium;
  }
  return found;
}

void NameItems(std::span<DatasetItem* const> items) {
  const auto lengthen_shared_names = [&](auto longer_name) {
    std::map<std::string, int> uses;
    for (const DatasetItem* item : items) ++uses[item->name];
    for (DatasetItem* item : items) {
      if (uses[item->name] > 1) item->name = longer_name(*item);
    }
  };
  for (DatasetItem* item : items) item->name = item->media.stem();
  lengthen_shared_names([](const DatasetItem& item) { return item.set / item.media.stem(); });
  lengthen_shared_names([](const DatasetItem& item) { return item.set / item.media.filename(); });
  lengthen_shared_names([](const DatasetItem& item) { return item.media; });
}

std::string ListSome(std::span<const std::string> names) {
  const size_t shown = std::min<size_t>(names.size(), 5);
  const std::string rest = shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "";
  return fmt::format("{}{}", fmt::join(names.first(shown), ", "), rest);
}

}  // namespace fovea
