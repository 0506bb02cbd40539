#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "client/cli/flags/shared_flags.h"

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

void AddEncodingFlags(CLI::App& app, TranscodeOptions& video, double& strength) {
  CLI::Option* crf = app.add_option("--crf", video.crf, "The quality, as for x264: lower is better, and a larger file")
                         ->check(RealRange(1, 51));
  app.add_option_function<std::string>(
         "--bitrate", [&](const std::string& text) { video.bitrate = ParseBitrate(text); },
         "Aim at this average bitrate, such as 500k or 2.5M, not counting the sound")
      ->type_name("RATE")
      ->excludes(crf);
  app.add_option("--preset", video.preset, "The encoder's speed; slower makes smaller files")
      ->check(CLI::IsMember(kEncoderPresets));
  AddChoiceFlag<OutputCodec>(app, "--codec", &video.codec, {{"h264", OutputCodec::kH264}, {"hevc", OutputCodec::kHevc}},
                             "The video codec")
      ->default_str("hevc for HDR, else h264");
  AddChoiceFlag<bool>(app, "--hdr", &video.tone_map, {{"keep", false}, {"tone-map", true}},
                      "Keep HDR video in 10 bits, or tone-map it to SDR");
  app.add_option("--strength", strength, "How strongly to favour where people look, up to 2; 0 favours nothing")
      ->check(RealRange(0, 2));
  app.add_flag("--keep-grain", video.keep_grain, "Spend bits on the look of grain and texture, as plain x264 does");
  app.add_flag("--drop-unfit-tracks", video.drop_unfit_tracks,
               "Encode even if that loses a second video track, or a language's only sound track");
  app.add_flag("--keep-private-tags", video.keep_private_tags,
               "Keep metadata that may reveal a location, a device or an owner, which is otherwise removed");
}

}  // namespace fovea
