#include "src/table/gaze/gaze_presets.h"

#include "src/table/unit.h"

namespace fovea {
namespace {

// Pro Lab writes units in square brackets, in round ones or not at all, depending on its version and settings.
Names InScreenPixels(const std::string& name) {
  return {name + " [DACS px]", name + " [RCS px]", name + " [ADCS px]", name};
}

EyeNames TobiiEye(const std::string& name) { return {InScreenPixels(name + " X"), InScreenPixels(name + " Y")}; }

PresetNames Tobii() {
  return {.preset = GazePreset::kTobii,
          .signature = {"Presented Media name", "Presented Stimulus name", "Recording timestamp"},
          .both = TobiiEye("Gaze point"),
          .left = TobiiEye("Gaze point left"),
          .right = TobiiEye("Gaze point right"),
          .on_picture = {{"Gaze point X [MCS norm]"}, {"Gaze point Y [MCS norm]"}},
          .fixation = TobiiEye("Fixation point"),
          .time = {"Recording timestamp"},
          .observer = {"Participant name", "Recording name"},
          .recording = {"Recording name"},
          .stimulus = {"Presented Media name", "Presented Stimulus name", "Media name"},
          .message = {"Event"},
          .sensor = {"Sensor"},
          .movement = {"Eye movement type"},
          .fixation_id = {"Eye movement type index", "Fixation index"},
          .picture_left = {"Presented Media position X"},
          .picture_top = {"Presented Media position Y"},
          .picture_width = {"Presented Media width"},
          .picture_height = {"Presented Media height"}};
}

EyeNames EyelinkEye(const std::string& eye) { return {{eye + "_GAZE_X"}, {eye + "_GAZE_Y"}, {eye + "_IN_BLINK"}}; }

// The stimulus is a trial variable, which the experimenter names.
PresetNames Eyelink(PresetNames report) {
  report.observer = {"RECORDING_SESSION_LABEL", "DATA_FILE"};
  report.trial = {"TRIAL_INDEX", "TRIAL_LABEL"};
  report.stimulus = UsualStimulusNames();
  report.time_unit = TimeUnit::kMilliseconds;
  return report;
}

PresetNames EyelinkSamples() {
  return Eyelink({.preset = GazePreset::kEyelinkSamples,
                  .signature = {"LEFT_IN_BLINK", "RIGHT_IN_BLINK", "SAMPLE_MESSAGE", "RECORDING_SESSION_LABEL"},
                  .both = EyelinkEye("AVERAGE"),
                  .left = EyelinkEye("LEFT"),
                  .right = EyelinkEye("RIGHT"),
                  .frame = {"VIDEO_FRAME_INDEX"},
                  .time = {"TIMESTAMP"},
                  .video = {"VIDEO_NAME"},
                  .message = {"SAMPLE_MESSAGE"}});
}

PresetNames EyelinkFixations() {
  return Eyelink({.preset = GazePreset::kEyelinkFixations,
                  .signature = {"CURRENT_FIX_X"},
                  .both = {{"CURRENT_FIX_X"}, {"CURRENT_FIX_Y"}},
                  .frame = {"VIDEO_FRAME_INDEX_START"},
                  .end_frame = {"VIDEO_FRAME_INDEX_END"},
                  .time = {"CURRENT_FIX_START"},
                  .duration = {"CURRENT_FIX_DURATION"},
                  .end = {"CURRENT_FIX_END"},
                  .time_base = {"TRIAL_START_TIME"},
                  .video = {"VIDEO_NAME_START", "VIDEO_NAME"},
                  .video_at_end = {"VIDEO_NAME_END"}});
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
          .valid = {"valid", "worn"},
          .confidence = {"confidence"}};
}

// The first names are those of the IDF Converter, and the second those of BeGaze.
EyeNames SmiEye(const std::string& letter, const std::string& word) {
  return {{letter + " POR X", "Point of Regard " + word + " X"},
          {letter + " POR Y", "Point of Regard " + word + " Y"},
          {letter + " Event Info", "Category " + word}};
}

PresetNames Smi() {
  return {.preset = GazePreset::kSmi,
          .signature = {"L POR X", "R POR X", "B POR X", "Point of Regard Left X", "Point of Regard Right X",
                        "Point of Regard Binocular X"},
          .both = SmiEye("B", "Binocular"),
          .left = SmiEye("L", "Left"),
          .right = SmiEye("R", "Right"),
          .time = {"Time", "RecordingTime"},
          .time_unit = TimeUnit::kMicroseconds,
          .observer = {"Participant", "Subject"},
          .trial = {"Trial"},
          .stimulus = {"Stimulus"},
          .sensor = {"Type", "Category Group"}};
}

// Pupil Player's gaze_positions.csv and fixations.csv, whose frames are those of the world camera's video.
PresetNames Pupil() {
  PresetNames names = Plain();
  names.preset = GazePreset::kPupil;
  names.signature = {"norm_pos_x"};
  names.both = {{"norm_pos_x", "x_norm"}, {"norm_pos_y", "y_norm"}};
  names.units = GazeUnits::kFractions;
  names.origin = GazeOrigin::kBottomLeft;
  names.frame = {"start_frame_index", "world_index", "index", "frame"};
  names.end_frame = {"end_frame_index"};
  names.time.insert(names.time.begin(), {"start_timestamp", "gaze_timestamp"});
  names.time_unit = TimeUnit::kSeconds;
  names.duration_unit = TimeUnit::kMilliseconds;
  return names;
}

// The same on a surface, such as a screen. What that showed has frames of its own.
PresetNames PupilSurface() {
  PresetNames names = Pupil();
  names.preset = GazePreset::kPupilSurface;
  names.signature = {"on_surf", "on_srf"};
  names.frame = {"frame"};
  names.fixation_id = {"fixation_id"};
  return names;
}

}  // namespace

Names UsualStimulusNames() { return {"image", "stimulus", "video", "clip", "movie", "stimulus_name", "image_name"}; }

const std::vector<PresetNames>& GazePresets() {
  static const std::vector<PresetNames> presets = {
      Tobii(), EyelinkFixations(), EyelinkSamples(), Smi(), PupilSurface(), Pupil(), Plain()};
  return presets;
}

}  // namespace fovea
