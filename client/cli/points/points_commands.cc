#include "client/cli/command.h"
#include "client/cli/flags/dataset_flags.h"
#include "client/cli/points/locate.h"
#include "fovea/localize/locate.h"
#include "src/payload/model.h"
#include "src/store/names.h"

namespace fovea {
namespace {

constexpr const char* kPointsHelp = "A table with the columns x and y, in pixels, and perhaps label";

CLI::Option* AddSensorFlag(CLI::App& app, std::string& sensor, const std::string& description) {
  return app.add_option("--sensor", sensor, description)
      ->check(CLI::IsMember({"uniform", "log-polar"}))
      ->capture_default_str();
}

}  // namespace

Command AddMemorizeCommand(CLI::App& parent) {
  struct Flags {
    MemorizeTask task;
    std::string sensor = "uniform";
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App* app = parent.add_subcommand("memorize", "Store points of a picture under a name, to find them again");
  app->add_option("PICTURE", flags->task.picture, "A still, or a video whose first frame serves")->required();
  app->add_option("--points", flags->task.points, kPointsHelp)->required()->type_name("FILE");
  app->add_option("--name", flags->task.name, "Adds a version of this name")->required()->type_name("NAME");
  AddSensorFlag(*app, flags->sensor, "What PICTURE is seen through");
  AddTableFlags(*app, flags->task.table);
  app->callback([flags] {
    if (flags->task.name.empty()) throw CLI::ValidationError("--name", "it is empty");
    if (flags->sensor == "log-polar") flags->task.sensor.emplace();
  });
  return {app, [flags](const CommandContext& context) -> absl::StatusOr<bool> {
            FOVEA_ASSIGN_OR_RETURN(const MemorizedRows stored, MemorizeTable(flags->task, context));
            context.console.Result(IdOf(stored.response.version()).ToString());
            return true;
          }};
}

Command AddLocateCommand(CLI::App& parent) {
  struct Flags {
    LocateTask task;
    std::string method = "verified";
    std::string sensor = "uniform";
    float min_confidence = LocateOptions().min_confidence;
  };
  const auto flags = std::make_shared<Flags>();
  LocateTask& task = flags->task;
  CLI::App* app = parent.add_subcommand("locate", "Find points of one picture again in another, or through a video");
  app->add_option("REFERENCE", task.reference, "A picture with --points, or else the name of stored points")
      ->required();
  app->add_option("TARGET", task.target, "A still, a video, a camera, a stream URL, or - for standard input")
      ->required();
  app->add_option("--points", task.points, kPointsHelp)->type_name("FILE");
  app->add_option("--method", flags->method, "paper is the plain nearest response vector")
      ->check(CLI::IsMember({"verified", "paper"}))
      ->capture_default_str();
  app->add_option("--min-confidence", flags->min_confidence, "What it takes to be found; 0 gives the best guess")
      ->check(RealRange(0.0, 1.0))
      ->capture_default_str();
  AddSensorFlag(*app, flags->sensor, "What TARGET is seen through");
  CLI::Option* image =
      app->add_option("--distance-image", task.distance_image, "Write a PNG of how well each place of TARGET matches")
          ->type_name("FILE");
  app->add_option("--distance-point", task.distance_point, "The point that it shows, counted from 1")
      ->check(CLI::Range(1, 1 << 30))
      ->needs(image)
      ->type_name("N");
  AddTableFlags(*app, task.table);
  app->callback([flags, &task] {
    std::error_code missing;
    const bool is_path_or_url = task.reference.find('/') != std::string::npos;
    if (task.points.empty() && (is_path_or_url || std::filesystem::is_regular_file(task.reference, missing))) {
      throw CLI::ValidationError("--points", "it is required when REFERENCE is a picture");
    }
    task.search.set_method(flags->method == "paper" ? v1::LOCATE_METHOD_PAPER : v1::LOCATE_METHOD_VERIFIED);
    task.search.set_min_confidence(flags->min_confidence);
    if (flags->sensor == "log-polar") task.search.mutable_sensor();
  });
  return {app, [flags](const CommandContext& context) { return AllOrNothing(LocatePoints(flags->task, context)); }};
}

}  // namespace fovea
