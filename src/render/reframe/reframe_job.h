#pragma once

#include "src/render/export/plan_files.h"
#include "src/render/passes.h"
#include "src/render/reframe/targets.h"

namespace fovea {

// One call of ReframeFile(), and the files that it has finished. Its arguments must outlive it.
struct ReframeJob : FileJob {
  ReframeJob(const std::string& input, const std::filesystem::path& stem, const ReframeOptions& options)
      : FileJob(input, options.job), stem(stem), options(options) {}

  bool Writes(ReframeOutput output) const { return OutputsOf(options, summary.still).contains(output); }
  std::string Suffix(size_t target, ReframeOutput output) const;
  std::filesystem::path PathOf(const std::string& suffix) const { return stem.string() + suffix; }
  DirectorOptions DirectorOf(size_t target) const;
  SaliencyRequest SceneRequest(bool look_ahead) const;

  // Comes before the work, once it is known whether the input is a still.
  absl::Status CheckOutputs() const;

  // Adds the next target to the summary.
  void AddPlan(EditPlan plan);
  void Note(const std::string& note);  // Each only once.

  // These add finished files.
  void AddFile(const std::string& suffix, std::shared_ptr<PendingFile> file);
  void AddVideo(size_t target, EncodedVideo video);
  absl::Status AddPicture(size_t target, ReframeOutput output, const Picture& picture, const MediaInfo& info);
  // Each target's plan in all the formats that are asked for.
  absl::Status AddPlanFiles(const MediaInfo& info, std::span<const Timestamp> times);

  const std::filesystem::path& stem;
  const ReframeOptions& options;
  ReframeSummary summary;
  std::vector<PendingResult> files;
  absl::Status ending;  // Not OK if the input ended early. The files then have the frames up to there.

 private:
  absl::Status AddWritten(size_t target, ReframeOutput output,
                          const std::function<absl::Status(const ByteSink&)>& write);
};

// The work on each kind of input.
absl::Status ReframeStill(ReframeJob& job, const Picture& picture);
absl::Status ReframeStill(ReframeJob& job, MediaReader& reader);
absl::Status ReframeVideoFile(ReframeJob& job, std::unique_ptr<MediaReader> reader);
absl::Status ReframeStream(ReframeJob& job);

// Whether the options' plan is for a frame of this size, and at the end for so many frames. The second also notes what
// does not match but does no harm.
absl::Status CheckPlannedSize(const EditPlan& plan, int frame, cv::Size size);
absl::Status CheckPlannedSource(ReframeJob& job, std::span<const Timestamp> times);

}  // namespace fovea
