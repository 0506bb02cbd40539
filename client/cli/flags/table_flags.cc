#include <cstdio>

#include "client/cli/flags/shared_flags.h"

namespace fovea {
namespace {

// "WxH+X+Y".
std::optional<cv::Rect> ParseScreenRect(const std::string& text) {
  cv::Rect rect;
  int used = 0;
  const bool parsed =
      std::sscanf(text.c_str(), "%6dx%6d%7d%7d%n", &rect.width, &rect.height, &rect.x, &rect.y, &used) == 4;
  return parsed && used == std::ssize(text) && !rect.empty() ? std::optional(rect) : std::nullopt;
}

void AddGazeColumnFlags(CLI::App& app, GazeColumnNames& names) {
  const auto add = [&](const std::string& role, std::string& name, const std::string& content) {
    return app.add_option("--" + role + "-column", name, "The column with " + content)->type_name("NAME");
  };
  add("x", names.x, "the gaze's x");
  add("y", names.y, "the gaze's y");
  CLI::Option* frame = add("frame", names.frame, "the frame's number");
  add("time", names.time, "the time of a sample, or of a fixation's start")->excludes(frame);
  CLI::Option* duration = add("duration", names.duration, "a fixation's duration");
  add("end", names.end, "the time of a fixation's end")->excludes(duration);
  add("observer", names.observer, "the participant's name or number");
  add("stimulus", names.stimulus, "the name of the video or photo that was shown");
  add("trial", names.trial, "the trial's name or number");
  add("valid", names.valid, "the sample's validity; 0, false, no, invalid or a low confidence marks it as lost");
  add("message", names.message, "the tracker's messages, for --onset-message");
  add("onset", names.onset, "the time at which the video or photo appeared");
}

void AddGazeTimeFlags(CLI::App& app, GazeFormat& format) {
  using enum TimeUnit;
  AddChoiceFlag<TimeUnit>(app, "--time-unit", &format.time_unit,
                          {{"s", kSeconds}, {"ms", kMilliseconds}, {"us", kMicroseconds}, {"ns", kNanoseconds}},
                          "The unit of times, if the column's name does not say");
  AddChoiceFlag<int>(app, "--first-frame", &format.first_frame, {{"0", 0}, {"1", 1}},
                     "The number that the table gives a video's first frame")
      ->default_str("0; detected for EyeLink");
  CLI::Option* column = app.get_option("--onset-column");
  CLI::Option* message = app.add_option("--onset-message", format.onset_message,
                                        "The tracker's message that marks when the video or photo appeared")
                             ->excludes(column);
  AddChoiceFlag<OnsetRule>(app, "--onset", &format.onset,
                           {{"zero", OnsetRule::kZero}, {"first-row", OnsetRule::kFirstRow}},
                           "Assume that each video or photo appeared at time zero, or at its trial's first row")
      ->excludes(column, message);
}

void AddGazeCoordinateFlags(CLI::App& app, GazeCoordinates& coordinates) {
  AddChoiceFlag<GazeUnits>(app, "--gaze-units", &coordinates.units,
                           {{"pixels", GazeUnits::kPixels}, {"fractions", GazeUnits::kFractions}},
                           "The unit of x and y; fractions run from 0 to 1")
      ->default_str("pixels");
  AddChoiceFlag<GazeOrigin>(
      app, "--gaze-origin", &coordinates.origin,
      {{"top", GazeOrigin::kTopLeft}, {"bottom", GazeOrigin::kBottomLeft}, {"centre", GazeOrigin::kCentre}},
      "Where x and y are 0: at the top left with y downwards, or at the bottom left or the centre with y upwards")
      ->default_str("top");
  AddChoiceFlag<PixelOrigin>(app, "--pixel-origin", &coordinates.pixel_origin,
                             {{"corner", PixelOrigin::kCorner}, {"centre", PixelOrigin::kCentre}},
                             "Whether whole numbers are the corners or the centres of pixels");
}

void AddScreenFlags(CLI::App& app, GazeCoordinates& coordinates) {
  AddSizeFlag(
      app, "--screen", [&coordinates](cv::Size size) { coordinates.screen = size; },
      "The size of the screen, if the gaze is in its pixels and not in the picture's");
  const auto set_placement = [&coordinates](const std::string& text) {
    const std::map<std::string, Placement> words = {
        {"fit", Placement::kFit}, {"centre", Placement::kCentre}, {"stretch", Placement::kStretch}};
    const std::optional<cv::Rect> rect = ParseScreenRect(text);
    if (!rect && !words.contains(text)) {
      throw CLI::ValidationError("--placement",
                                 text + " is not fit, centre, stretch or a place such as 1280x720+320+180");
    }
    coordinates.placement = rect ? Placement::kRect : words.at(text);
    coordinates.rect = rect.value_or(cv::Rect());
  };
  app.add_option_function<std::string>(
         "--placement", set_placement,
         "Where the picture was on the screen: fit (centred, as large as fits), centre (centred, unscaled), stretch "
         "(the whole screen), or a rectangle WxH+X+Y")
      ->type_name("PLACE");
}

}  // namespace

void AddTableFlags(CLI::App& app, TableOptions& options) {
  AddChoiceFlag<char>(app, "--decimal-mark", &options.decimal_mark, {{"point", '.'}, {"comma", ','}},
                      "The tables' decimal mark, if they hold only ambiguous numbers such as 1,234")
      ->group("Reading tables (advanced)");
  app.add_option("--max-table-bytes", options.max_bytes, "Refuse tables that are larger than this")
      ->check(CLI::Validator(CLI::PositiveNumber).description(""))
      ->group(kLimitsGroup);
}

void AddTrackTableFlags(CLI::App& app, TrackTableOptions& options) {
  app.add_option("--fps", options.frames_per_second, "The frame rate, for tables with frame numbers in place of times")
      ->check(RealRange(0.01, 1e6))
      ->default_str("");
  app.add_flag("--trust-units", options.trust_units,
               "Accept a table even if its times do not look like seconds, or its positions like pixels or metres");
  AddTableFlags(app, options.table);
}

void AddDatasetFlags(CLI::App& app, DatasetOptions& options) {
  app.option_defaults()->group("Eye-tracking data");
  const auto set_files = [&options](const std::vector<std::string>& files) {
    options.gaze_files.assign(files.begin(), files.end());
  };
  app.add_option_function<std::vector<std::string>>(
         "--gaze", set_files, "A table of gaze, such as a tracker's export; repeat it for several")
      ->allow_extra_args(false)
      ->type_name("FILE")
      ->default_str("NAME.gaze.csv beside each video, or fixations.csv beside the photos");
  AddChoiceFlag<GazePreset>(app, "--gaze-preset", &options.format.preset,
                            {{"plain", GazePreset::kPlain},
                             {"tobii", GazePreset::kTobii},
                             {"eyelink-samples", GazePreset::kEyelinkSamples},
                             {"eyelink-fixations", GazePreset::kEyelinkFixations},
                             {"eyelink-asc", GazePreset::kEyelinkAsc},
                             {"smi", GazePreset::kSmi},
                             {"pupil", GazePreset::kPupil},
                             {"pupil-surface", GazePreset::kPupilSurface}},
                            "The table's format, if it is not detected from its header");
  AddScreenFlags(app, options.coordinates);
  app.add_flag("--trust-gaze", options.trust_gaze,
               "Accept gaze even if its positions or times do not seem to fit the video or photo");
  app.option_defaults()->group("Columns, units and times of eye-tracking data (advanced)");
  AddChoiceFlag<Eye>(app, "--eye", &options.format.eye,
                     {{"mean", Eye::kMean}, {"left", Eye::kLeft}, {"right", Eye::kRight}},
                     "Which eye to use, if the table has both");
  AddChoiceFlag<GazeRows>(app, "--gaze-rows", &options.format.rows,
                          {{"samples", GazeRows::kSamples}, {"fixations", GazeRows::kFixations}},
                          "Which rows to use, if the table has both kinds")
      ->default_str("samples for videos, fixations for photos");
  app.add_option("--min-confidence", options.format.min_confidence, "Treat rows with a lower confidence as lost")
      ->check(RealRange(0.0, 1.0));
  AddGazeColumnFlags(app, options.format.columns);
  AddGazeTimeFlags(app, options.format);
  AddGazeCoordinateFlags(app, options.coordinates);
  app.option_defaults()->group("Options");
  AddTableFlags(app, options.table);
}

}  // namespace fovea
