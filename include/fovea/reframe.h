// Brings videos and stills to other aspect ratios, keeping what people look at.
#pragma once

#include <filesystem>
#include <set>

#include "fovea/media/still_options.h"
#include "fovea/media/transcode_options.h"
#include "fovea/reframe/edit_plan.h"
#include "fovea/render/job_options.h"

namespace fovea {

// One shape to make. With neither an aspect nor a size, it has that of the plan, or else of the director's options.
struct ReframeTarget {
  std::optional<double> aspect;  // Width over height. Unset: the size's.
  // Even for a video. Empty: for a still the window's own, and for a video the largest of the platforms' sizes (with a
  // shorter side of 1080, 720, 540, 480 or 360) that is no larger than the source turned either way.
  cv::Size size;
  // Its part of the files' names. Unset: the aspect, as "9x16", or the size for a still that has only that, and
  // wherever targets share an aspect. It may be empty.
  std::optional<std::string> name;
};

// The files of a target.
enum class ReframeOutput {
  kVideo,   // STEM.9x16.mp4. For a still, its thumbnail STEM.9x16.jpg.
  kPlan,    // STEM.9x16.plan.json. Beside a video file's plans, STEM.densities tells where to spend the bits.
  kPanes,   // STEM.9x16.panes.csv
  kOtio,    // STEM.9x16.otio, of a video file.
  kMlt,     // STEM.9x16.mlt, of a video file.
  kPoster,  // STEM.9x16.poster.jpg, of a video file. For a still it means the thumbnail too.
};

struct ReframedTarget {
  cv::Size size;
  EditPlan plan;
  double bitrate = 0;  // Of the video, in bits a second. 0 if there is none.
};

struct ReframeSummary {
  std::vector<ReframedTarget> targets;       // In the order of the options.
  std::vector<std::filesystem::path> files;  // What was written, unless ReframeOptions::keep named it.
  std::vector<std::string> notes;            // What was converted, left out or passed over.
  bool still = false;
  bool live = false;      // The input was a camera or a live URL.
  bool complete = false;  // The input was read to its end, or was live and was stopped.
};

// A file that has been written, but has no name yet.
struct PendingResult {
  std::string suffix;  // What follows the stem in its usual name.
  std::function<absl::Status(const std::filesystem::path& name)> commit;
};

struct ReframeOptions {
  std::vector<ReframeTarget> targets = {{}};  // From 1 to 32. A camera, a pipe or a URL of a video takes one.
  DirectorOptions director;
  std::set<ReframeOutput> write;  // Empty: kVideo, and for a video that is analysed also kPlan.

  std::optional<EditPlan> plan;     // Rendered in place of an analysis. The input must be a file.
  std::filesystem::path plan_file;  // Where that was read from. Its densities are looked for in the same folder.

  double strength = 1;     // As in EncodeOptions.
  TranscodeOptions video;  // Its size is ignored.
  StillOptions still;
  JobOptions job;  // The subjects to follow are in `analyzer.scene`.
  // For a caller with its own rules for names. It gets the finished files, complete or not, and may commit them under
  // names in the stem's folder.
  std::function<absl::Status(const ReframeSummary&, const std::vector<PendingResult>&)> keep;

  absl::Status Validate() const;
};

// Reframes a video, a still, a camera, a URL or standard input ("-") for each target, from one analysis. The files'
// names are `stem` and a suffix, and they appear together at the end. None replaces the input or, since it may have
// been edited, a plan: that is AlreadyExists, before any work. Otherwise it treats its files as EncodeFile() does.
//
// InvalidArgument, before anything is encoded, if the plan is for another size or number of frames. NotFound if a
// subject to follow never appears in a file.
absl::StatusOr<ReframeSummary> ReframeFile(const std::string& input, const std::filesystem::path& stem,
                                           const ReframeOptions& options = {});

struct CropFileOptions {
  double aspect = 9.0 / 16;  // Width over height, from 0.01 to 100.
  bool live = false;         // Do not look ahead, and answer at once. Implied for a camera or a live URL.
  JobOptions job;
  // Called with the input's description, before the first window and on any thread. An error ends the job.
  std::function<absl::Status(const MediaInfo&, const Geometry&)> on_start;

  absl::Status Validate() const;
};

struct CroppedFrame {
  int64_t index = 0;
  Timestamp time{};
  cv::Size display_size;
  cv::Rect window;  // In pixels of the displayed picture, inside any black bars.
};

struct CropSummary {
  int64_t frames = 0;
  int64_t skipped = 0;  // Live frames that were skipped under load. Each keeps the window of the frame before.
};

// Reads a video, a still, a camera, a URL or standard input ("-"), and hands `use` each frame's window, in order and on
// the calling thread. An error from `use` ends the job. A file is planned a shot at a time, so its windows lag the
// reading by up to 360 frames. A damaged input gives the windows that it has, and then DataLoss. `should_stop` gives
// Cancelled for a file, and ends a stream without an error.
absl::StatusOr<CropSummary> CropFile(const std::string& input, const CropFileOptions& options,
                                     const std::function<absl::Status(const CroppedFrame&)>& use);

}  // namespace fovea
