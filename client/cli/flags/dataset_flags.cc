#include "client/cli/flags/dataset_flags.h"

#include <cstdio>
#include <utility>

#include "client/cli/command.h"
#include "client/cli/flags/size_flag.h"

namespace fovea {
namespace {

constexpr char kGazeGroup[] = "Gaze tables";

// A flag that takes one word of a list.
template <typename Value, typename Target>
CLI::Option* AddWordFlag(CLI::App& app, const std::string& name, Target& target,
                         const std::vector<std::pair<std::string, Value>>& choices, const std::string& description) {
  std::vector<std::string> words;
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto choose = [&target, choices](const std::string& word) {
    for (const auto& [spelling, value] : choices) {
      if (spelling == word) target = value;
    }
  };
  return app.add_option_function<std::string>(name, choose, description)
      ->check(CLI::IsMember(words))
      ->group(kGazeGroup);
}

// "WxH+X+Y".
std::optional<cv::Rect> ParseScreenRect(const std::string& text) {
  cv::Rect rect;
  int used = 0;
  const bool parsed =
      std::sscanf(text.c_str(), "%6dx%6d%7d%7d%n", &rect.width, &rect.height, &rect.x, &rect.y, &used) == 4;
  return parsed && used == std::ssize(text) && !rect.empty() ? std::optional(rect) : std::nullopt;
}

void AddGazeColumnFlags(CLI::App& app, GazeColumnNames& names) {
  const auto add = [&](const std::string& role, std::string& name, const std::string& description) {
    return app.add_option("--" + role + "-column", name, description)->type_name("NAME")->group(kGazeGroup);
  };
  add("x", names.x, "The column with the gaze's x");
  add("y", names.y, "The column with the gaze's y");
  CLI::Option* frame = add("frame", names.frame, "The column with the frame's number");
  add("time", names.time, "The column with the time, or with a fixation's start")->excludes(frame);
  CLI::Option* duration = add("duration", names.duration, "The column with a fixation's duration");
  add("end", names.end, "The column with a fixation's end")->excludes(duration);
  add("observer", names.observer, "The column that says who looked");
  add("stimulus", names.stimulus, "The column with the name of the video or still");
  add("trial", names.trial, "The column that tells an observer's trials apart");
  add("valid", names.valid, "The column in which 0, false, no, invalid or a low confidence marks a lost sample");
  add("message", names.message, "The column to search for --onset-message");
  add("onset", names.onset, "The column with the time at which the stimulus appeared");
}

void AddGazeTimeFlags(CLI::App& app, GazeFormat& format) {
  using enum TimeUnit;
  AddWordFlag<TimeUnit>(app, "--time-unit", format.time_unit,
                        {{"s", kSeconds}, {"ms", kMilliseconds}, {"us", kMicroseconds}, {"ns", kNanoseconds}},
                        "The unit of times, if the column's name does not say");
  AddWordFlag<int>(app, "--first-frame", format.first_frame, {{"0", 0}, {"1", 1}},
                   "The number of a clip's first frame (default: 0; EyeLink's, by the table)");
  CLI::Option* column = app.get_option("--onset-column");
  CLI::Option* message = app.add_option("--onset-message", format.onset_message, "The message that marks an onset")
                             ->excludes(column)
                             ->group(kGazeGroup);
  AddWordFlag<OnsetRule>(app, "--onset", format.onset,
                         {{"zero", OnsetRule::kZero}, {"first-row", OnsetRule::kFirstRow}},
                         "Each stimulus appeared at time zero, or at its trial's first row")
      ->excludes(column, message);
}

void AddGazePlaceFlags(CLI::App& app, GazeCoordinates& coordinates) {
  AddWordFlag<GazeUnits>(app, "--gaze-units", coordinates.units,
                         {{"pixels", GazeUnits::kPixels}, {"fractions", GazeUnits::kFractions}},
                         "What x and y count (default: pixels)");
  AddWordFlag<GazeOrigin>(
      app, "--gaze-origin", coordinates.origin,
      {{"top", GazeOrigin::kTopLeft}, {"bottom", GazeOrigin::kBottomLeft}, {"centre", GazeOrigin::kCentre}},
      "Where x and y count from: top left (the default), or bottom left or centre with y upwards");
  AddWordFlag<PixelOrigin>(app, "--pixel-origin", coordinates.pixel_origin,
                           {{"corner", PixelOrigin::kCorner}, {"centre", PixelOrigin::kCentre}},
                           "Whether whole numbers are the corners or the centres of pixels");
  const auto set_screen = [&coordinates](const std::string& text) {
    coordinates.screen = ParseSizeFlag("--screen", text);
  };
  app.add_option_function<std::string>("--screen", set_screen, "The size of the screen that x and y are on")
      ->type_name("WxH")
      ->group(kGazeGroup);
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
  app.add_option_function<std::string>("--placement", set_placement, "Where the picture was on the screen")
      ->type_name("fit|centre|stretch|WxH+X+Y")
      ->group(kGazeGroup);
}

}  // namespace

void AddTableFlags(CLI::App& app, TableOptions& options) {
  AddWordFlag<char>(app, "--decimal-mark", options.decimal_mark, {{"point", '.'}, {"comma", ','}},
                    "How to read 1.234 or 1,234, if the table's other numbers do not show it")
      ->group("Tables");
  app.add_option("--max-table-bytes", options.max_bytes, "The largest table")
      ->check(CLI::PositiveNumber)
      ->capture_default_str()
      ->group("Limits");
}

void AddDatasetFlags(CLI::App& app, DatasetOptions& options) {
  const auto set_files = [&options](const std::vector<std::string>& files) {
    options.gaze_files.assign(files.begin(), files.end());
  };
  app.add_option_function<std::vector<std::string>>("--gaze", set_files, "A gaze table; repeat it for several")
      ->allow_extra_args(false)
      ->type_name("FILE")
      ->group(kGazeGroup);
  AddWordFlag<GazePreset>(app, "--gaze-preset", options.format.preset,
                          {{"plain", GazePreset::kPlain},
                           {"tobii", GazePreset::kTobii},
                           {"eyelink-samples", GazePreset::kEyelinkSamples},
                           {"eyelink-fixations", GazePreset::kEyelinkFixations},
                           {"eyelink-asc", GazePreset::kEyelinkAsc},
                           {"smi", GazePreset::kSmi},
                           {"pupil", GazePreset::kPupil},
                           {"pupil-surface", GazePreset::kPupilSurface}},
                          "The kind of table (default: by its header)");
  AddWordFlag<Eye>(app, "--eye", options.format.eye,
                   {{"mean", Eye::kMean}, {"left", Eye::kLeft}, {"right", Eye::kRight}},
                   "Which eye of a tracker's samples to use (default: mean)");
  AddWordFlag<GazeRows>(app, "--gaze-rows", options.format.rows,
                        {{"samples", GazeRows::kSamples}, {"fixations", GazeRows::kFixations}},
                        "What to use of an export that has both (default: samples for videos, fixations for stills)");
  app.add_option("--min-confidence", options.format.min_confidence, "A row with less confidence is lost")
      ->check(RealRange(0.0, 1.0))
      ->capture_default_str()
      ->group(kGazeGroup);
  AddGazeColumnFlags(app, options.format.columns);
  AddGazeTimeFlags(app, options.format);
  AddGazePlaceFlags(app, options.coordinates);
  app.add_flag("--trust-gaze", options.trust_gaze, "Accept gaze that seems not to fit its media")->group(kGazeGroup);
  AddTableFlags(app, options.table);
}

}  // namespace fovea
