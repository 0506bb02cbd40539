#include "client/cli/results/output_layout.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include "client/cli/input/folder_listing.h"
#include "fovea/base/status.h"

namespace fovea {
namespace {

std::string ExtensionOfSuffix(const std::string& suffix) { return suffix.substr(suffix.rfind('.')); }

// A folder's name may hold a dot too, as in "run.2".
bool IsNamedLikeFile(const std::filesystem::path& path) {
  constexpr std::array kOthers = {".csv", ".html", ".json", ".jsonl", ".m3u8", ".npy", ".npz", ".tsv", ".txt"};
  return IsNamedLikeMedia(path) || std::ranges::count(kOthers, absl::AsciiStrToLower(path.extension().string())) > 0;
}

}  // namespace

bool IsStandardOutput(const std::filesystem::path& out) { return out == "-" || out == "/dev/stdout"; }

absl::StatusOr<OutputLayout> LayoutOf(const std::filesystem::path& out, std::vector<std::string> suffixes) {
  if (IsStandardOutput(out)) {
    return InvalidArgument(
        "the result is finished in place, so it cannot go to standard output; name a folder or a file");
  }
  if (out.native().find("://") != std::string::npos) {
    return InvalidArgument("results cannot go to a URL; name a folder or a file");
  }
  std::error_code ignored;
  if (is_directory(out, ignored) || !IsNamedLikeFile(out)) {
    return OutputLayout{.folder = out, .suffixes = std::move(suffixes)};
  }
  std::vector<std::string> extensions(suffixes.size());
  std::ranges::transform(suffixes, extensions.begin(), ExtensionOfSuffix);
  const auto found = std::ranges::find(extensions, absl::AsciiStrToLower(out.extension().string()));
  if (found == extensions.end()) {
    return InvalidArgument(
        "{} is named like a file, but this command writes only {}; for a folder of that name, "
        "end it with /",
        out.string(), fmt::join(extensions, ", "));
  }
  return LayoutOfFile(out, suffixes[found - extensions.begin()]);
}

OutputLayout LayoutOfFile(const std::filesystem::path& file, std::string suffix) {
  return {.folder = file.parent_path(), .suffixes = {std::move(suffix)}, .file_name = file.filename()};
}

}  // namespace fovea
