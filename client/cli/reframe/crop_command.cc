#include "client/cli/command.h"
#include "client/cli/faces/face_commands.h"
#include "client/cli/flags/aspect_flag.h"
#include "client/cli/flags/model_flag.h"
#include "client/cli/reframe/list_crops.h"

namespace fovea {

Command AddCropCommand(CLI::App& parent) {
  const auto task = std::make_shared<CropTask>();
  CropSettings& settings = task->settings;
  CLI::App* app = parent.add_subcommand("crop", "List the window of another shape that holds what people look at");
  AddInputsArgument(*app, task->inputs);
  AddAspectFlag(
      *app, [&settings](double aspect) { settings.aspect = aspect; }, "The window's shape, such as 9:16, 1:1 or 2.39:1")
      ->required();
  app->add_flag("--live", settings.live, "Use the past only and answer at once, as for a camera or a live URL");
  app->add_option("--ffmpeg", task->script, "Also write the filters with which ffmpeg cuts these windows")
      ->type_name("FILE");
  AddModelFlag(*app, settings.model);
  AddFaceFlags(*app, "--face-model", "--min-face-score", settings.faces);
  return {app, [task](const CommandContext& context) { return ListCrops(*task, context); }};
}

}  // namespace fovea
