#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "client/cli/command.h"
#include "client/cli/reframe/reframe_task.h"
#include "fovea/reframe/plan_file.h"
#include "src/render/reframe/targets.h"

namespace fovea {
namespace {

struct ReframeFlags : ReframeTask {
  std::vector<std::string> aspects, sizes;
  std::optional<OutputFormat> format;
};

// "21:9" stays 21x9 in a file's name. Nothing for an aspect that is written in another way.
std::optional<std::string> NameAsWritten(const std::string& aspect) {
  const std::string name = absl::StrReplaceAll(aspect, {{":", "x"}, {"/", "x"}});
  const bool plain = name.find_first_not_of("0123456789.x") == std::string::npos && name.find('x') != std::string::npos;
  return plain && ParseAspect(name) ? std::optional(name) : std::nullopt;
}

// Each size goes with the aspect of its shape.
std::vector<ReframeTarget> TargetsOf(const ReframeFlags& flags) {
  std::vector<ReframeTarget> sized, targets;
  for (const std::string& text : flags.sizes) sized.push_back({.size = ParseSizeFlag("--size", text)});
  if (flags.aspects.empty()) return sized.empty() ? std::vector<ReframeTarget>(1) : sized;
  for (const std::string& text : flags.aspects) {
    const double aspect = ParseAspectFlag(text);
    if (flags.aspects.size() > 1 && std::ranges::all_of(text, absl::ascii_isdigit)) {  // As from 9,16 or 2,39:1.
      throw CLI::ValidationError("--aspect",
                                 "commas go between aspects; write each as WIDTH:HEIGHT, as in 9:16,2.39:1");
    }
    const size_t first = targets.size();
    for (ReframeTarget& target : sized) {
      if (target.aspect || !HaveSameShape(target.size.aspectRatio(), aspect)) continue;
      target.aspect = aspect;
      targets.push_back(target);
    }
    if (targets.size() == first) targets.push_back({.aspect = aspect});
    if (targets.size() == first + 1) targets.back().name = NameAsWritten(text);
  }
  for (const ReframeTarget& target : sized) {  // Validate() refuses what is left, and tells a size that would do.
    if (!target.aspect) targets.push_back({targets.front().aspect, target.size});
  }
  return targets;
}

// The results of STEM.21x9.plan.json are named 21x9 too, though a plan knows only the ratio.
absl::Status ReadPlanFlag(ReframeOptions& options) {
  FOVEA_ASSIGN_OR_RETURN(options.plan, ReadEditPlan(options.plan_file));
  ReframeTarget& target = options.targets.front();
  if (options.targets.size() > 1 || target.name || !target.size.empty()) return absl::OkStatus();
  const std::string part = options.plan_file.stem().stem().extension();
  const std::optional<std::string> name = NameAsWritten(part.empty() ? "" : part.substr(1));
  constexpr size_t kLongestAspect = 5;  // As "16x10". A longer name is a size, which the result would not have.
  if (!name || name->size() > kLongestAspect) return absl::OkStatus();
  if (std::abs(*ParseAspect(*name) / options.plan->aspect - 1) < 1e-4) target.name = name;
  return absl::OkStatus();
}

Subject ParseSubject(const std::string& text) {
  uint32_t id = 0;
  if (text.starts_with("face:") && absl::SimpleAtoi(text.substr(5), &id) && id > 0) return id;
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('@', 1));
  const std::pair<std::string, std::string> place = absl::StrSplit(parts.first, absl::MaxSplits(',', 1));
  PointAtTime at;
  if (absl::SimpleAtof(place.first, &at.point.x) && absl::SimpleAtof(place.second, &at.point.y) &&
      (text.find('@') == std::string::npos || absl::SimpleAtod(parts.second, &at.seconds))) {
    return at;
  }
  throw CLI::ValidationError("--follow",
                             "'" + text + "' is not a subject; write face:3, or X,Y@SECONDS as 640,360@2.5");
}

Margins ParseMargins(const std::string& text) {
  const std::vector<std::string> percents = absl::StrSplit(absl::StrReplaceAll(text, {{"%", ""}}), ',');
  Margins margins;
  const std::array sides = {&margins.top, &margins.right, &margins.bottom, &margins.left};
  for (size_t i = 0; i < sides.size(); ++i) {
    double& side = *sides[i];
    if (percents.size() != sides.size() || !absl::SimpleAtod(percents[i], &side) || !(side >= 0 && side <= 40)) {
      throw CLI::ValidationError("--margins", "'" + text + "' is not four percentages from 0 to 40, as in 10,15,20,5");
    }
    side /= 100;
  }
  return margins;
}

CLI::Option* Listed(CLI::Option* flag) { return flag->delimiter(',')->allow_extra_args(false); }

template <typename Value, typename List>
CLI::Option* AddChoicesFlag(CLI::App& app, const std::string& name, List& list, const Choices<Value>& choices,
                            const std::string& description) {
  const auto choose = [&list, choices](const std::vector<std::string>& words) {
    list.clear();
    for (const auto& [word, value] : choices) {
      if (std::ranges::count(words, word) > 0) list.insert(list.end(), value);
    }
  };
  return Listed(app.add_option_function<std::vector<std::string>>(name, choose, description))
      ->check(CLI::IsMember(choices));
}

void AddDirectorFlags(CLI::App& app, ReframeFlags& flags, CLI::Option* plan) {
  DirectorOptions& director = flags.options.director;
  AddChoicesFlag<Layout>(app, "--layouts", director.layouts,
                         {{"window", Layout::kWindow}, {"stack", Layout::kStack}, {"fit", Layout::kFit}},
                         "The layouts to choose from: one window, a stack of panes, or a wide picture on a backdrop")
      ->default_str("all")
      ->excludes(plan);
  const auto follow = [&flags](const std::vector<std::string>& subjects) {
    std::ranges::transform(subjects, std::back_inserter(flags.scene.follow), ParseSubject);
  };
  app.add_option_function<std::vector<std::string>>(
         "--follow", follow,
         "Keep a subject in view until its shot ends: face:ID from 'fovea faces', or X,Y@SECONDS. It can be repeated")
      ->type_name("SUBJECT")
      ->allow_extra_args(false)
      ->excludes(plan);
  app.add_option_function<std::string>(
         "--margins", [&director](const std::string& text) { director.margins = ParseMargins(text); },
         "Keep faces and text clear of these percentages of the output, which a platform's buttons cover")
      ->type_name("TOP,RIGHT,BOTTOM,LEFT")
      ->excludes(plan);
  AddChoiceFlag<Backdrop>(app, "--backdrop", &director.backdrop,
                          {{"blur", Backdrop::kBlur}, {"black", Backdrop::kBlack}},
                          "What fills the space around a fitted picture")
      ->excludes(plan);
}

void AddReframedFileFlags(CLI::App& app, ReframeFlags& flags) {
  using enum ReframeOutput;
  app.add_option("--out", flags.out, "The folder for the results. With one input it may be an .mp4 or a picture file")
      ->type_name("DIR|FILE");
  AddChoicesFlag<ReframeOutput>(
      app, "--write", flags.options.write,
      {{"video", kVideo}, {"plan", kPlan}, {"panes", kPanes}, {"otio", kOtio}, {"mlt", kMlt}, {"poster", kPoster}},
      "The files to write. For a photo, video means its thumbnail")
      ->default_str("video,plan; video for a photo or with --plan");
  AddChoiceFlag<OutputFormat>(app, "--format", &flags.format,
                              {{"jpg", OutputFormat::kJpeg},
                               {"jpeg", OutputFormat::kJpeg},
                               {"png", OutputFormat::kPng},
                               {"webp", OutputFormat::kWebp}},
                              "The format of thumbnails and posters")
      ->default_str("jpg");
  app.add_option("--quality", flags.options.still.quality, "The quality of a JPEG or a WebP: higher is better")
      ->check(CLI::Range(1, 100));
}

OutputFormat FormatOfName(const std::filesystem::path& out) {
  const std::string extension = absl::AsciiStrToLower(out.extension().string());
  return extension == ".png" ? OutputFormat::kPng : extension == ".webp" ? OutputFormat::kWebp : OutputFormat::kJpeg;
}

}  // namespace

Command AddReframeCommand(CLI::App& parent) {
  const auto flags = std::make_shared<ReframeFlags>();
  ReframeOptions& options = flags->options;
  CLI::App* app =
      AddCommand(parent, "reframe",
                 "Reframe videos and photos for other aspect ratios, as an editor would\n"
                 "It cuts to who talks, stacks speakers and fits slides, and writes a plan that you can edit",
                 "# Make a portrait and a square version of a video\n"
                 "fovea reframe clip.mp4 --aspect 9:16,1:1 --out social\n"
                 "# Render a plan again after editing it\n"
                 "fovea reframe clip.mp4 --plan social/clip.9x16.plan.json --out social\n"
                 "# Make thumbnails of a photo\n"
                 "fovea reframe photo.jpg --size 200x300,400x400 --out thumbnails");
  AddInputsArgument(*app, flags->inputs);
  Listed(app->add_option("--aspect", flags->aspects, "The aspect ratios to make, such as 9:16,1:1,4:5"))
      ->type_name("W:H,...")
      ->default_str("9:16");
  Listed(app->add_option("--size", flags->sizes, "The sizes to make. Without --aspect, they give the aspects too"))
      ->type_name("WxH,...")
      ->default_str("up to 1080 on the shorter side; a photo's own");
  AddReframedFileFlags(*app, *flags);
  CLI::Option* plan =
      app->add_option("--plan", options.plan_file, "Render this edit plan, without analysing again")->type_name("FILE");
  AddDirectorFlags(*app, *flags, plan);
  AddEncodingFlags(*app, options.video, options.strength);
  AddModelFlag(*app, flags->model);
  AddFaceFlags(*app, "--face-model", "--min-face-score", flags->faces);

  app->callback([&flags = *flags, &options] {
    options.targets = TargetsOf(flags);
    options.still.format = flags.format.value_or(FormatOfName(flags.out));
    options.job.analyzer.scene = flags.scene;
    RequireValid(options.Validate());
  });
  const auto run = [flags, plan](const CommandContext& context) -> absl::StatusOr<bool> {
    if (plan->count() > 0) FOVEA_RETURN_IF_ERROR(ReadPlanFlag(flags->options));
    return ReframeInputs(*flags, context);
  };
  return {app, run, /*needs_server=*/false};
}

}  // namespace fovea
