#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "client/cli/command.h"
#include "client/cli/reframe/encode.h"

namespace fovea {
namespace {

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
  TranscodeOptions& video = task->video;
  AttentionSettings& attention = task->attention;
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
  AddAspectFlag(*app, [&](double aspect) { attention.aspect = aspect; }, "Crop to this aspect ratio, such as 9:16");
  const auto set_size = [&video](cv::Size size) {
    if (size.width % 2 != 0 || size.height % 2 != 0) {
      throw CLI::ValidationError(
          "--size", fmt::format("{}x{} is not an even width and height, such as 1080x1920", size.width, size.height));
    }
    video.size = size;
  };
  AddSizeFlag(*app, "--size", set_size, "Scale to this size. Without --aspect, black bars fill any space that is left");
  CLI::Option* crf = app->add_option("--crf", video.crf, "The quality, as for x264: lower is better, and a larger file")
                         ->check(RealRange(1, 51));
  app->add_option_function<std::string>(
         "--bitrate", [&](const std::string& text) { video.bitrate = ParseBitrate(text); },
         "Aim at this average bitrate, such as 500k or 2.5M, not counting the sound")
      ->type_name("RATE")
      ->excludes(crf);
  app->add_option("--preset", video.preset, "The encoder's speed; slower makes smaller files")
      ->check(CLI::IsMember(
          {"ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower", "veryslow", "placebo"}));
  AddChoiceFlag<OutputCodec>(*app, "--codec", &video.codec,
                             {{"h264", OutputCodec::kH264}, {"hevc", OutputCodec::kHevc}}, "The video codec")
      ->default_str("hevc for HDR, else h264");
  AddChoiceFlag<bool>(*app, "--hdr", &video.tone_map, {{"keep", false}, {"tone-map", true}},
                      "Keep HDR video in 10 bits, or tone-map it to SDR");
  app->add_option("--strength", task->strength, "How strongly to favour where people look, up to 2; 0 favours nothing")
      ->check(RealRange(0, 2));
  app->add_flag("--keep-grain", video.keep_grain, "Spend bits on the look of grain and texture, as plain x264 does");
  app->add_flag("--drop-unfit-tracks", video.drop_unfit_tracks,
                "Encode even if that loses a second video track, or a language's only sound track");
  app->add_flag("--keep-private-tags", video.keep_private_tags,
                "Keep metadata that may reveal a location, a device or an owner, which is otherwise removed");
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
