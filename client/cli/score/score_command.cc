#include <set>

#include "client/cli/command.h"
#include "client/cli/datasets/dataset.h"
#include "client/cli/results/named_result.h"
#include "client/cli/score/outside_maps.h"
#include "client/cli/score/report.h"
#include "client/cli/score/score_dataset.h"
#include "fovea/fusion/fusion.h"
#include "fovea/payload/built_in_fusions.h"
#include "fovea/v1/scoring.pb.h"
#include "src/base/pending_file.h"
#include "src/payload/fusion.h"
#include "src/payload/scores.h"

namespace fovea {
namespace {

struct ScoreTask {
  std::filesystem::path dataset;
  DatasetOptions dataset_options;
  // As the flags give them. CompleteTask() works out the next three from these.
  std::vector<std::string> models, maps, kinds;
  v1::ScoreOptions options;
  std::vector<std::string> labels;  // For the rows of the table: the server's models, the outside ones, then "human".
  std::vector<std::filesystem::path> outside_paths;

  // Each is written if it is named.
  std::filesystem::path report;
  std::filesystem::path frames;
  std::filesystem::path intervals;
};

// Made before the work, so that a wrong path costs no time. Nothing if the path is empty.
absl::StatusOr<std::optional<PendingFile>> CreateOutput(std::string_view flag, const std::filesystem::path& path,
                                                        const std::string& extension, const Dataset& dataset) {
  if (path.empty()) return std::nullopt;
  for (const std::filesystem::path& table : dataset.tables()) FOVEA_RETURN_IF_ERROR(CheckSparesInput(path, table));
  for (const DatasetItem& item : dataset.items()) FOVEA_RETURN_IF_ERROR(CheckSparesInput(path, item.media));
  if (OutsideMaps::MayHoldMaps(path)) {
    return InvalidArgument("{} is an input, or named like one; write the result to another file", path.string());
  }
  FOVEA_RETURN_IF_ERROR(CheckResultName(flag, path, extension));
  return PendingFile::Create(path);
}

absl::Status Complete(std::optional<PendingFile>& file, std::string_view rest) {
  FOVEA_RETURN_IF_ERROR(file->Append(rest));
  return file->Commit();
}

std::string FrameRows(const v1::FrameScores& frame, const Dataset& dataset, const std::vector<std::string>& labels) {
  std::string rows;
  for (int model = 0; model < std::ssize(labels); ++model) {
    CsvRow row;
    row.Text(dataset.items()[frame.item()].name)
        .Integer(frame.frame().index())
        .Number(frame.frame().time_seconds(), 6)
        .Text(labels[model]);
    rows += WithScores(row, FromProto(frame.scores(model)));
  }
  return rows;
}

// Prints the table of scores as a result, and what it measures as messages.
absl::Status Score(const ScoreTask& task, const CommandContext& context) {
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<Dataset> dataset,
                         Dataset::Open(task.dataset, task.dataset_options, context.limits));
  FOVEA_ASSIGN_OR_RETURN(std::optional<PendingFile> report, CreateOutput("--report", task.report, ".html", *dataset));
  FOVEA_ASSIGN_OR_RETURN(std::optional<PendingFile> frames, CreateOutput("--frames", task.frames, ".csv", *dataset));
  FOVEA_ASSIGN_OR_RETURN(std::optional<PendingFile> intervals,
                         CreateOutput("--intervals", task.intervals, ".csv", *dataset));
  if (frames)
    FOVEA_RETURN_IF_ERROR(frames->Append(WithMetricNames(CsvRow().Text("item").Text("frame").Text("t").Text("model"))));

  // A report always shows the human ceiling.
  v1::ScoreOptions options = task.options;
  options.set_return_map(report.has_value());
  options.set_human(options.human() || report);
  const double spread_seconds = dataset->items().size() >= 4 ? INFINITY : 1;
  ExamplePicker best(ExamplePicker::End::kBest, spread_seconds);
  ExamplePicker worst(ExamplePicker::End::kWorst, spread_seconds);
  FOVEA_ASSIGN_OR_RETURN(
      const ScoreOutcome outcome,
      ScoreDataset(*dataset, options, task.outside_paths, context, [&](const v1::FrameScores& frame) {
        best.Offer(frame);
        worst.Offer(frame);
        return frames ? frames->Append(FrameRows(frame, *dataset, task.labels)) : absl::OkStatus();
      }));

  const ScoreTable table(*dataset, task.labels, outcome);
  context.console.Result(table.Csv());

  for (const auto& lines : {table.Method(), table.Summary()}) {
    for (const std::string& line : lines) context.console.Say(line);
  }
  if (frames) FOVEA_RETURN_IF_ERROR(frames->Commit());
  if (intervals) FOVEA_RETURN_IF_ERROR(Complete(intervals, table.IntervalsCsv()));
  if (!report) return absl::OkStatus();

  std::vector<std::string> labels = task.labels;
  if (!task.options.human()) labels.emplace_back("human");
  FOVEA_ASSIGN_OR_RETURN(const std::vector<DrawnExample> best_frames, best.Draw(*dataset, context.limits));
  FOVEA_ASSIGN_OR_RETURN(const std::vector<DrawnExample> worst_frames, worst.Draw(*dataset, context.limits));
  const std::string title = std::filesystem::canonical(task.dataset).filename();
  return Complete(report, RenderReport(title, ScoreTable(*dataset, labels, outcome), best_frames, worst_frames));
}

void AddServerModels(ScoreTask& task) {
  for (const std::string& model : task.models) {
    if (model == "human") {
      task.options.set_human(true);
    } else if (model == "paper-search") {
      for (const auto& [name, fusion] : PaperSearchFusions()) {
        *task.options.add_models()->mutable_fusion() = ToProto(fusion);
        task.labels.push_back(name);
      }
    } else {
      *task.options.add_models() = ParseModelFlag(model);
      task.labels.push_back(model);
    }
  }
}

void AddOutsideModels(ScoreTask& task) {
  if (task.kinds.size() != task.maps.size() && (task.kinds.size() != 1 || task.maps.empty())) {
    throw CLI::ValidationError(
        "--maps-kind", "say what the --maps hold, once for all or once for each: density, log-density or saliency");
  }
  const std::map<std::string, v1::MapKind> kinds = {{"density", v1::MAP_KIND_DENSITY},
                                                    {"log-density", v1::MAP_KIND_LOG_DENSITY},
                                                    {"saliency", v1::MAP_KIND_SALIENCY}};
  for (size_t i = 0; i < task.maps.size(); ++i) {
    const std::string& maps = task.maps[i];
    const size_t equals = maps.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw CLI::ValidationError("--maps", "'" + maps + "' is not NAME=PATH");
    v1::OutsideModel& model = *task.options.add_outside_models();
    model.set_name(task.labels.emplace_back(maps.substr(0, equals)));
    model.set_kind(kinds.at(task.kinds[i % task.kinds.size()]));
    task.outside_paths.emplace_back(maps.substr(equals + 1));
  }
}

void CompleteTask(ScoreTask& task) {
  if (task.models.empty() && task.maps.empty()) task.models = {std::string(kDefaultModel), "center", "human"};
  AddServerModels(task);
  AddOutsideModels(task);
  if (std::ranges::count(task.labels, "human") > 0)
    throw CLI::ValidationError("--maps", "the name human is taken; choose another");
  if (task.options.human()) task.labels.emplace_back("human");
  if (std::set(task.labels.begin(), task.labels.end()).size() != task.labels.size()) {
    throw CLI::ValidationError("--model", "two models have one name; name each once");
  }
  std::set<std::filesystem::path> outputs;
  for (const std::filesystem::path& path : {task.report, task.frames, task.intervals}) {
    if (path.empty() || outputs.insert(absolute(path).lexically_normal()).second) continue;
    throw CLI::ValidationError(path.string(), "it is named for two results; give each its own file");
  }
}

}  // namespace

Command AddScoreCommand(CLI::App& parent) {
  const auto task = std::make_shared<ScoreTask>();
  v1::ScoreOptions& options = task->options;
  options.set_baseline(v1::BASELINE_UNIFORM);
  CLI::App* app = AddCommand(parent, "score",
                             "Score gaze models against eye-tracking data\n"
                             "It prints CSV with the metrics of the MIT/Tuebingen saliency benchmark, such as AUC and "
                             "NSS, for each video or photo and each model",
                             "# Score on the videos in clips/, each with a NAME.gaze.csv beside it\n"
                             "fovea score clips/ --model learned,center,human --report report.html");
  app->add_option("DATASET", task->dataset, "A video, a photo, or a folder of them")->required();
  app->add_option(
         "--model", task->models,
         "The models, with commas between them: names, mixes such as gbvs=0.8+pqft=0.2, human for how well the "
         "viewers predict each other, or paper-search for 18 fixed mixes of the classic models")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LIST")
      ->default_str("learned,center,human");
  app->add_option("--maps", task->maps, "Also score another tool's maps, found at PATH, under this NAME")
      ->allow_extra_args(false)
      ->type_name("NAME=PATH");
  AddListFlag(*app, "--maps-kind", task->kinds, {"density", "log-density", "saliency"}, "What those maps hold");
  app->add_option_function<double>(
         "--sigma", [&options](double sigma) { options.set_sigma_pixels(sigma); },
         "The Gaussian blur of the recorded gaze, in pixels")
      ->check(RealRange(0.5, 1e5))
      ->default_str("1/32 of the picture's longer side");
  AddChoiceFlag<v1::Baseline>(
      *app, "--baseline", [&options](auto baseline) { options.set_baseline(baseline); },
      {{"uniform", v1::BASELINE_UNIFORM}, {"center", v1::BASELINE_CENTER}}, "The baseline for information gain")
      ->default_str("uniform");
  app->add_flag_callback(
      "--as-they-are", [&options] { options.set_maps_as_they_are(true); },
      "Score each density unchanged, as older papers did, without deriving the best map for each metric");
  app->add_option("--report", task->report, "Also write an HTML report with tables and plots")->type_name("FILE");
  app->add_option("--frames", task->frames, "Also write each frame's scores, as CSV")->type_name("FILE");
  app->add_option("--intervals", task->intervals,
                  "Also write 95% confidence intervals for the means and the differences between models, as CSV")
      ->type_name("FILE");
  AddDatasetFlags(*app, task->dataset_options);
  app->callback([task] { CompleteTask(*task); });
  return {app, [task](const CommandContext& context) { return AllOrNothing(Score(*task, context)); }};
}

}  // namespace fovea
