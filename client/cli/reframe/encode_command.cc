#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "client/cli/command.h"
#include "client/cli/input/each_source.h"
#include "client/cli/reframe/job_setup.h"
#include "client/cli/results/result_folder.h"
#include "fovea/encode.h"

namespace fovea {
namespace {

constexpr const char* kEncodedSuffix = ".mp4";

struct EncodeTask {
  std::vector<std::string> inputs;
  std::filesystem::path out = "fovea-out";
  v1::SaliencyModel model;
  EncodeOptions options;
};

absl::Status KeepEncoded(const Source& source, const EncodeSummary& summary, const EncodeOptions::Commit& commit,
                         ResultSet& results, Console& console) {
  FOVEA_RETURN_IF_ERROR(results.Keep(KindOfResult(source, summary.live, summary.complete), {{kEncodedSuffix, commit}}));
  if (results.kept().empty()) return absl::CancelledError();
  for (const std::string& note : summary.notes) console.Say(fmt::format("{}: {}", source.label, note));
  console.Say(fmt::format("{}: {} frames of {}x{} at {:.0f} kbit/s", source.label, summary.frames, summary.size.width,
                          summary.size.height, summary.bitrate / 1000));
  console.Result(results.kept().front());
  return absl::OkStatus();
}

// Writes each input as STEM.mp4 and prints that name.
absl::StatusOr<bool> EncodeVideos(const EncodeTask& task, const CommandContext& context) {
  FOVEA_ASSIGN_OR_RETURN(const JobOptions job,
                         MakeJobOptions(task.model, {}, {.aspect = task.options.aspect, .densities = true}, context));
  EncodeOptions common = task.options;
  common.job = job;
  FOVEA_RETURN_IF_ERROR(common.Validate());  // Once, and now against the user's own limits.
  FOVEA_ASSIGN_OR_RETURN(OutputLayout layout, LayoutOf(task.out, {kEncodedSuffix}));
  layout.for_stills = false;
  const cv::Size size = task.options.video.size;
  layout.shape = fmt::format("{:.4f} {}x{}", task.options.aspect.value_or(0), size.width, size.height);
  const std::vector<Source> sources = ListSources(task.inputs, layout, &context.console);
  FOVEA_ASSIGN_OR_RETURN(const auto folder, ResultFolder::Open(layout, sources, context.console));
  return ForEachSource(sources, context, /*encodes=*/true, [&](const Source& source, ThreadBudget) {
    FOVEA_ASSIGN_OR_RETURN(const auto results, folder->Start(source, /*grow=*/source.IsStream()));
    EncodeOptions options = common;
    options.job = JobOptionsFor(source, job, context.console);
    options.keep = [&](const EncodeSummary& summary, const EncodeOptions::Commit& commit) {
      return KeepEncoded(source, summary, commit, *results, context.console);
    };
    return EncodeFile(source.location, results->PathOf(kEncodedSuffix), options).status();
  });
}

int64_t ParseBitrate(const std::string& text) {
  const char unit = text.empty() ? ' ' : absl::ascii_tolower(text.back());
  const double scale = unit == 'k' ? 1e3 : unit == 'm' ? 1e6 : 1;
  double number = 0;
  if (!absl::SimpleAtod(text.substr(0, text.size() - (scale > 1 ? 1 : 0)), &number) ||
      !(number * scale >= 1e3 && number * scale <= 2e9)) {
    throw CLI::ValidationError("--bitrate", text + " is not from 1k to 2000M bits a second; write it as 500k or 2.5M");
  }
  return std::llround(number * scale);
}

}  // namespace

Command AddEncodeCommand(CLI::App& parent) {
  const auto task = std::make_shared<EncodeTask>();
  EncodeOptions& options = task->options;
  TranscodeOptions& video = options.video;
  CLI::App* app = AddCommand(parent, "encode",
                             "Encode MP4s with the best quality where people look\n"
                             "It can also crop them to another aspect ratio, following what people look at",
                             "# Make a portrait version of a video\n"
                             "fovea encode clip.mp4 --aspect 9:16 --out portrait.mp4\n"
                             "# Compress every video in a folder\n"
                             "fovea encode clips/ --out small --crf 28");
  app->add_option("INPUT", task->inputs, "Videos, folders of them, cameras, stream URLs, or - for standard input")
      ->required();
  app->add_option("--out", task->out, "The folder for the results. With one input it may be an .mp4 file")
      ->type_name("DIR|FILE");
  AddAspectFlag(*app, [&](double aspect) { options.aspect = aspect; }, "Crop to this aspect ratio, such as 9:16");
  AddSizeFlag(
      *app, "--size", [&](cv::Size size) { video.size = size; },
      "Scale to this size. Without --aspect, black bars fill any space that is left");
  CLI::Option* crf = app->add_option("--crf", video.crf, "The quality, as for x264: lower is better, and a larger file")
                         ->check(RealRange(1, 51));
  app->add_option_function<std::string>(
         "--bitrate", [&](const std::string& text) { video.bitrate = ParseBitrate(text); },
         "Aim at this average bitrate, such as 500k or 2.5M, not counting the sound")
      ->type_name("RATE")
      ->excludes(crf);
  app->add_option("--preset", video.preset, "The encoder's speed; slower makes smaller files")
      ->check(CLI::IsMember(kEncoderPresets));
  AddChoiceFlag<OutputCodec>(*app, "--codec", &video.codec,
                             {{"h264", OutputCodec::kH264}, {"hevc", OutputCodec::kHevc}}, "The video codec")
      ->default_str("hevc for HDR, else h264");
  AddChoiceFlag<bool>(*app, "--hdr", &video.tone_map, {{"keep", false}, {"tone-map", true}},
                      "Keep HDR video in 10 bits, or tone-map it to SDR");
  app->add_option("--strength", options.strength,
                  "How strongly to favour where people look, up to 2; 0 favours nothing")
      ->check(RealRange(0, 2));
  app->add_flag("--keep-grain", video.keep_grain, "Spend bits on the look of grain and texture, as plain x264 does");
  app->add_flag("--drop-unfit-tracks", video.drop_unfit_tracks,
                "Encode even if that loses a second video track, or a language's only sound track");
  app->add_flag("--keep-private-tags", video.keep_private_tags,
                "Keep metadata that may reveal a location, a device or an owner, which is otherwise removed");
  AddModelFlag(*app, task->model);

  app->callback([&options] { RequireValid(options.Validate()); });
  return {app, [task](const CommandContext& context) { return EncodeVideos(*task, context); }, /*needs_server=*/false};
}

}  // namespace fovea
