#include "src/table/gaze_presets.h"

#include "src/table/time_units.h"

namespace fovea {
namespace {

// Pro Lab writes units in square brackets, in round ones or not at all, depending on its version and settings.
Names InScreenPixels(const std::string& name) { return {name + " [DACS px]", name + " [RCS px]", name}; }

EyeNames TobiiEye(const std::string& name) { return {InScreenPixels(name + " X"), InScreenPixels(name + " Y")}; }

PresetNames Tobii() {
  return {.preset = GazePreset::kTobii,
          .signature = {"Presented Media name", "Presented Stimulus name", "Recording timestamp"},
          .both = TobiiEye("Gaze point"),
          .left = TobiiEye("Gaze point left"),
          .right = TobiiEye("Gaze point right"),
          .on_picture = {{"Gaze point X [MCS norm]"}, {"Gaze point Y [MCS norm]"}},
          .time = {"Recording timestamp"},
          .observer = {"Participant name", "Recording name"},
          .recording = {"Recording name"},
          .stimulus = {"Presented Media name", "Presented Stimulus name"},
          .message = {"Event"},
          .sensor = {"Sensor"},
          .movement = {"Eye movement type"},
          .picture_left = {"Presented Media position X"},
          .picture_top = {"Presented Media position Y"},
          .picture_width = {"Presented Media width"},
          .picture_height = {"Presented Media height"}};
}

Names UsualStimulusNames() { return {"image", "stimulus", "video", "clip", "movie", "stimulus_name", "image_name"}; }

EyeNames EyelinkEye(const std::string& eye) { return {{eye + "_GAZE_X"}, {eye + "_GAZE_Y"}, {eye + "_IN_BLINK"}}; }

// The stimulus is a trial variable, which the experimenter names.
PresetNames Eyelink(PresetNames report) {
  report.observer = {"RECORDING_SESSION_LABEL", "DATA_FILE"};
  report.trial = {"TRIAL_INDEX", "TRIAL_LABEL"};
  report.stimulus = UsualStimulusNames();
  report.stimulus.emplace_back("VIDEO_NAME");
  return report;
}

PresetNames EyelinkSamples() {
  return Eyelink({.preset = GazePreset::kEyelinkSamples,
                  .signature = {"LEFT_IN_BLINK", "RIGHT_IN_BLINK", "SAMPLE_MESSAGE", "RECORDING_SESSION_LABEL"},
                  .both = EyelinkEye("AVERAGE"),
                  .left = EyelinkEye("LEFT"),
                  .right = EyelinkEye("RIGHT"),
                  .time = {"TIMESTAMP"},
                  .message = {"SAMPLE_MESSAGE"}});
}

PresetNames EyelinkFixations() {
  return Eyelink({.preset = GazePreset::kEyelinkFixations,
                  .signature = {"CURRENT_FIX_X"},
                  .both = {{"CURRENT_FIX_X"}, {"CURRENT_FIX_Y"}},
                  .time = {"CURRENT_FIX_START"},
                  .duration = {"CURRENT_FIX_DURATION"},
                  .end = {"CURRENT_FIX_END"},
                  .time_base = {"TRIAL_START_TIME"}});
}

PresetNames Plain() {
  return {.preset = GazePreset::kPlain,
          .both = {{"x", "gaze_x"}, {"y", "gaze_y"}},
          .frame = {"frame"},
          .time = WithTimeUnits({"time", "t", "timestamp", "start"}),
          .duration = WithTimeUnits({"duration"}),
          .end = WithTimeUnits({"end"}),
          .observer = {"observer", "participant", "subject", "viewer", "observer_id", "participant_id", "subject_id"},
          .trial = {"trial"},
          .stimulus = UsualStimulusNames(),
          .message = {"message", "event"},
          .valid = {"valid"}};
}

}  // namespace

const std::vector<PresetNames>& GazePresets() {
  static const std::vector<PresetNames> presets = {Tobii(), EyelinkFixations(), EyelinkSamples(), Plain()};
  return presets;
}

}  // namespace fovea
