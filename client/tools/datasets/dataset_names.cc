#include "client/tools/datasets/dataset_names.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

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

}  // namespace

StimulusIndex::StimulusIndex(std::span<const MediaFile> media, std::span<const size_t> candidates) : media_(media) {
  for (const size_t i : candidates) {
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
  for (const auto& [first, last] : {exact_.equal_range(name), exact_.equal_range(file), exact_.equal_range(stem),
                                    loose_.equal_range(LooseName(file)), loose_.equal_range(LooseName(stem))}) {
    if (first == last) continue;
    if (std::next(first) == last) return first->second;
    return InvalidArgument(R"(the stimulus "{}" may be {} or {}; rename one, or name a folder that holds only one)",
                           name, media_[first->second].path.native(), media_[std::next(first)->second].path.native());
  }
  return std::nullopt;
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
