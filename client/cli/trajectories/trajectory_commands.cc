#include "client/cli/command.h"
#include "client/cli/flags/ball_flags.h"
#include "client/cli/flags/dataset_flags.h"
#include "client/cli/trajectories/anticipate.h"
#include "client/cli/trajectories/train_trajectory.h"
#include "fovea/base/status.h"

namespace fovea {
namespace {

void AddTrackTableFlags(CLI::App& app, TrackTableOptions& options) {
  app.add_option("--fps", options.frames_per_second, "The frame rate, for tables with frame numbers in place of times")
      ->check(RealRange(0.01, 1e6))
      ->group("Tables");
  app.add_flag("--trust-units", options.trust_units, "Accept times and positions that seem to be in other units")
      ->group("Tables");
  AddTableFlags(app, options.table);
}

}  // namespace

Command AddAnticipateCommand(CLI::App& parent) {
  const auto task = std::make_shared<AnticipateTask>();
  v1::BallOptions& options = *task->open.mutable_options();
  v1::ForecastOptions& forecast = *options.mutable_forecast();
  CLI::App* app = parent.add_subcommand("anticipate", "Forecast where balls will be, and where they will bounce");
  app->add_option("INPUT", task->input, "A table with the columns track, t, x, y and perhaps z; or a video")
      ->required();
  app->add_option_function<double>(
         "--horizon", [&forecast](double seconds) { forecast.set_horizon_seconds(seconds); }, "How far ahead")
      ->check(RealRange(0.0, 5.0))
      ->type_name("SECONDS")
      ->default_str("0.2");
  app->add_option("--model", *forecast.mutable_model(), "A trained model, or the built-in physics or paper-kalman")
      ->default_str("physics");
  app->add_option("--overlay", task->overlay, "Also write the video with the forecasts drawn on it")->type_name("FILE");
  AddSmallestBallFlag(*app, [&options](double share) { options.set_smallest_ball(share); });
  CLI::Option* gaze =
      app->add_option("--gaze", task->gaze, "Compare the gaze with a person's: a table with t, x, y and perhaps track")
          ->type_name("FILE");
  app->add_option("--index", task->index, "Write that comparison as a table, track by track")
      ->needs(gaze)
      ->type_name("FILE");
  AddTrackTableFlags(*app, task->tables);
  return {app, [task](const CommandContext& context) { return AllOrNothing(Anticipate(*task, context)); }};
}

Command AddTrainTrajectoryCommand(CLI::App& train) {
  const auto task = std::make_shared<TrainTrajectoryTask>();
  v1::TrajectoryServiceTrainRequest::Open& open = task->open;
  CLI::App* app = train.add_subcommand("trajectory", "Learn how balls fly and bounce, without labels");
  app->add_option("DATA", task->data, "Tables of tracks, videos, or folders of either")->required();
  app->add_option("--name", *open.mutable_name(), "The name to store it under")->required();
  app->add_option("--from", *open.mutable_parent(), "A model to train further")->type_name("NAME[@V]");
  const auto set_method = [&open](const std::string& method) {
    open.set_method(method == "paper" ? v1::TRAJECTORY_METHOD_PAPER : v1::TRAJECTORY_METHOD_PHYSICS);
  };
  app->add_option_function<std::string>("--method", set_method, "paper is one Kalman matrix, found by regression")
      ->check(CLI::IsMember({"physics", "paper"}))
      ->default_str("physics");
  app->add_option_function<double>(
         "--effort", [&open](double effort) { open.set_effort(effort); },
         "Scales the time given to the learned correction; 0 leaves it out")
      ->check(RealRange(0.0, 10.0))
      ->default_str("1");
  AddSmallestBallFlag(*app, [&open](double share) { open.set_smallest_ball(share); });
  AddTrackTableFlags(*app, task->tables);
  return {app, [task](const CommandContext& context) { return AllOrNothing(TrainTrajectory(*task, context)); }};
}

}  // namespace fovea
