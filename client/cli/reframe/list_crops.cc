#include "client/cli/reframe/list_crops.h"

#include <algorithm>

#include "client/cli/input/each_source.h"
#include "client/cli/input/still_rows.h"
#include "client/cli/input/stream_frames.h"
#include "client/cli/reframe/crop_script.h"
#include "client/cli/reframe/ffmpeg_input.h"
#include "fovea/base/status.h"
#include "src/base/pending_file.h"
#include "src/table/csv/csv_writer.h"
#include "src/wire/crop.h"

namespace fovea {
namespace {

std::string CropRow(int64_t frame, Timestamp time, const cv::Rect& window, const Source* named) {
  CsvRow row;
  row.Integer(frame).Number(Seconds(time), 6);
  row.Integer(window.x).Integer(window.y).Integer(window.width).Integer(window.height);
  if (named != nullptr) row.Text(named->label);
  return row.Line();
}

absl::StatusOr<PendingFile> StartCropScript(const std::filesystem::path& file, const std::vector<Source>& sources) {
  if (sources.size() != 1) return InvalidArgument("--ffmpeg takes one input, but there are {}", sources.size());
  FOVEA_RETURN_IF_ERROR(CheckSparesInput(file, sources.front().location));
  if (IsNamedLikeMedia(file)) {
    return InvalidArgument("--ffmpeg writes a script, not {}; name a text file, or let `fovea encode` write the video",
                           file.string());
  }
  if (std::error_code ignored; is_regular_file(file, ignored) && !IsEmptyOrCropScript(file)) {
    return InvalidArgument("{} exists, and is no script of `fovea crop`; remove it, or choose another name",
                           file.string());
  }
  return PendingFile::Create(file);
}

// A partial script replaces no file. It gives the name that the script has got.
absl::StatusOr<std::filesystem::path> KeepCropScript(const CropScript& script, const std::string& input_filters,
                                                     bool whole, std::filesystem::path name, PendingFile& file) {
  std::error_code ignored;
  if (!whole && exists(name, ignored)) name = UnfinishedPath(name);
  const std::filesystem::path commands_file = std::filesystem::absolute(name, ignored).concat(".commands");
  const CropScript::Files text = script.Text(commands_file);
  if (!text.commands.empty()) FOVEA_RETURN_IF_ERROR(WriteWholeFile(commands_file, text.commands));
  FOVEA_RETURN_IF_ERROR(file.Append(input_filters + text.graph));
  FOVEA_RETURN_IF_ERROR(file.Commit(name));
  return name;
}

// A frame that a live input had to skip keeps the window of the one before.
absl::Status ListCropsOf(const Source& source, const CropSettings& settings, ThreadBudget budget,
                         const CommandContext& context,
                         const std::function<absl::Status(int64_t, Timestamp, cv::Size, cv::Rect)>& take) {
  int64_t frames = 0;
  cv::Size display_size;
  cv::Rect window;
  return CropSource(source, settings, budget, context, [&](const MediaInfo& info, Timestamp time, v1::FrameCrop& crop) {
    if (crop.has_window()) {
      display_size = cv::Size(static_cast<int>(crop.frame().width()), static_cast<int>(crop.frame().height()));
      window = FromProto(crop.window());
    }
    if (!window.empty()) FOVEA_RETURN_IF_ERROR(take(frames, time, display_size, window));
    ++frames;
    if (!info.still) context.console.Progress(source.label, ShareDone(info, time), fmt::format("{} frames", frames));
    return absl::OkStatus();
  });
}

}  // namespace

absl::StatusOr<bool> ListCrops(const CropTask& task, const CommandContext& context) {
  FOVEA_RETURN_IF_ERROR(CheckCropSettings(task.settings, context));
  const std::vector<Source> sources = ListSources(task.inputs, {}, &context.console);
  std::optional<PendingFile> script_file;
  if (!task.script.empty()) {
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, StartCropScript(task.script, sources));
    script_file.emplace(std::move(file));
  }
  std::error_code ignored;
  const bool named = task.inputs.size() > 1 || std::filesystem::is_directory(task.inputs.front(), ignored);
  context.console.Result(named ? "frame,t,x,y,w,h,input" : "frame,t,x,y,w,h");

  StillRowPrinter stills(sources, context.console);
  return ForEachSource(sources, context, /*encodes=*/false, [&](const Source& source, ThreadBudget budget) {
    const bool side_by_side = source.LooksLikeStill();
    StillRowPrinter::Rows held;
    CropScript script;
    CropSettings settings = task.settings;
    MediaInfo info;
    std::string input_filters;
    if (script_file) {
      settings.started = [&](const MediaInfo& started, const Geometry& geometry) {
        info = started;
        FOVEA_ASSIGN_OR_RETURN(input_filters, FfmpegInputFilters(source.location, info, geometry));
        return absl::OkStatus();
      };
    }
    const absl::Status status = ListCropsOf(
        source, settings, budget, context, [&](int64_t frame, Timestamp time, cv::Size display, cv::Rect window) {
          std::string row = CropRow(frame, time, window, named ? &source : nullptr);
          side_by_side ? held.push_back(std::move(row)) : context.console.Result(row);
          if (!script_file) return context.console.CheckResultsAreRead();
          script.Add(frame, display, window);
          return absl::OkStatus();
        });
    if (side_by_side) stills.Finish(source, std::move(held));
    if (!script_file || script.empty() || (!status.ok() && !absl::IsDataLoss(status))) return status;
    const bool whole = status.ok() && (info.live || !context.interrupted);
    FOVEA_ASSIGN_OR_RETURN(const auto name, KeepCropScript(script, input_filters, whole, task.script, *script_file));
    const FfmpegCommand command = FfmpegCommandFor(source.location, info, name);
    for (const std::string& note : command.notes) context.console.Say(fmt::format("{}: {}", source.label, note));
    context.console.Say("to cut these windows: " + command.line);
    return status;
  });
}

}  // namespace fovea
