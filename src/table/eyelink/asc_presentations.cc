#include "src/table/eyelink/asc_presentations.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "src/table/gaze/gaze_presets.h"

namespace fovea {
namespace {

// What follows "!V COMMAND", if the message is that command.
std::optional<std::string_view> ViewerCommand(std::string_view message, std::string_view command) {
  return TakeWord(message) == "!V" && TakeWord(message) == command ? std::optional(message) : std::nullopt;
}

// Takes a file's name, which may hold spaces, off `text`.
std::string TakeFileName(std::string_view& text) {
  std::string_view rest = text;
  const std::string_view first = TakeWord(rest);
  std::string_view last = first;
  while (!last.empty() && !EndsLikeMediaFile(last)) last = TakeWord(rest);
  if (last.empty()) return std::string(TakeWord(text));
  text = rest;
  std::string name(first.data(), last.data() + last.size());
  std::erase(name, '"');
  return name;
}

// "!V VFRAME number x y file", with x and y at the top-left corner.
std::vector<AscPresentation> VideosOf(const AscTrial& trial) {
  std::vector<AscPresentation> videos;
  for (const AscMessage& message : trial.messages) {
    std::optional<std::string_view> rest = ViewerCommand(message.text, "VFRAME");
    if (!rest) continue;
    const double number = AscNumber(TakeWord(*rest)), x = AscNumber(TakeWord(*rest)), y = AscNumber(TakeWord(*rest));
    std::string name = TakeFileName(*rest);
    if (std::isnan(number + x + y)) continue;
    if (videos.empty() || videos.back().name != name || number < videos.back().frames.back().number) {
      videos.push_back({std::move(name), message.time, message.time, GazeSpace::kPicturePixels, x, y});
      if (TakeWord(*rest) == "resize") {
        videos.back().space = GazeSpace::kPictureFractions;
        videos.back().width = AscNumber(TakeWord(*rest)), videos.back().height = AscNumber(TakeWord(*rest));
      }
    }
    AscPresentation& video = videos.back();
    if (!video.frames.empty() && message.time < video.frames.back().time) continue;
    video.frames.push_back({message.time, number});
    const auto steps = static_cast<double>(video.frames.size() - 1);
    video.end = message.time + (message.time - video.start) / std::max(steps, 1.0);
  }
  return videos;
}

// "FILL file", "CENTER file x y [width height]" or "TOP_LEFT file x y [width height]".
AscPresentation LoadedPicture(std::string_view rest, std::optional<ScreenSize> screen) {
  const std::string_view anchor = TakeWord(rest);
  AscPresentation picture{.name = TakeFileName(rest)};
  const double x = AscNumber(TakeWord(rest)), y = AscNumber(TakeWord(rest));
  const double width = AscNumber(TakeWord(rest)), height = AscNumber(TakeWord(rest));
  if (anchor == "FILL" && screen) {
    picture.space = GazeSpace::kPictureFractions, picture.width = screen->width, picture.height = screen->height;
  }
  if (anchor == "FILL" || std::isnan(x + y)) return picture;
  const bool centred = anchor == "CENTER";
  picture.space = centred ? GazeSpace::kPixelsFromPictureCentre : GazeSpace::kPicturePixels;
  picture.origin_x = x, picture.origin_y = y;
  if (!(width > 0 && height > 0)) return picture;
  picture.space = GazeSpace::kPictureFractions, picture.width = width, picture.height = height;
  if (centred) picture.origin_x -= width / 2, picture.origin_y -= height / 2;
  return picture;
}

// Each lasts until the next one, or until the screen is cleared.
std::vector<AscPresentation> PicturesOf(const AscTrial& trial, std::optional<ScreenSize> screen) {
  constexpr double kTogether = 50;  // Milliseconds. Pictures that are loaded within them stand side by side.
  std::vector<AscPresentation> pictures;
  size_t first_shown = 0;
  for (const AscMessage& message : trial.messages) {
    const std::optional<std::string_view> load = ViewerCommand(message.text, "IMGLOAD");
    if (!load && !ViewerCommand(message.text, "CLEAR")) continue;
    const double time = std::max(message.time, trial.start);
    for (; first_shown < pictures.size() && time > pictures[first_shown].start + kTogether; ++first_shown) {
      pictures[first_shown].end = std::min(time, trial.end);
    }
    if (!load) continue;
    AscPresentation& picture = pictures.emplace_back(LoadedPicture(*load, screen));
    picture.start = time, picture.end = trial.end;
  }
  // Many experiments name their pictures only when the trial is over.
  if (!pictures.empty() && pictures.front().start > trial.end - 2 * kTogether) {
    for (AscPresentation& picture : pictures) picture.start = trial.start, picture.end = trial.end;
  }
  return pictures;
}

// Empty unless the trial's messages name exactly one.
std::string OnlyFileNamedIn(const AscTrial& trial) {
  std::set<std::string> names;
  for (const AscMessage& message : trial.messages) {
    if (EndsLikeMediaFile(message.text)) names.insert(message.text.substr(message.text.find_last_of(" \t=") + 1));
  }
  return names.size() == 1 ? *names.begin() : "";
}

}  // namespace

std::string TrialVariable(const AscTrial& trial, std::span<const std::string> names) {
  for (const std::string& name : names) {
    for (const AscMessage& message : trial.messages) {
      const std::optional<std::string_view> variable = ViewerCommand(message.text, "TRIAL_VAR");
      std::string_view rest = variable.value_or(message.text);
      const std::string_view word = TakeWord(rest);
      if ((!variable && word != "TRIALID") || NameKey(word) != NameKey(name)) continue;
      return std::string(rest.substr(std::min(rest.find_first_not_of(" \t"), rest.size())));
    }
  }
  return "";
}

std::vector<AscPresentation> PresentationsOf(const AscTrial& trial, const std::string& variable,
                                             std::optional<ScreenSize> screen) {
  std::vector<AscPresentation> presentations = VideosOf(trial);
  if (!variable.empty()) {
    if (presentations.size() != 1) presentations = {{.start = trial.start, .end = trial.end}};
    presentations.front().name = TrialVariable(trial, {&variable, 1});
    return presentations;
  }
  const std::vector<AscPresentation> pictures = PicturesOf(trial, screen);
  for (AscPresentation picture : pictures) {
    for (const AscPresentation& video : presentations) {
      if (!video.frames.empty() && video.start >= picture.start) picture.end = std::min(picture.end, video.start);
    }
    presentations.push_back(std::move(picture));
  }
  if (!presentations.empty()) return presentations;
  const std::string name = TrialVariable(trial, UsualStimulusNames());
  return {{name.empty() ? OnlyFileNamedIn(trial) : name, trial.start, trial.end}};
}

}  // namespace fovea
