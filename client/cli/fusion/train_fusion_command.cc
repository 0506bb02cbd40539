#include <set>
#include <thread>

#include <absl/strings/str_split.h>

#include "client/cli/command.h"
#include "client/cli/datasets/dataset.h"
#include "fovea/client/fit_fusion_stream.h"
#include "src/fusion/fit.h"
#include "src/payload/fusion.h"
#include "src/render/thread_budget.h"
#include "src/runtime/worker_pool.h"

namespace fovea {
namespace {

struct TrainFusionTask {
  std::vector<std::filesystem::path> datasets;
  DatasetOptions dataset_options;
  std::string name;
  std::vector<std::string> members;  // Empty for the server's choice.
  std::optional<double> shrinkage;
};

// A guess at how long an item takes to send, in frames.
double EffortOf(const DatasetItem& item) {
  constexpr double kStill = 4;
  constexpr double kFramesPerSecond = 30;
  return item.still ? kStill : kFramesPerSecond * Seconds(item.duration.value_or(std::chrono::seconds(10))) + 1;
}

// `progress` gets the share of the item that has been sent.
absl::Status SendFusionItem(const DatasetItem& item, GazeReader& reader, FitFusionStream& stream,
                            const std::function<void(double)>& progress) {
  while (true) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, reader.Next());
    if (!timed) return absl::OkStatus();
    FOVEA_RETURN_IF_ERROR(stream.Send(*timed, reader.gaze()));
    progress(item.duration && *item.duration > timed->time ? Seconds(timed->time) / Seconds(*item.duration) : 1);
  }
}

absl::Status SendDatasets(const TrainFusionTask& task, FitFusionStream& stream, int codec_threads,
                          const CommandContext& context) {
  std::vector<std::unique_ptr<Dataset>> datasets;
  std::set<std::filesystem::path> media;
  double effort = 0;
  for (const std::filesystem::path& path : task.datasets) {
    FOVEA_ASSIGN_OR_RETURN(datasets.emplace_back(), Dataset::Open(path, task.dataset_options, context.limits));
    const GazeStats stats = datasets.back()->stats();
    for (const std::string& note : stats.notes) context.console.Say(note);
    for (const DatasetItem& item : datasets.back()->items()) {
      effort += EffortOf(item);
      std::error_code ignored;
      if (media.insert(std::filesystem::weakly_canonical(item.media, ignored)).second) continue;
      return InvalidArgument("{} is given twice, and would be held out against itself; give it once",
                             item.media.string());
    }
  }
  double sent = 0;
  for (size_t i = 0; i < datasets.size(); ++i) {
    for (size_t index = 0; const DatasetItem& item : datasets[i]->items()) {
      FOVEA_ASSIGN_OR_RETURN(const auto reader,
                             datasets[i]->Read(index++, {.limits = context.limits, .threads = codec_threads}));
      FOVEA_RETURN_IF_ERROR(stream.BeginItem(fmt::format("{}/{:.200}", i, item.set)));
      FOVEA_RETURN_IF_ERROR(SendFusionItem(item, *reader, stream, [&](double share) {
        context.console.Progress("reading", (sent + share * EffortOf(item)) / effort, item.name);
      }));
      sent += EffortOf(item);
    }
    const GazeStats stats = datasets[i]->stats();
    if (stats.lost + stats.off_picture + stats.outside_time > 0) {
      context.console.Say(fmt::format("{}: {}", task.datasets[i].string(), stats.LeftOut()));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::FittedFusion> Fit(const TrainFusionTask& task, const std::string& request_id,
                                     const CommandContext& context) {
  v1::FitFusionRequest::Open open;
  open.set_name(task.name);
  open.mutable_members()->Add(task.members.begin(), task.members.end());
  if (task.shrinkage) open.set_shrinkage(*task.shrinkage);
  open.set_request_id(request_id);
  const ThreadBudget budget = ThreadBudget::For(context.threads, AvailableCores());
  FOVEA_ASSIGN_OR_RETURN(
      FitFusionStream stream,
      FitFusionStream::Open(context.connection, open, context.remote ? 0 : budget.frames_at_once.value_or(0)));

  // This thread may be waiting for the server when the user interrupts.
  const std::jthread watcher([&](const std::stop_token& stop) {
    while (!stop.stop_requested() && !context.interrupted) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (context.interrupted) stream.Cancel();
  });
  FOVEA_RETURN_IF_ERROR(SendDatasets(task, stream, budget.decoder_threads, context));
  const auto show = [&](double share) { context.console.Progress("fitting", share, ""); };
  show(0);
  return stream.Commit(show);
}

// Prints NAME@VERSION as its result. Any item that cannot be read fails the whole fit, and nothing is stored.
absl::Status TrainFusion(const TrainFusionTask& task, const CommandContext& context) {
  const auto fit = [&](const std::string& request_id) { return Fit(task, request_id, context); };
  FOVEA_ASSIGN_OR_RETURN(const v1::FittedFusion fitted, TrainWithRetries(context, fit));
  const std::vector<std::string> lines = absl::StrSplit(Describe(fitted.summary()), '\n');
  for (const std::string& line : lines) context.console.Say(line);
  context.console.Result(fitted.model());
  return absl::OkStatus();
}

}  // namespace

Command AddTrainFusionCommand(CLI::App& train) {
  const auto task = std::make_shared<TrainFusionTask>();
  CLI::App* app = AddCommand(train, "fusion",
                             "Fit a weighted mix of gaze models to eye-tracking data\n"
                             "'fovea models show' then gives its weights and scores, and --model uses it",
                             "# Fit to the videos in clips/, each with a NAME.gaze.csv beside it\n"
                             "fovea train fusion clips/ --name lab");
  app->add_option("DATA", task->datasets, "Folders of videos or photos, with their eye-tracking data")->required();
  app->add_option("--name", task->name, "Store the model under this name, as its next version")
      ->required()
      ->type_name("NAME");
  app->add_option("--members", task->members, "The models to mix, with commas between them")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LIST")
      ->default_str("learned,faces");
  app->add_option(
         "--shrinkage", task->shrinkage,
         "How strongly to regularise towards the model 'learned', or without it towards the centre bias. Raise "
         "it if the mix must also suit footage unlike yours")
      ->check(RealRange(0.0, FitOptions::kMaxShrinkage))
      ->default_str(fmt::format("{}", FitOptions().shrinkage));
  AddDatasetFlags(*app, task->dataset_options);
  return {app, [task](const CommandContext& context) { return AllOrNothing(TrainFusion(*task, context)); }};
}

}  // namespace fovea
