#include "client/cli/flags/shared_flags.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "fovea/base/status.h"
#include "src/ball/ball_finder.h"
#include "src/reframe/framing.h"

namespace fovea {

std::optional<double> ParseAspect(const std::string& text) {
  const std::string plain = absl::StrReplaceAll(text, {{"/", ":"}, {"x", ":"}, {"X", ":"}, {"×", ":"}});
  const std::vector<std::string> sides = absl::StrSplit(plain, ':');
  // "2,39:1" has a decimal comma, but "9,16" alone is more likely two sides.
  const auto read = [&](const std::string& side, double& value) {
    return absl::SimpleAtod(sides.size() == 2 ? absl::StrReplaceAll(side, {{",", "."}}) : side, &value) && value > 0;
  };
  double width = 0, height = 1;
  if (sides.size() > 2 || !read(sides[0], width) || (sides.size() == 2 && !read(sides[1], height))) return std::nullopt;
  return width / height;
}

void RequireValid(const absl::Status& status) {
  if (!status.ok()) throw CLI::ValidationError(std::string(Message(status)));
}

void AddInputsArgument(CLI::App& app, std::vector<std::string>& inputs) {
  app.add_option("INPUT", inputs,
                 "Videos, photos, folders of them, cameras such as /dev/video0, stream URLs, or - for standard input")
      ->required();
}

void AddListFlag(CLI::App& app, const std::string& name, std::vector<std::string>& list,
                 const std::vector<std::string>& choices, const std::string& description) {
  app.add_option(name, list, description)->delimiter(',')->allow_extra_args(false)->check(CLI::IsMember(choices));
}

cv::Size ParseSizeFlag(const std::string& flag, const std::string& text) {
  const std::vector<std::string> sides = absl::StrSplit(text, absl::ByAnyChar("xX:"));
  cv::Size size;
  if (sides.size() != 2 || !absl::SimpleAtoi(sides[0], &size.width) || !absl::SimpleAtoi(sides[1], &size.height) ||
      size.empty()) {
    throw CLI::ValidationError(flag, text + " is not a size such as 1920x1080");
  }
  return size;
}

CLI::Option* AddSizeFlag(CLI::App& app, const std::string& name, const std::function<void(cv::Size)>& set,
                         const std::string& description) {
  const auto parse = [name, set](const std::string& text) { set(ParseSizeFlag(name, text)); };
  return app.add_option_function<std::string>(name, parse, description)->type_name("WxH");
}

double ParseAspectFlag(const std::string& text) {
  const std::optional<double> aspect = ParseAspect(text);
  if (aspect && CheckAspect(*aspect).ok()) return *aspect;
  throw CLI::ValidationError(
      "--aspect", fmt::format("'{}' is not an aspect from 1:{} to {}:1; write WIDTH:HEIGHT, such as 9:16 or 2.39:1",
                              text, 1 / kNarrowestAspect, kWidestAspect));
}

CLI::Option* AddAspectFlag(CLI::App& app, const std::function<void(double)>& set, const std::string& description) {
  const auto parse = [set](const std::string& text) { set(ParseAspectFlag(text)); };
  return app.add_option_function<std::string>("--aspect", parse, description)->type_name("W:H");
}

v1::SaliencyModel ParseModelFlag(const std::string& text) {
  v1::SaliencyModel model;
  if (text.find_first_of("=+") == std::string::npos) {
    model.set_name(text);
    return model;
  }
  for (const absl::string_view term : absl::StrSplit(text, '+')) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(term, absl::MaxSplits('=', 1));
    double weight = 0;
    if (!absl::SimpleAtod(parts.second, &weight)) {
      throw CLI::ValidationError("--model",
                                 "'" + std::string(term) + "' is not NAME=WEIGHT; write a fusion as gbvs=0.8+pqft=0.2");
    }
    v1::Fusion::Member& member = *model.mutable_fusion()->add_members();
    member.set_model(parts.first);
    member.set_weight(weight);
  }
  return model;
}

void AddModelFlag(CLI::App& app, v1::SaliencyModel& model) {
  app.add_option_function<std::string>(
         "--model", [&model](const std::string& text) { model = ParseModelFlag(text); },
         "The model that predicts gaze: a name from 'fovea models list', or a weighted mix such as gbvs=0.8+pqft=0.2")
      ->type_name("NAME")
      ->default_str("learned");
}

void AddFaceFlags(CLI::App& app, const std::string& model_flag, const std::string& score_flag,
                  v1::FaceOptions& options) {
  app.add_option(model_flag, *options.mutable_model(),
                 "The face detector: learned-faces, rank-order, or one you trained")
      ->type_name("NAME")
      ->default_str("learned-faces");
  app.add_option_function<float>(
         score_flag, [&options](float score) { options.set_min_score(score); },
         "Leave out faces with a lower confidence; 0 keeps doubtful ones too")
      ->check(RealRange(0.0, 1.0))
      ->default_str("the detector's own");
  app.add_option_function<float>(
         "--smallest-face", [&options](float share) { options.set_smallest_face(share); },
         "The width of the smallest face to find, as a fraction of the picture's longer side; 0 searches at full size")
      ->check(RealRange(0.0, 1.0))
      ->default_str("photos at full size, video at 704 pixels");
}

CLI::Option* AddSmallestBallFlag(CLI::App& app, const std::function<void(const double&)>& set) {
  return app
      .add_option_function<double>(
          "--smallest-ball", set,
          "The diameter of the smallest ball to find, as a fraction of the picture's longer side")
      ->check(RealRange(BallFinderOptions::kMinDiameter, BallFinderOptions::kMaxDiameter))
      ->default_str("0.007");
}

void AddBallFlags(CLI::App& app, v1::BallOptions& options) {
  constexpr int kPathPoints = 8;
  constexpr const char* kGroup = "Balls (advanced)";
  v1::ForecastOptions& forecast = *options.mutable_forecast();
  forecast.set_path_points(kPathPoints);
  app.add_option("--trajectory-model", *forecast.mutable_model(), "The model that forecasts a ball's flight")
      ->type_name("NAME")
      ->default_str("physics")
      ->group(kGroup);
  app.add_option_function<double>(
         "--horizon", [&forecast](double seconds) { forecast.set_horizon_seconds(seconds); },
         "How many seconds ahead to forecast")
      ->check(RealRange(0, 5))
      ->default_str("0.2")
      ->group(kGroup);
  AddSmallestBallFlag(app, [&options](double share) { options.set_smallest_ball(share); })->group(kGroup);
}

void AddDecisionFlags(CLI::App& app, v1::PredictOptions& options, const std::string& motor_map_help) {
  const auto set_points = [&options](const std::string& name) {
    if (!name.empty()) options.mutable_remembered()->set_name(name);
  };
  app.add_option_function<std::string>("--remembered", set_points,
                                       "Also look for the points that 'fovea memorize' stored under this name")
      ->type_name("NAME");
  app.add_option_function<uint32_t>(
         "--target", [&options](uint32_t index) { options.mutable_decision()->set_target(index); },
         "Aim only at this one of those points, counted from 0")
      ->needs("--remembered");
  app.add_option_function<std::string>(
         "--motor-map", [&options](const std::string& name) { options.mutable_decision()->set_motor_map(name); },
         motor_map_help)
      ->type_name("NAME");
}

}  // namespace fovea
