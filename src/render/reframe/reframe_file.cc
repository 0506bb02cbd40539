#include "fovea/base/status.h"
#include "src/render/reframe/reframe_job.h"

namespace fovea {
namespace {

absl::Status ReframeInput(ReframeJob& job) {
  if (IsStreamInput(job.input())) return ReframeStream(job);
  FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<MediaReader> reader, MediaReader::Open(job.input(), job.Reading()));
  return reader->info().still ? ReframeStill(job, *reader) : ReframeVideoFile(job, std::move(reader));
}

absl::Status KeepUnderUsualNames(ReframeJob& job) {
  absl::Status status;
  for (const auto& [suffix, commit] : job.files) {
    const std::filesystem::path& path = job.summary.files.emplace_back(job.PathOf(suffix));
    const bool grew = IsStreamInput(job.input()) && suffix == job.Suffix(0, ReframeOutput::kVideo);
    status.Update(job.summary.complete ? commit(path) : KeepPartial(job.ending, commit, path, grew));
  }
  return status;
}

}  // namespace

absl::StatusOr<ReframeSummary> ReframeFile(const std::string& input, const std::filesystem::path& stem,
                                           const ReframeOptions& options) {
  FOVEA_RETURN_IF_ERROR(options.Validate());
  ReframeJob job(input, stem, options);
  FOVEA_RETURN_IF_ERROR(ReframeInput(job));
  const bool cut_short = IsStreamInput(input) && !job.summary.live && !job.summary.still && job.stopped();
  job.summary.complete = job.ending.ok() && !cut_short;
  if (!options.keep) FOVEA_RETURN_IF_ERROR(KeepUnderUsualNames(job));
  absl::Status status = job.ending;
  if (options.keep) status.Update(options.keep(job.summary, job.files));
  FOVEA_RETURN_IF_ERROR(status);
  return std::move(job.summary);
}

}  // namespace fovea
