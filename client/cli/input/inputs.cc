#include "client/cli/input/inputs.h"

#include <algorithm>
#include <unordered_map>

#include <absl/strings/ascii.h>

#include "client/cli/results/result_index.h"
#include "fovea/base/status.h"
#include "fovea/media/reader.h"
#include "src/base/pending_file.h"
#include "src/render/paced_reader.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// Gives the resolved paths of regular files. It follows a folder's path only once for all the files in it.
class FileIdentities {
 public:
  std::string Of(const fs::path& path) {
    std::error_code ignored;
    if (!fs::is_regular_file(fs::symlink_status(path, ignored))) {
      const fs::path target = ResolvedPath(path);
      return fs::is_regular_file(fs::symlink_status(target, ignored)) ? target : "";
    }
    if (fs::path parent = path.parent_path(); parent.native() != folder_.native()) {
      folder_ = std::move(parent);
      resolved_folder_ = ResolvedPath(folder_ / ".");
    }
    return resolved_folder_ / path.filename();
  }

 private:
  fs::path folder_;
  fs::path resolved_folder_ = ResolvedPath(".");
};

Source FileSource(const fs::path& path, FileIdentities& identities) {
  Source source = {.location = path, .label = path, .stem = path.stem(), .identity = identities.Of(path)};
  source.name = source.identity.empty() ? path : path.filename();
  return source;
}

// Named by the last part of its path, if that is no secret, or else by its host.
Source UrlSource(const std::string& url) {
  const std::string label = DisplayName(url);
  const fs::path shown = label.substr(std::min(label.find("://") + 3, label.size()));
  const bool has_name = shown.has_parent_path() && shown.has_filename() && shown.filename() != "...";
  std::string stem = has_name ? shown.stem() : shown.empty() ? "" : *shown.begin();
  std::ranges::replace_if(stem, [](char c) { return !absl::ascii_isalnum(c) && c != '.' && c != '_'; }, '-');
  if (stem.empty() || stem.starts_with('.')) stem = "stream";
  return {.location = url, .label = label, .name = label, .stem = stem, .identity = url};
}

// Tells the command's own earlier results among a folder's files.
std::function<bool(const fs::path&)> ResultTest(const fs::path& folder, const OutputLayout& outputs) {
  const fs::path results = ResolvedPath(outputs.folder / ".");
  const bool kept_for_results = outputs.file_name.empty() && results != ResolvedPath(folder / ".");
  return [=, index = ResultIndex(outputs.folder)](const fs::path& path) {
    if (outputs.has_other_suffixes && ResolvedPath(path.parent_path() / ".") == results &&
        index.Holds(path.filename())) {
      return true;
    }
    return std::ranges::any_of(outputs.suffixes, [&](const std::string& suffix) {
      if (suffix != path.extension()) {
        return path.native().ends_with(suffix) ||
               path.native().ends_with(UnfinishedPath("x" + suffix).native().substr(1));
      }
      // A bare extension does not mark a result.
      if (ResolvedPath(path.parent_path() / ".") != results) return false;
      return kept_for_results || std::ranges::count(index.RecordsOf(path.stem()), suffix, &ResultRecord::suffix) > 0;
    });
  };
}

void AddFolder(const fs::path& folder, const OutputLayout& outputs, Console* console, std::vector<Source>& sources) {
  const FolderListing listing = ListFolder(folder, outputs.for_stills, ResultTest(folder, outputs));
  if (console != nullptr && !listing.left_out.empty()) {
    console->Say(fmt::format("{}: {}", folder.string(), listing.DescribeLeftOut()));
  }
  FileIdentities identities;
  for (const fs::path& file : listing.files) sources.push_back(FileSource(file, identities));
  for (const auto& [path, error] : listing.unreadable) sources.push_back({.label = path, .error = error});
  if (listing.files.empty() && listing.unreadable.empty()) {
    sources.push_back({.label = folder,
                       .error = NotFound("the folder has no videos{}; name a file with an unusual extension itself",
                                         outputs.for_stills ? " or stills" : "")});
  }
}

// Files share a name in different folders, and URLs a label once their secrets are gone.
void MakeNamesUnambiguous(std::vector<Source>& sources) {
  std::unordered_map<std::string, std::unordered_map<std::string, size_t>> locations_by_label;
  std::unordered_map<std::string, int> uses_of_name;
  for (Source& source : sources) {
    auto& locations = locations_by_label[source.label];
    const auto [entry, is_new] = locations.try_emplace(source.location, locations.size() + 1);
    if (entry->second > 1) source.name = source.label = fmt::format("{} ({})", source.label, entry->second);
    if (is_new) ++uses_of_name[source.name];
  }
  for (Source& source : sources) {
    if (uses_of_name[source.name] > 1) source.name = source.label;
  }
}

}  // namespace

bool Source::IsStream() const { return IsStreamInput(location); }

bool Source::LooksLikeStill() const { return IsNamedLikeStill(location) && !IsStream(); }

std::vector<Source> ListSources(const std::vector<std::string>& arguments, const OutputLayout& outputs,
                                Console* console) {
  std::vector<Source> sources;
  FileIdentities identities;
  for (const std::string& argument : arguments) {
    std::error_code ignored;
    if (argument == "-") {
      const std::string label = DisplayName(argument);
      sources.push_back({.location = argument,
                         .label = label,
                         .name = label,
                         .stem = "stdin",
                         .identity = identities.Of("/dev/stdin")});
    } else if (fs::is_directory(argument, ignored)) {
      AddFolder(argument, outputs, console, sources);
    } else if (argument.find(":/") != std::string::npos && !fs::exists(argument, ignored)) {
      sources.push_back(UrlSource(argument));
    } else {
      sources.push_back(FileSource(argument, identities));
    }
  }
  MakeNamesUnambiguous(sources);
  return sources;
}

}  // namespace fovea
