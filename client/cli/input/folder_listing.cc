#include "client/cli/input/folder_listing.h"

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include "client/cli/results/result_index.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr std::array kStillExtensions = {".avif",  ".bmp", ".heic", ".heif", ".hif", ".ico", ".j2k",  ".jfif", ".jif",
                                         ".jp2",   ".jpe", ".jpeg", ".jpg",  ".jxl", ".mpo", ".pam",  ".pbm",  ".pgm",
                                         ".pjpeg", ".png", ".pnm",  ".ppm",  ".tga", ".tif", ".tiff", ".webp"};
constexpr std::array kVideoExtensions = {
    ".264",  ".265",  ".3g2",  ".3gp", ".apng", ".asf",  ".avi", ".avifs", ".divx",  ".dv",   ".f4v", ".flv", ".gif",
    ".h264", ".h265", ".hevc", ".ivf", ".m2t",  ".m2ts", ".m2v", ".m4v",   ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4",
    ".mpeg", ".mpg",  ".mts",  ".mxf", ".nut",  ".ogv",  ".qt",  ".ts",    ".vob",   ".webm", ".wmv", ".y4m"};

std::string LowerExtension(const fs::path& path) { return absl::AsciiStrToLower(path.extension().string()); }

// Empty for a file that is to be read.
std::string ReasonToLeaveOut(const fs::directory_entry& entry, bool with_stills,
                             const std::function<bool(const fs::path&)>& is_result) {
  const fs::path& path = entry.path();
  if (is_result(path)) return "earlier results";
  if (!IsNamedLikeMedia(path)) return path.has_extension() ? LowerExtension(path) : "without an extension";
  if (!with_stills && IsNamedLikeStill(path)) return "stills";
  std::error_code unreadable;  // Opening the file will say why.
  return entry.is_other(unreadable) ? "pipes or devices" : "";
}

}  // namespace

bool IsNamedLikeStill(const fs::path& file) { return std::ranges::count(kStillExtensions, LowerExtension(file)) > 0; }

bool IsNamedLikeMedia(const fs::path& file) {
  return IsNamedLikeStill(file) || std::ranges::count(kVideoExtensions, LowerExtension(file)) > 0;
}

fs::path ResolvedPath(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const fs::path resolved = fs::weakly_canonical(absolute, error);
  return error ? absolute : resolved;
}

std::string FolderListing::DescribeLeftOut() const {
  constexpr size_t kMaxReasons = 8;
  std::multimap<int, std::string, std::greater<>> by_count;
  int total = 0;
  for (const auto& [reason, count] : left_out) {
    by_count.emplace(count, reason);
    total += count;
  }
  std::vector<std::string> reasons;
  for (const auto& [count, reason] : by_count) {
    if (reasons.size() < kMaxReasons) reasons.push_back(fmt::format("{} ({})", reason, count));
  }
  if (by_count.size() > kMaxReasons) reasons.emplace_back("and others");
  return total == 0 ? ""
                    : fmt::format("left out {} {}: {}", total, total == 1 ? "file" : "files", fmt::join(reasons, ", "));
}

FolderListing ListFolder(const fs::path& folder, bool with_stills,
                         const std::function<bool(const fs::path&)>& is_result) {
  FolderListing listing;
  std::set<fs::path> seen = {ResolvedPath(folder / ".")};  // Links may lead in a circle.
  for (std::deque<fs::path> waiting = {folder}; !waiting.empty(); waiting.pop_front()) {
    std::error_code error;
    for (fs::directory_iterator entry(waiting.front(), error), end; !error && entry != end; entry.increment(error)) {
      const fs::path& path = entry->path();
      std::error_code ignored;
      const bool is_folder = entry->is_directory(ignored);
      if (path.filename().native().starts_with('.')) {
        if (path.filename() != kResultIndexName) ++listing.left_out[is_folder ? "hidden folders" : "hidden"];
      } else if (is_folder) {
        if (seen.insert(ResolvedPath(path / ".")).second) waiting.push_back(path);
      } else if (const std::string reason = ReasonToLeaveOut(*entry, with_stills, is_result); !reason.empty()) {
        ++listing.left_out[reason];
      } else {
        listing.files.push_back(path);
      }
    }
    if (error) listing.unreadable[waiting.front()] = absl::ErrnoToStatus(error.value(), "cannot list the folder");
  }
  std::ranges::sort(listing.files);
  return listing;
}

}  // namespace fovea
