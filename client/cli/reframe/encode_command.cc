#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "client/cli/command.h"
#include "client/cli/flags/aspect_flag.h"
#include "client/cli/flags/model_flag.h"
#include "client/cli/flags/size_flag.h"
#include "client/cli/reframe/encode.h"

namespace fovea {
namespace {

cv::Size ParseVideoSize(const std::string& text) {
  const cv::Size size = ParseSizeFlag("--size", text);
  if (size.width % 2 != 0 || size.height % 2 != 0) {
    throw CLI::ValidationError("--size", text + " is not an even width and height, such as 1080x1920");
  }
  return size;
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
  using Text = const std::string&;
  const auto task = std::make_shared<EncodeTask>();
  TranscodeOptions& video = task->video;
  AttentionSettings& attention = task->attention;
  CLI::App* app =
      parent.add_subcommand("encode", "Write MP4s, reframed if asked, with their bits spent where people look");
  const auto add_text = [&](const char* name, const std::function<void(Text)>& set, const char* description) {
    return app->add_option_function<std::string>(name, set, description);
  };
  app->add_option("INPUT", task->inputs, "Videos, folders, cameras, stream URLs, or - for standard input")->required();
  app->add_option("--out", task->out, "The folder for the results, or an MP4's name for one input")
      ->type_name("DIR|FILE")
      ->capture_default_str();
  AddAspectFlag(*app, [&](double aspect) { attention.aspect = aspect; }, "Reframe to this shape, such as 9:16");
  add_text(
      "--size", [&](Text text) { video.size = ParseVideoSize(text); },
      "Scale to this size. Without --aspect, a picture of another shape lies between bars")
      ->type_name("WxH");
  CLI::Option* crf = app->add_option("--crf", video.crf, "The quality: lower is better and larger")
                         ->check(RealRange(1, 51))
                         ->capture_default_str();
  add_text(
      "--bitrate", [&](Text text) { video.bitrate = ParseBitrate(text); },
      "The video's mean bits a second, such as 500k, without the sound")
      ->type_name("RATE")
      ->excludes(crf);
  app->add_option("--preset", video.preset, "Slower makes smaller files")
      ->check(CLI::IsMember(
          {"ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower", "veryslow", "placebo"}))
      ->capture_default_str();
  add_text(
      "--codec", [&](Text text) { video.codec = text == "hevc" ? OutputCodec::kHevc : OutputCodec::kH264; },
      "By default hevc for HDR, and else h264")
      ->check(CLI::IsMember({"h264", "hevc"}));
  add_text(
      "--hdr", [&](Text text) { video.tone_map = text == "tone-map"; }, "Keep HDR in 10 bits, or make it SDR")
      ->check(CLI::IsMember({"keep", "tone-map"}))
      ->default_str("keep");
  app->add_option("--strength", task->strength, "How far the bits follow the gaze; 0 spreads them as usual")
      ->check(RealRange(0, 2))
      ->capture_default_str();
  app->add_flag("--keep-grain", video.keep_grain, "Spend bits on the look of grain and texture, as plain x264 does");
  app->add_flag("--drop-unfit-tracks", video.drop_unfit_tracks,
                "Encode even if a second video, or the only sound in some language, cannot be kept");
  app->add_flag("--keep-private-tags", video.keep_private_tags,
                "Keep the tags, titles and tracks that may tell a place, a device or an owner");
  AddModelFlag(*app, attention.model);

  app->callback([&video, &attention] {
    if (!attention.aspect || video.size.empty()) return;
    const double wider = video.size.aspectRatio() / *attention.aspect;
    if (std::max(wider, 1 / wider) > kUnseenStretch) {
      throw CLI::ValidationError(
          "--size", fmt::format("it does not have the shape of --aspect; {}x{} does",
                                2 * std::lround(video.size.height * *attention.aspect / 2), video.size.height));
    }
  });
  return {app, [task](const CommandContext& context) { return EncodeVideos(*task, context); }};
}

}  // namespace fovea
