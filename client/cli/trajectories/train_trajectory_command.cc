#include <set>

#include <absl/strings/str_split.h>

#include "client/cli/command.h"
#include "client/cli/input/inputs.h"
#include "client/cli/trajectories/track_batches.h"
#include "fovea/client/trajectories.h"
#include "fovea/media/reader.h"
#include "fovea/v1/trajectory_service.pb.h"
#include "src/render/thread_budget.h"
#include "src/runtime/worker_pool.h"
#include "src/table/track_table.h"

namespace fovea {
namespace {

struct TrainTrajectoryTask {
  std::vector<std::string> data;  // Tables of tracks, videos, or folders of either.
  v1::TrajectoryServiceTrainRequest::Open open;
  TrackTableOptions tables;
};

// A folder stands for its videos or, if it has none, for its tables. Tables beside videos are usually their labels.
absl::StatusOr<std::vector<std::string>> ListTrajectoryData(const std::vector<std::string>& arguments) {
  std::vector<std::string> files;
  for (const std::string& argument : arguments) {
    std::error_code error;
    if (!std::filesystem::is_directory(argument, error)) {
      files.push_back(argument);
      continue;
    }
    std::set<std::string> found;
    for (const Source& source : ListSources({argument}, {.suffixes = {".overlay.mp4"}})) {
      if (!source.error.ok() && !absl::IsNotFound(source.error)) return WithContext(source.error, source.label);
      if (source.error.ok() && !source.LooksLikeStill()) found.insert(source.location);
    }
    const bool has_videos = !found.empty();
    for (std::filesystem::recursive_directory_iterator entry(argument, error), end;
         !has_videos && !error && entry != end; entry.increment(error)) {
      const std::filesystem::path& path = entry->path();
      if (LooksLikeTrackTable(path) && path.extension() != ".txt" && !path.filename().string().starts_with('.')) {
        found.insert(path);
      }
    }
    if (found.empty()) return NotFound("{}: the folder has no videos and no tables of tracks", argument);
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

absl::StatusOr<v1::TrajectorySpace> SpaceOfAll(const std::vector<std::string>& files, const TrackTableOptions& tables) {
  std::map<v1::TrajectorySpace, std::string> examples;
  for (const std::string& file : files) {
    v1::TrajectorySpace space = v1::TRAJECTORY_SPACE_PIXELS;
    if (LooksLikeTrackTable(file)) {
      if (std::error_code unknown; std::filesystem::is_other(file, unknown)) {
        return InvalidArgument("{}: a table to train on is read twice, which a pipe cannot be; save it as a file",
                               file);
      }
      FOVEA_ASSIGN_OR_RETURN(const TrackTable table, TrackTable::Open(file, tables));
      space = SpaceOf(table);
    }
    examples.try_emplace(space, file);
  }
  if (examples.size() == 1) return examples.begin()->first;
  return InvalidArgument("{} is in pixels and {} in metres; train a model on each",
                         examples[v1::TRAJECTORY_SPACE_PIXELS], examples[v1::TRAJECTORY_SPACE_METRES]);
}

absl::Status SendTrainingVideo(const std::string& file, TrajectoryTraining& training, ThreadBudget budget,
                               const CommandContext& context) {
  FOVEA_ASSIGN_OR_RETURN(
      const std::unique_ptr<MediaReader> reader,
      MediaReader::Open(file, {.limits = context.limits, .threads = budget.decoder_threads, .should_stop = [&] {
                                 return context.interrupted.load();
                               }}));
  for (uint32_t index = 0;; ++index) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, reader->Next());
    if (!timed) return absl::OkStatus();
    FOVEA_RETURN_IF_ERROR(WithContext(training.Send(*timed, index), DisplayName(file)));
  }
}

absl::StatusOr<v1::ModelVersion> RunTrajectoryTraining(const TrainTrajectoryTask& task, const std::string& request_id,
                                                       const CommandContext& context) {
  FOVEA_ASSIGN_OR_RETURN(const std::vector<std::string> files, ListTrajectoryData(task.data));
  FOVEA_ASSIGN_OR_RETURN(const v1::TrajectorySpace space, SpaceOfAll(files, task.tables));
  v1::TrajectoryServiceTrainRequest::Open open = task.open;
  open.set_space(space);
  open.mutable_guard()->set_request_id(request_id);
  const ThreadBudget budget = ThreadBudget::For(context.threads, AvailableCores());
  FOVEA_ASSIGN_OR_RETURN(
      TrajectoryTraining training,
      TrajectoryTraining::Open(context.connection, open, context.remote ? 0 : budget.frames_at_once.value_or(0)));
  int number = 0;
  for (const std::string& file : files) {
    context.console.Progress("reading", number++ / static_cast<double>(files.size()), DisplayName(file));
    if (!LooksLikeTrackTable(file)) {
      FOVEA_RETURN_IF_ERROR(SendTrainingVideo(file, training, budget, context));
      continue;
    }
    FOVEA_ASSIGN_OR_RETURN(TrackTable table, TrackTable::Open(file, task.tables));
    const auto send = [&](std::span<const TrackRow>, v1::BallSamples batch) { return training.Send(std::move(batch)); };
    FOVEA_RETURN_IF_ERROR(ForEachTrackBatch(table, number, send));
  }
  if (context.interrupted) return absl::CancelledError();
  context.console.Progress("training", std::nullopt, "");
  return training.Commit();
}

// Stores a version, and prints its name.
absl::Status TrainTrajectory(const TrainTrajectoryTask& task, const CommandContext& context) {
  const auto train = [&](const std::string& request_id) { return RunTrajectoryTraining(task, request_id, context); };
  FOVEA_ASSIGN_OR_RETURN(const v1::ModelVersion version, TrainWithRetries(context, train));
  const std::vector<std::string> lines = absl::StrSplit(version.training_summary(), '\n');
  for (const std::string& line : lines) context.console.Say(line);
  const std::map<std::string, double> scores(version.scores().begin(), version.scores().end());
  for (const auto& [name, score] : scores) context.console.Say(fmt::format("  {} {:.3g}", name, score));
  context.console.Result(fmt::format("{}@{}", version.name(), version.version()));
  return absl::OkStatus();
}

}  // namespace

Command AddTrainTrajectoryCommand(CLI::App& train) {
  const auto task = std::make_shared<TrainTrajectoryTask>();
  v1::TrajectoryServiceTrainRequest::Open& open = task->open;
  CLI::App* app = AddCommand(train, "trajectory",
                             "Learn how balls fly and bounce in your setting\n"
                             "It needs no labels. 'fovea anticipate --model' uses the result",
                             "# Learn from a table with the columns track, t, x and y\n"
                             "fovea train trajectory tracks.csv --name court");
  app->add_option("DATA", task->data, "Tables of ball positions, videos, or folders of either")->required();
  app->add_option("--name", *open.mutable_name(), "Store the model under this name, as its next version")
      ->required()
      ->type_name("NAME");
  app->add_option("--from", *open.mutable_parent(), "Go on training this model, or NAME@VERSION")->type_name("NAME");
  AddChoiceFlag<v1::TrajectoryMethod>(
      *app, "--method", [&open](auto method) { open.set_method(method); },
      {{"physics", v1::TRAJECTORY_METHOD_PHYSICS}, {"paper", v1::TRAJECTORY_METHOD_PAPER}},
      "physics fits a model of flight and bounces with a learned correction; paper fits a linear Kalman filter")
      ->default_str("physics");
  app->add_option_function<double>(
         "--effort", [&open](double effort) { open.set_effort(effort); },
         "How long to train the learned correction: 2 is twice as long, and 0 leaves it out")
      ->check(RealRange(0.0, 10.0))
      ->default_str("1");
  AddSmallestBallFlag(*app, [&open](double share) { open.set_smallest_ball(share); });
  AddTrackTableFlags(*app, task->tables);
  return {app, [task](const CommandContext& context) { return AllOrNothing(TrainTrajectory(*task, context)); }};
}

}  // namespace fovea
