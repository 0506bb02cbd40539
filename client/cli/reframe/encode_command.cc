#include "client/cli/command.h"
#include "client/cli/input/each_source.h"
#include "client/cli/reframe/job_setup.h"
#include "client/cli/results/result_folder.h"
#include "fovea/encode.h"

namespace fovea {
namespace {

constexpr const char* kEncodedSuffix = ".mp4";

struct EncodeTask {
  std::vector<std::string> inputs;
  std::filesystem::path out = "fovea-out";
  v1::SaliencyModel model;
  EncodeOptions options;
};

absl::Status KeepEncoded(const Source& source, const EncodeSummary& summary, const EncodeOptions::Commit& commit,
                         ResultSet& results, Console& console) {
  FOVEA_RETURN_IF_ERROR(results.Keep(KindOfResult(source, summary.live, summary.complete), {{kEncodedSuffix, commit}}));
  if (results.kept().empty()) return absl::CancelledError();
  for (const std::string& note : summary.notes) console.Say(fmt::format("{}: {}", source.label, note));
  console.Say(fmt::format("{}: {} frames of {}x{} at {:.0f} kbit/s", source.label, summary.frames, summary.size.width,
                          summary.size.height, summary.bitrate / 1000));
  console.Result(results.kept().front());
  return absl::OkStatus();
}

// Writes each input as STEM.mp4 and prints that name.
absl::StatusOr<bool> EncodeVideos(const EncodeTask& task, const CommandContext& context) {
  FOVEA_ASSIGN_OR_RETURN(
      const JobOptions job,
      MakeJobOptions(task.model, {}, SaliencyRequest{.aspect = task.options.aspect, .densities = true}, context));
  EncodeOptions common = task.options;
  common.job = job;
  FOVEA_RETURN_IF_ERROR(common.Validate());  // Once, and now against the user's own limits.
  FOVEA_ASSIGN_OR_RETURN(OutputLayout layout, LayoutOf(task.out, {kEncodedSuffix}));
  layout.for_stills = false;
  const cv::Size size = task.options.video.size;
  layout.shape = fmt::format("{:.4f} {}x{}", task.options.aspect.value_or(0), size.width, size.height);
  const std::vector<Source> sources = ListSources(task.inputs, layout, &context.console);
  FOVEA_ASSIGN_OR_RETURN(const auto folder, ResultFolder::Open(layout, sources, context.console));
  return ForEachSource(sources, context, /*encodes=*/true, [&](const Source& source, ThreadBudget) {
    FOVEA_ASSIGN_OR_RETURN(const auto results, folder->Start(source, /*grow=*/source.IsStream()));
    EncodeOptions options = common;
    options.job = JobOptionsFor(source, job, context.console);
    options.keep = [&](const EncodeSummary& summary, const EncodeOptions::Commit& commit) {
      return KeepEncoded(source, summary, commit, *results, context.console);
    };
    return EncodeFile(source.location, results->PathOf(kEncodedSuffix), options).status();
  });
}

}  // namespace

Command AddEncodeCommand(CLI::App& parent) {
  const auto task = std::make_shared<EncodeTask>();
  EncodeOptions& options = task->options;
  TranscodeOptions& video = options.video;
  CLI::App* app = AddCommand(parent, "encode",
                             "Encode MP4s with the best quality where people look\n"
                             "It can also crop them to another aspect ratio, following what people look at",
                             "# Make a portrait version of a video\n"
                             "fovea encode clip.mp4 --aspect 9:16 --out portrait.mp4\n"
                             "# Compress every video in a folder\n"
                             "fovea encode clips/ --out small --crf 28");
  app->add_option("INPUT", task->inputs, "Videos, folders of them, cameras, stream URLs, or - for standard input")
      ->required();
  app->add_option("--out", task->out, "The folder for the results. With one input it may be an .mp4 file")
      ->type_name("DIR|FILE");
  AddAspectFlag(*app, [&](double aspect) { options.aspect = aspect; }, "Crop to this aspect ratio, such as 9:16");
  AddSizeFlag(
      *app, "--size", [&](cv::Size size) { video.size = size; },
      "Scale to this size. Without --aspect, black bars fill any space that is left");
  AddEncodingFlags(*app, video, options.strength);
  AddModelFlag(*app, task->model);

  app->callback([&options] { RequireValid(options.Validate()); });
  return {app, [task](const CommandContext& context) { return EncodeVideos(*task, context); }, /*needs_server=*/false};
}

}  // namespace fovea
