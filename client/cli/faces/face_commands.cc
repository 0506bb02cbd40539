#include "client/cli/faces/face_commands.h"

#include "client/cli/faces/list_faces.h"
#include "client/cli/faces/train_faces.h"
#include "client/cli/flags/dataset_flags.h"
#include "fovea/base/status.h"

namespace fovea {

void AddFaceFlags(CLI::App& app, const std::string& model_flag, const std::string& score_flag,
                  v1::FaceOptions& options) {
  app.add_option(model_flag, *options.mutable_model(),
                 "The face model: learned-faces (the default), rank-order, or a trained one")
      ->type_name("NAME");
  app.add_option_function<float>(
         score_flag, [&options](float score) { options.set_min_score(score); },
         "The least score of a face; 0 gives weak ones too (default: the model's own)")
      ->check(RealRange(0.0, 1.0));
  app.add_option_function<float>(
         "--smallest-face", [&options](float share) { options.set_smallest_face(share); },
         "The narrowest face to find, as a share of the picture's longer side; 0 searches at full size (default: "
         "stills at full size, video at 704 pixels)")
      ->check(RealRange(0.0, 1.0));
}

Command AddFacesCommand(CLI::App& parent) {
  const auto task = std::make_shared<FacesTask>();
  CLI::App* app = parent.add_subcommand("faces", "List the faces in videos and stills");
  AddInputsArgument(*app, task->inputs);
  AddFaceFlags(*app, "--model", "--min-score", task->options);
  CLI::Option* explain =
      app->add_flag("--explain", task->explain, "Use rank-order, and draw when its neurons fired, as STEM.explain.png");
  app->add_option("--out", task->out, "The folder for those pictures")
      ->type_name("DIR")
      ->capture_default_str()
      ->needs(explain);
  app->callback([task] {
    if (task->explain && task->options.model().empty()) task->options.set_model("rank-order");
  });
  return {app, [task](const CommandContext& context) { return ListFaces(*task, context); }};
}

Command AddTrainFacesCommand(CLI::App& train) {
  const auto task = std::make_shared<TrainFacesTask>();
  CLI::App* app = train.add_subcommand("faces", "Train the rank-order network on faces with marked eyes and mouths");
  app->add_option("DATA", task->data, "Folders with faces.csv and images/, or such tables")->required();
  app->add_option("--name", task->name, "The name to store it under")->required();
  AddTableFlags(*app, task->table_options);
  return {app, [task](const CommandContext& context) { return AllOrNothing(TrainFaces(*task, context)); }};
}

}  // namespace fovea
