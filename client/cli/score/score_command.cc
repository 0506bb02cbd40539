#include <set>

#include "client/cli/command.h"
#include "client/cli/score/score.h"
#include "fovea/base/status.h"
#include "fovea/fusion/fusion.h"
#include "fovea/payload/built_in_fusions.h"
#include "src/payload/fusion.h"

namespace fovea {
namespace {

struct ScoreFlags {
  ScoreTask task;
  std::vector<std::string> models;
  std::vector<std::string> maps;
  std::vector<std::string> kinds;
  v1::Baseline baseline = v1::BASELINE_UNIFORM;
  double sigma = 0;
  bool as_they_are = false;
};

void AddServerModels(const std::vector<std::string>& models, ScoreTask& task) {
  for (const std::string& model : models) {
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

void AddOutsideModels(const ScoreFlags& flags, ScoreTask& task) {
  if (flags.kinds.size() != flags.maps.size() && (flags.kinds.size() != 1 || flags.maps.empty())) {
    throw CLI::ValidationError(
        "--maps-kind", "say what the --maps hold, once for all or once for each: density, log-density or saliency");
  }
  const std::map<std::string, v1::MapKind> kinds = {{"density", v1::MAP_KIND_DENSITY},
                                                    {"log-density", v1::MAP_KIND_LOG_DENSITY},
                                                    {"saliency", v1::MAP_KIND_SALIENCY}};
  for (size_t i = 0; i < flags.maps.size(); ++i) {
    const std::string& maps = flags.maps[i];
    const size_t equals = maps.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw CLI::ValidationError("--maps", "'" + maps + "' is not NAME=PATH");
    v1::OutsideModel& model = *task.options.add_outside_models();
    model.set_name(task.labels.emplace_back(maps.substr(0, equals)));
    model.set_kind(kinds.at(flags.kinds[i % flags.kinds.size()]));
    task.outside_paths.emplace_back(maps.substr(equals + 1));
  }
}

void CompleteTask(ScoreFlags& flags) {
  ScoreTask& task = flags.task;
  if (flags.models.empty() && flags.maps.empty()) flags.models = {std::string(kDefaultModel), "center", "human"};
  AddServerModels(flags.models, task);
  AddOutsideModels(flags, task);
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
  task.options.set_sigma_pixels(flags.sigma);
  task.options.set_baseline(flags.baseline);
  task.options.set_maps_as_they_are(flags.as_they_are);
}

}  // namespace

Command AddScoreCommand(CLI::App& parent) {
  const auto flags = std::make_shared<ScoreFlags>();
  CLI::App* app = AddCommand(parent, "score",
                             "Score gaze models against eye-tracking data\n"
                             "It prints CSV with the metrics of the MIT/Tuebingen saliency benchmark, such as AUC and "
                             "NSS, for each video or photo and each model",
                             "# Score on the videos in clips/, each with a NAME.gaze.csv beside it\n"
                             "fovea score clips/ --model learned,center,human --report report.html");
  app->add_option("DATASET", flags->task.dataset, "A video, a photo, or a folder of them")->required();
  app->add_option(
         "--model", flags->models,
         "The models, with commas between them: names, mixes such as gbvs=0.8+pqft=0.2, human for how well the "
         "viewers predict each other, or paper-search for 18 fixed mixes of the classic models")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LIST")
      ->default_str("learned,center,human");
  app->add_option("--maps", flags->maps, "Also score another tool's maps, found at PATH, under this NAME")
      ->allow_extra_args(false)
      ->type_name("NAME=PATH");
  AddListFlag(*app, "--maps-kind", flags->kinds, {"density", "log-density", "saliency"}, "What those maps hold");
  app->add_option("--sigma", flags->sigma, "The Gaussian blur of the recorded gaze, in pixels")
      ->check(RealRange(0.5, 1e5))
      ->default_str("1/32 of the picture's longer side");
  AddChoiceFlag<v1::Baseline>(*app, "--baseline", &flags->baseline,
                              {{"uniform", v1::BASELINE_UNIFORM}, {"center", v1::BASELINE_CENTER}},
                              "The baseline for information gain");
  app->add_flag("--as-they-are", flags->as_they_are,
                "Score each density unchanged, as older papers did, without deriving the best map for each metric");
  app->add_option("--report", flags->task.report, "Also write an HTML report with tables and plots")->type_name("FILE");
  app->add_option("--frames", flags->task.frames, "Also write each frame's scores, as CSV")->type_name("FILE");
  app->add_option("--intervals", flags->task.intervals,
                  "Also write 95% confidence intervals for the means and the differences between models, as CSV")
      ->type_name("FILE");
  AddDatasetFlags(*app, flags->task.dataset_options);
  app->callback([flags] { CompleteTask(*flags); });
  return {app, [flags](const CommandContext& context) { return AllOrNothing(Score(flags->task, context)); }};
}

}  // namespace fovea
