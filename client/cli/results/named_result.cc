#include "client/cli/results/named_result.h"

#include <absl/strings/ascii.h>

#include "fovea/base/status.h"

namespace fovea {

absl::Status CheckResultName(std::string_view flag, const std::filesystem::path& file, const std::string& extension) {
  if (IsStandardOutput(file)) {
    return InvalidArgument("{} cannot go to standard output, which has the command's table; name a file", flag);
  }
  if (std::error_code absent;
      file.native().find("://") != std::string::npos || is_directory(file, absent) || !file.has_filename()) {
    return InvalidArgument("{} takes the name of a {} file, not a folder or a URL", flag, extension);
  }
  if (std::error_code absent; !is_directory(file.parent_path() / ".", absent)) {
    return NotFound("{}: its folder does not exist; make it first", file.string());
  }
  // Only these extensions would mislead; others, such as .txt or .m4v, are allowed.
  constexpr std::array kFormats = {".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".html", ".pdf", ".png",
                                   ".jpg", ".gif", ".mp4",  ".mkv",  ".webm",  ".avi",  ".ts",  ".m3u8"};
  const std::string given = absl::AsciiStrToLower(file.extension().string());
  if (given == extension || std::ranges::count(kFormats, given) == 0) return absl::OkStatus();
  return InvalidArgument("{} writes a {} file, so {} would be misnamed; change its extension", flag, extension,
                         file.string());
}

absl::StatusOr<std::unique_ptr<NamedResult>> NamedResult::Open(std::string_view flag, const std::filesystem::path& file,
                                                               const std::string& extension, const std::string& input,
                                                               Console& console, bool grows) {
  FOVEA_RETURN_IF_ERROR(CheckResultName(flag, file, extension));
  std::unique_ptr<NamedResult> result(new NamedResult);
  result->sources_ = {ListSources({input}, {}).front()};
  OutputLayout layout = LayoutOfFile(file, extension);
  layout.shape = flag;
  FOVEA_ASSIGN_OR_RETURN(result->folder_, ResultFolder::Open(std::move(layout), result->sources_, console));
  FOVEA_ASSIGN_OR_RETURN(result->results_, result->folder_->Start(result->source(), grows));
  return result;
}

absl::Status NamedResult::Keep(std::function<absl::Status(const std::filesystem::path&)> commit, ResultKind kind) {
  // Its stem stays locked while the set lives, and the command's other files may share that.
  const std::unique_ptr<ResultSet> results = std::move(results_);
  if (source().identity.empty()) kind = ResultKind::kRecording;
  return results->Keep(kind, {{folder_->layout().suffixes.front(), std::move(commit)}});
}

}  // namespace fovea
