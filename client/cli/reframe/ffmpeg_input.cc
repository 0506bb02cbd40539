#include "client/cli/reframe/ffmpeg_input.h"

#include <fstream>

#include <absl/strings/str_replace.h>

#include "fovea/base/status.h"
#include "src/media/tracks/sound_listing.h"

namespace fovea {
namespace {

// Empty for all but a regular file.
std::string HeadOfFile(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return "";
  std::string head(1 << 16, '\0');
  head.resize(std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head)).gcount());
  return head;
}

bool IsTransformedHeif(const std::string& head) {
  const auto holds = [&](const char* box) { return head.find(box) != std::string::npos; };
  return head.find("ftyp") == 4 && (holds("irot") || holds("imir") || holds("clap") || holds("grid"));
}

// ffmpeg 5.1 turns only a JPEG upright, and later versions the other stills too. A quarter turn shows in the shape.
absl::StatusOr<std::string> TurnStill(const std::string& input, const Geometry& geometry) {
  const std::string head = HeadOfFile(input);
  const bool upright = geometry.quarter_turns == 0 && !geometry.mirrored;
  if (head.starts_with("\xFF\xD8") || (upright && !IsTransformedHeif(head))) return "";
  const cv::Size size = geometry.DisplaySize();
  if (geometry.quarter_turns % 2 == 0 || size.width == size.height) {
    return InvalidArgument(
        "it is stored turned or in tiles, which ffmpeg's versions do not read alike, so no script fits them all; leave "
        "out --ffmpeg, and cut the row's window with a program that shows it upright");
  }
  const bool clockwise = geometry.quarter_turns == 1;
  const char* turn = geometry.mirrored ? (clockwise ? "cclock_flip" : "clock_flip") : (clockwise ? "clock" : "cclock");
  return fmt::format("transpose={}:passthrough={},\n", turn, size.width > size.height ? "landscape" : "portrait");
}

// ffmpeg applies a container's crop from version 7.1 on. Every version turns a video upright before the script.
std::string ApplyContainerCrop(ContainerCrop crop, const Geometry& geometry) {
  auto& [stored, shown] = crop;
  for (int turn = 0; turn < geometry.quarter_turns; ++turn) {
    shown = {stored.height - shown.br().y, shown.x, shown.height, shown.width};
    stored = {stored.height, stored.width};
  }
  if (geometry.mirrored) shown.x = stored.width - shown.br().x;
  // The filter keeps its window inside the picture, so it leaves one that is cropped already as it is.
  return fmt::format("crop=w='min(iw,{})':h='min(ih,{})':x={}:y={}:exact=1,\n", shown.width, shown.height, shown.x,
                     shown.y);
}

std::string ShellWord(const std::string& text) { return "'" + absl::StrReplaceAll(text, {{"'", "'\\''"}}) + "'"; }

// A stream cannot be opened again to list its sound.
constexpr const char* kCopyAllSound = " -map '0:a?' -c:a copy";

std::string SoundOptions(const std::string& file, std::vector<std::string>& notes) {
  const absl::StatusOr<std::vector<ListedSound>> tracks = ListSound(file);
  if (!tracks.ok()) return kCopyAllSound;
  std::string options;
  int count = 0;
  for (const ListedSound& sound : *tracks) {
    if (sound.fit == SoundFit::kUndecodable) {
      notes.push_back(fmt::format("the command leaves out {}, which ffmpeg 5.1 cannot decode", sound.name));
      continue;
    }
    if (sound.fit == SoundFit::kMisread) {
      notes.push_back(fmt::format("ffmpeg 5.1 misreads {}, and refuses the command; use a later one, or `fovea encode`",
                                  sound.name));
    }
    options +=
        fmt::format(" -map 0:{} -c:a:{} {}", sound.track, count++, sound.fit == SoundFit::kConvert ? "aac" : "copy");
  }
  return options + (count > 0 ? " -strict experimental" : "");  // ffmpeg 5.1 wants that for FLAC in an MP4.
}

}  // namespace

absl::StatusOr<std::string> FfmpegInputFilters(const std::string& input, const MediaInfo& info,
                                               const Geometry& geometry) {
  if (info.still) return TurnStill(input, geometry);
  // Some of ffmpeg's decoders make up the pictures before the first key frame.
  const std::string skip = info.starts_between_key_frames ? "select='st(0,ld(0)+key)',\n" : "";
  return skip + (info.crop ? ApplyContainerCrop(*info.crop, geometry) : "");
}

FfmpegCommand FfmpegCommandFor(const std::string& input, const MediaInfo& info, const std::filesystem::path& script) {
  std::error_code ignored;
  const bool is_file = std::filesystem::is_regular_file(input, ignored);
  const std::string name = is_file ? ShellWord("file:" + input) : "INPUT";  // A URL may hold secrets.
  const std::string filters = fmt::format("-vf \"$(cat -- {})\"", ShellWord(script));
  if (info.still) return {fmt::format("ffmpeg -i {} {} cropped.png", name, filters)};
  FfmpegCommand command;
  constexpr const char* kWithoutTags = "-map_metadata:g -1 -metadata:s handler_name= -metadata:s title=";
  command.line = fmt::format(
      "ffmpeg -reinit_filter 0 -i {} -map 0:{}{} {} {} -fps_mode vfr -enc_time_base:v 1/90000 cropped.mp4", name,
      info.track, is_file ? SoundOptions(input, command.notes) : kCopyAllSound, kWithoutTags, filters);
  return command;
}

}  // namespace fovea
