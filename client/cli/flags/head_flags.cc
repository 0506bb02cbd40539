#include "client/cli/flags/shared_flags.h"

namespace fovea {

void AddHeadFlags(CLI::App& app, HeadOptions& head) {
  app.option_defaults()->group("The simulated camera and motors, with angles in degrees (advanced)");
  AddChoiceFlag<bool>(app, "--sensor", &head.log_polar, {{"uniform", false}, {"log-polar", true}},
                      "The camera's sensor; log-polar is sharp only near the centre, like a retina");
  app.add_option("--view-width", head.view.width, "The width of the camera's picture, in pixels");
  app.add_option("--view-height", head.view.height, "The height of the camera's picture, in pixels");
  app.add_option("--field-of-view", head.field_of_view, "The horizontal field of view");
  app.add_option("--distortion", head.distortion,
                 "Barrel distortion: with 0.08, the picture's sides see 8% further out");
  app.add_option("--roll", head.roll, "How far the camera is rotated in its mount");
  app.add_option("--pixel-noise", head.pixel_noise, "The sensor's noise, in gray levels");
  app.add_option("--latency", head.latency_seconds, "How late frames arrive, in seconds");
  app.add_option("--pan-gain", head.gains[kPan],
                 "How far a small pan really turns, as a multiple of what was commanded");
  app.add_option("--tilt-gain", head.gains[kTilt], "The same for a small tilt");
  app.add_option("--nonlinearity", head.nonlinearity,
                 "How large moves fall short: at 15 degrees, the gain is divided by 1 plus this");
  app.add_option("--motor-noise", head.motor_noise, "The standard deviation of a move, as a fraction of its size");
  app.add_option("--backlash", head.backlash, "The play in each joint's gears");
  app.add_option("--pan-limit", head.limits[kPan], "How far the head can pan to either side");
  app.add_option("--tilt-limit", head.limits[kTilt], "How far the head can tilt up or down");
  app.add_option("--max-step", head.max_step, "The largest single move");
  AddChoiceFlag<MotorUnit>(
      app, "--unit", &head.unit,
      {{"degrees", MotorUnit::kDegrees}, {"radians", MotorUnit::kRadians}, {"steps", MotorUnit::kSteps}},
      "The unit of the motors' commands; a step is a tenth of a degree");
  AddChoiceFlag<bool>(app, "--pan-positive", &head.reversed[kPan], {{"right", false}, {"left", true}},
                      "Which way a positive pan turns");
  AddChoiceFlag<bool>(app, "--tilt-positive", &head.reversed[kTilt], {{"up", false}, {"down", true}},
                      "Which way a positive tilt turns");
  app.option_defaults()->group("Options");
}

}  // namespace fovea
