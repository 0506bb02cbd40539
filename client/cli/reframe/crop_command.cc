#include "client/cli/command.h"
#include "client/cli/input/each_source.h"
#include "client/cli/input/still_rows.h"
#include "client/cli/reframe/crop_script.h"
#include "client/cli/reframe/ffmpeg_input.h"
#include "client/cli/reframe/job_setup.h"
#include "fovea/reframe.h"
#include "src/base/pending_file.h"
#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

struct CropTask {
  std::vector<std::string> inputs;
  v1::SaliencyModel model;
  v1::FaceOptions faces;
  CropFileOptions options;
  std::filesystem::path script;  // If set, a CropScript goes there. That takes a single input.
};

std::string CropRow(const CroppedFrame& frame, const Source* named) {
  CsvRow row;
  row.Integer(frame.index).Number(Seconds(frame.time), 6);
  row.Integer(frame.window.x).Integer(frame.window.y).Integer(frame.window.width).Integer(frame.window.height);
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
    return InvalidArgument("{} exists, and is not a script from `fovea crop`; remove it, or choose another name",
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

// Prints a row for each frame: those of the stills in their order, and then those of the other inputs. With a folder or
// several inputs, a last column names the input.
absl::StatusOr<bool> ListCrops(const CropTask& task, const CommandContext& context) {
  FOVEA_ASSIGN_OR_RETURN(const JobOptions job,
                         MakeJobOptions(task.model, task.faces, SaliencyRequest{task.options.aspect}, context));
  const std::vector<Source> sources = ListSources(task.inputs, {}, &context.console);
  std::optional<PendingFile> script_file;
  if (!task.script.empty()) {
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, StartCropScript(task.script, sources));
    script_file.emplace(std::move(file));
  }
  std::error_code ignored;
  const bool named = task.inputs.size() > 1 || std::filesystem::is_directory(task.inputs.front(), ignored);
  context.console.Result(named ? "frame,t,x,y,w,h,input" : "frame,t,x,y,w,h");

  const auto still_count = std::ranges::count_if(sources, &Source::LooksLikeStill);
  StillRowPrinter stills(sources, context.console);
  return ForEachSource(sources, context, /*encodes=*/false, [&](const Source& source, ThreadBudget) {
    FOVEA_RETURN_IF_ERROR(source.error);
    const bool side_by_side = source.LooksLikeStill();
    StillRowPrinter::Rows held;
    CropScript script;
    CropFileOptions options = task.options;
    options.job = JobOptionsFor(source, job, context.console);
    if (side_by_side) options.job.analyzer.threads = std::max<int>(1, context.threads / still_count);
    MediaInfo info;
    std::string input_filters;
    if (script_file) {
      options.on_start = [&](const MediaInfo& started, const Geometry& geometry) {
        info = started;
        FOVEA_ASSIGN_OR_RETURN(input_filters, FfmpegInputFilters(source.location, info, geometry));
        return absl::OkStatus();
      };
    }
    const auto print = [&](const CroppedFrame& frame) {
      std::string row = CropRow(frame, named ? &source : nullptr);
      side_by_side ? held.push_back(std::move(row)) : context.console.Result(row);
      if (!script_file) return context.console.CheckResultsAreRead();
      script.Add(frame.index, frame.display_size, frame.window);
      return absl::OkStatus();
    };
    const absl::Status status = CropFile(source.location, options, print).status();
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

}  // namespace

Command AddCropCommand(CLI::App& parent) {
  const auto task = std::make_shared<CropTask>();
  CropFileOptions& options = task->options;
  CLI::App* app = AddCommand(parent, "crop",
                             "Choose a crop, such as 9:16, that follows what people look at\n"
                             "It prints CSV with a rectangle for each frame. To get the cropped video itself, use "
                             "'fovea reframe'",
                             "# List a portrait crop for each frame\n"
                             "fovea crop clip.mp4 --aspect 9:16 > crop.csv");
  AddInputsArgument(*app, task->inputs);
  AddAspectFlag(
      *app, [&options](double aspect) { options.aspect = aspect; },
      "The crop's aspect ratio, such as 9:16, 1:1 or 2.39:1")
      ->required();
  app->add_flag("--live", options.live,
                "Do not look ahead, and print each row at once, as is done for cameras and live streams");
  app->add_option("--ffmpeg", task->script, "Also write a filter script with which ffmpeg applies the crop")
      ->type_name("FILE");
  AddModelFlag(*app, task->model);
  AddFaceFlags(*app, "--face-model", "--min-face-score", task->faces);
  return {app, [task](const CommandContext& context) { return ListCrops(*task, context); }, /*needs_server=*/false};
}

}  // namespace fovea
