#include "client/tools/feeding/inputs.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include <absl/strings/ascii.h>

#include "fovea/base/pending_file.h"
#include "fovea/base/status.h"
#include "fovea/media/reader.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr std::array kStillExtensions = {".bmp", ".jfif", ".jp2",  ".jpeg", ".jpg",  ".pgm", ".png",
                                         ".ppm", ".tif",  ".tiff", ".webp", ".avif", ".heic"};
constexpr std::array kVideoExtensions = {".264",  ".265",  ".3gp",  ".asf",  ".avi",  ".dv",  ".flv", ".gif",
                                         ".h264", ".h265", ".hevc", ".ivf",  ".m2ts", ".m2v", ".m4v", ".mjpeg",
                                         ".mkv",  ".mov",  ".mp4",  ".mpeg", ".mpg",  ".mts", ".mxf", ".nut",
                                         ".ogv",  ".ts",   ".vob",  ".webm", ".wmv",  ".y4m"};

bool HasExtension(const fs::path& path, const auto& extensions) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  return std::ranges::find(extensions, extension) != extensions.end();
}

Source FileSource(const fs::path& path) { return {.location = path, .label = path, .stem = path.stem()}; }

// Named by the last part of its path, or else by its host.
Source UrlSource(const std::string& url) {
  const std::string label = DisplayName(url);
  const std::string rest = label.substr(label.find("://") + 3);
  std::string stem = rest.find('/') == std::string::npos ? "" : fs::path(rest).stem().string();
  if (stem.empty()) stem = rest.substr(0, rest.find('/'));
  std::ranges::replace_if(stem, [](char c) { return !absl::ascii_isalnum(c) && c != '.' && c != '_'; }, '-');
  return {.location = url, .label = label, .stem = stem.empty() ? "stream" : stem};
}

fs::path Resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

void AddFolder(const fs::path& folder, const OutputLayout& outputs, std::vector<Source>& sources) {
  const fs::path results = Resolved(outputs.folder);
  const auto is_result = [&](const fs::path& path) {
    return std::ranges::any_of(outputs.suffixes, [&](const std::string& suffix) {
      // A bare extension does not mark a result, unless the file also lies in a folder that is kept for results.
      if (suffix != path.extension()) {
        return path.native().ends_with(suffix) || path.native().ends_with(UnfinishedPath(suffix).native());
      }
      return results != Resolved(folder) && results == Resolved(path.parent_path());
    });
  };
  std::set<fs::path> files;
  std::set<fs::path> folders = {Resolved(folder)};  // Links may lead in a circle.
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink, error), end;
       !error && entry != end; entry.increment(error)) {
    const fs::path& path = entry->path();
    std::error_code unreadable;  // Opening the file will say why.
    const bool is_folder = entry->is_directory(unreadable);
    if (path.filename().string().starts_with('.') || (is_folder && !folders.insert(Resolved(path)).second)) {
      entry.disable_recursion_pending();
    } else if (((outputs.for_stills && HasExtension(path, kStillExtensions)) || HasExtension(path, kVideoExtensions)) &&
               !is_result(path) && !is_folder) {
      files.insert(path);
    }
  }
  for (const fs::path& file : files) sources.push_back(FileSource(file));
  if (error) {
    sources.push_back({.label = folder, .error = absl::ErrnoToStatus(error.value(), "cannot list the whole folder")});
  } else if (files.empty()) {
    sources.push_back({.label = folder,
                       .error = NotFound("the folder has no videos{}; name a file with an unusual extension itself",
                                         outputs.for_stills ? " or stills" : "")});
  }
}

// The same as Resolved() of each, but a folder's path is followed only once.
std::unordered_set<std::string> ResolvedLocations(const std::vector<Source>& sources) {
  std::unordered_set<std::string> files;
  fs::path folder, resolved_folder = Resolved(".");
  for (const Source& source : sources) {
    const fs::path path = source.location == "-" ? "/dev/stdin" : source.location;
    std::error_code ignored;
    if (!fs::is_regular_file(fs::symlink_status(path, ignored))) {
      files.insert(Resolved(path));
      continue;
    }
    if (fs::path parent = path.parent_path(); parent.native() != folder.native()) {
      folder = std::move(parent);
      resolved_folder = Resolved(folder / ".");
    }
    files.insert(resolved_folder / path.filename());
  }
  return files;
}

// Stems are compared in lower case, since some file systems do so.
void MakeStemsUnique(std::vector<Source>& sources, const OutputLayout& outputs) {
  const std::unordered_set<std::string> source_files = ResolvedLocations(sources);
  const auto wanted = std::make_shared<std::set<std::string>>();
  for (Source& source : sources) {
    wanted->insert(absl::AsciiStrToLower(source.stem));
    source.stems_in_use = wanted;
  }
  const std::string folder = Resolved(outputs.folder) / "";
  const auto destroys = [&](const Source& source, const std::string& stem) {
    return std::ranges::any_of(outputs.suffixes, [&](const std::string& suffix) {
      const std::string result = fmt::format("{}{}{}", folder, stem, suffix);
      if (source_files.contains(result)) return true;
      std::error_code ignored;
      if (stem.ends_with(".unfinished") && fs::exists(result, ignored)) return true;  // It may be a recording's.
      return outputs.replaceable != nullptr && !source.IsStream() && fs::exists(result, ignored) &&
             !outputs.replaceable(result);
    });
  };
  std::map<std::string, int> uses;
  for (Source& source : sources) {
    int& number = ++uses[absl::AsciiStrToLower(source.stem)];
    if (number == 1 && !destroys(source, source.stem)) continue;
    const auto numbered = [&] { return fmt::format("{}-{}", source.stem, number); };
    number = std::max(number, 2);
    while (destroys(source, numbered()) || !wanted->insert(absl::AsciiStrToLower(numbered())).second) ++number;
    source.stem = numbered();
    source.renamed = source.error.ok();
  }
}

}  // namespace

bool Source::IsStream() const {
  std::error_code ignored;
  return location == "-" || !fs::is_regular_file(location, ignored);
}

bool Source::LooksLikeStill() const { return !IsStream() && HasExtension(location, kStillExtensions); }

bool IsNamedLikeMedia(const fs::path& file) {
  return HasExtension(file, kStillExtensions) || HasExtension(file, kVideoExtensions);
}

std::vector<Source> ListSources(const std::vector<std::string>& arguments, const OutputLayout& outputs) {
  std::vector<Source> sources;
  for (const std::string& argument : arguments) {
    std::error_code ignored;
    if (argument == "-") {
      sources.push_back({.location = argument, .label = DisplayName(argument), .stem = "stdin"});
    } else if (fs::is_directory(argument, ignored)) {
      AddFolder(argument, outputs, sources);
    } else if (argument.find("://") != std::string::npos && !fs::exists(argument, ignored)) {
      sources.push_back(UrlSource(argument));
    } else {
      sources.push_back(FileSource(argument));
    }
  }
  MakeStemsUnique(sources, outputs);
  return sources;
}

}  // namespace fovea
