#include "client/cli/command.h"
#include "client/cli/reframe/list_crops.h"

namespace fovea {

Command AddCropCommand(CLI::App& parent) {
  const auto task = std::make_shared<CropTask>();
  CropSettings& settings = task->settings;
  CLI::App* app = AddCommand(parent, "crop",
                             "Choose a crop, such as 9:16, that follows what people look at\n"
                             "It prints CSV with a rectangle for each frame. To get the cropped video itself, use "
                             "'fovea encode --aspect'",
                             "# List a portrait crop for each frame\n"
                             "fovea crop clip.mp4 --aspect 9:16 > crop.csv");
  AddInputsArgument(*app, task->inputs);
  AddAspectFlag(
      *app, [&settings](double aspect) { settings.aspect = aspect; },
      "The crop's aspect ratio, such as 9:16, 1:1 or 2.39:1")
      ->required();
  app->add_flag("--live", settings.live,
                "Do not look ahead, and print each row at once, as is done for cameras and live streams");
  app->add_option("--ffmpeg", task->script, "Also write a filter script with which ffmpeg applies the crop")
      ->type_name("FILE");
  AddModelFlag(*app, settings.model);
  AddFaceFlags(*app, "--face-model", "--min-face-score", settings.faces);
  return {app, [task](const CommandContext& context) { return ListCrops(*task, context); }};
}

}  // namespace fovea
