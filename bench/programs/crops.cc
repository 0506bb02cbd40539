// How much of people's gaze a cropped window holds, and how much it moves, beside a fixed one and one that other
// viewers place.

#include <CLI/CLI.hpp>
#include <opencv2/core/utility.hpp>
#include <opencv2/imgproc.hpp>

#include "bench/programs/stopwatch.h"
#include "client/cli/datasets/dataset.h"
#include "fovea/analyzer.h"
#include "fovea/base/status.h"
#include "src/reframe/live_cropper.h"
#include "src/reframe/planner.h"

namespace fovea {
namespace {

constexpr double kAspect = 9.0 / 16;

using Scenes = std::vector<CropScene>;
using Windows = std::vector<cv::Rect>;
using GazeByFrame = std::vector<std::vector<GazePoint>>;

struct Clip {
  Scenes scenes;
  GazeByFrame gaze;
  double analysis_milliseconds = 0;
};

absl::StatusOr<Clip> Watch(const Dataset& dataset, size_t item) {
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<GazeReader> reader, dataset.Read(item, {}));
  FOVEA_ASSIGN_OR_RETURN(Analyzer analyzer, Analyzer::Create({.analyses = {"crop"}}));
  Clip clip;
  for (Stopwatch watch;; clip.analysis_milliseconds += watch.LapMilliseconds()) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, reader->Next());
    if (!timed) return clip;
    watch.LapMilliseconds();
    FOVEA_ASSIGN_OR_RETURN(const Prediction prediction, analyzer.Analyze(timed->picture, timed->time));
    clip.scenes.push_back(*prediction.crop_scene);
    clip.gaze.push_back(reader->gaze());
  }
}

Windows Planned(const Scenes& scenes) {
  CropPlanner planner(kAspect);
  Windows windows;
  for (const CropScene& scene : scenes) std::ranges::copy(planner.Add(scene), std::back_inserter(windows));
  std::ranges::copy(planner.Finish(), std::back_inserter(windows));
  return windows;
}

Windows Live(const Scenes& scenes) {
  LiveCropper cropper(kAspect);
  Windows windows;
  for (const CropScene& scene : scenes) windows.push_back(cropper.Follow(scene));
  return windows;
}

Scenes WithoutFaces(Scenes scenes) {
  for (CropScene& scene : scenes) scene.faces.clear();
  return scenes;
}

// The peers' window has the picture's whole height, so it is as large as ours or a little larger.
cv::Rect FullWindow(cv::Size picture, int left) {
  return {left, 0, 2 * cvRound(picture.height * kAspect / 2), picture.height};
}

Windows Centred(const Scenes& scenes) {
  const cv::Size picture = scenes.front().display_size;
  return Windows(scenes.size(), FullWindow(picture, (picture.width - FullWindow(picture, 0).width) / 2));
}

// On each frame by itself, the window that holds the most of the scene's gaze, smoothed over time if `sigma_seconds`.
Windows BestOfEachFrame(const Scenes& scenes, double sigma_seconds = 0) {
  const cv::Rect centred = Centred(scenes).front();
  const cv::Size picture = scenes.front().display_size;
  cv::Mat1f lefts(1, static_cast<int>(scenes.size()), static_cast<float>(centred.x));
  for (int i = 0; i < lefts.cols; ++i) {
    if (scenes[i].blank()) continue;
    const auto before = [&, &running = scenes[i].gaze_across](int x) {
      const double at =
          std::min<double>(x, picture.width - 1e-6) / picture.width * static_cast<double>(running.size() - 1);
      return std::lerp(running[static_cast<size_t>(at)], running[static_cast<size_t>(at) + 1], at - std::floor(at));
    };
    double best = -1;
    for (int left = 0; left + centred.width <= picture.width; ++left) {
      const double held = before(left + centred.width) - before(left) - 1e-5 * std::abs(left - centred.x);
      if (held > best) std::tie(best, lefts(i)) = std::pair(held, static_cast<float>(left));
    }
  }
  const double sigma = sigma_seconds * static_cast<double>(scenes.size()) / scenes.back().seconds;
  if (sigma > 0) cv::GaussianBlur(lefts, lefts, {0, 1}, sigma, 0, cv::BORDER_REPLICATE);
  Windows windows;
  for (const float left : lefts) windows.push_back(FullWindow(picture, cvRound(left)));
  return windows;
}

GazeByFrame HalfOfTheViewers(GazeByFrame gaze, int half) {
  for (auto& points : gaze) std::erase_if(points, [&](const GazePoint& point) { return point.observer % 2 != half; });
  return gaze;
}

// With people's gaze, blurred at 1/64 of the width, in place of the model's.
Scenes AsSeenBy(Scenes scenes, const GazeByFrame& gaze) {
  for (size_t i = 0; i < scenes.size(); ++i) {
    Map counts(1, scenes[i].display_size.width, 0.0F);
    for (const GazePoint& point : gaze[i]) ++counts(std::clamp(cvRound(point.pixel.x), 0, counts.cols - 1));
    cv::GaussianBlur(counts, counts, {0, 1}, counts.cols / 64.0);
    scenes[i].SetGaze(counts);
  }
  return scenes;
}

// The edge cuts at least 15% off a face that is a tenth of the window's width or more, and could have fitted.
bool SlicesAFace(const CropScene& scene, const cv::Rect2f& window) {
  return std::ranges::any_of(scene.faces, [&](const cv::Rect2f& box) {
    const cv::Rect2f face = box & cv::Rect2f({}, cv::Size2f(scene.display_size));
    const float shown = (face & window).width / face.width;
    return face.width > window.width / 10 && face.width < window.width && shown > 0.15 && shown < 0.85;
  });
}

// The share of the gaze held, the picture widths travelled a second, and the shares of frames at rest and with a slice.
cv::Vec4d Measure(const Scenes& scenes, const GazeByFrame& gaze, const Windows& windows) {
  constexpr double kSecondsToRest = 0.25;  // A slow pan does not move on every frame.
  double points = 0, held = 0, travel = 0, at_rest = 0, sliced = 0, last_move = -1;
  for (size_t i = 0; i < scenes.size(); ++i) {
    for (const GazePoint& point : gaze[i]) {
      ++points;
      held += cv::Rect2f(windows[i]).contains(point.pixel + cv::Point2f(0.5, 0.5)) ? 1 : 0;
    }
    const int step = i == 0 || scenes[i].follows_cut ? 0 : std::abs(windows[i].x - windows[i - 1].x);
    travel += step;
    if (step > 0) last_move = scenes[i].seconds;
    at_rest += scenes[i].seconds - last_move > kSecondsToRest ? 1 : 0;
    sliced += SlicesAFace(scenes[i], windows[i]) ? 1 : 0;
  }
  const auto frames = static_cast<double>(scenes.size());
  return {held / points, travel / scenes.front().display_size.width / scenes.back().seconds, at_rest / frames,
          sliced / frames};
}

using Rows = std::vector<std::pair<std::string, cv::Vec4d>>;

Rows Compare(const Clip& clip) {
  const auto own = [&](const Windows& windows) { return Measure(clip.scenes, clip.gaze, windows); };
  // Half of the viewers place the window and the others judge it, and then they change roles.
  const auto by_others = [&](const std::function<Windows(const Scenes&)>& place) {
    cv::Vec4d sum;
    for (const int half : {0, 1}) {
      const Windows windows = place(AsSeenBy(clip.scenes, HalfOfTheViewers(clip.gaze, half)));
      sum += Measure(clip.scenes, HalfOfTheViewers(clip.gaze, 1 - half), windows);
    }
    return sum / 2;
  };
  return {
      {"fixed centre", own(Centred(clip.scenes))},
      {"fovea, planned", own(Planned(clip.scenes))},
      {"fovea, live", own(Live(clip.scenes))},
      {"fovea, planned with no regard for faces", own(Planned(WithoutFaces(clip.scenes)))},
      {"the density's best window on each frame", own(BestOfEachFrame(clip.scenes))},
      {"other viewers' best window on each frame", by_others([](const Scenes& seen) { return BestOfEachFrame(seen); })},
      {"the same, smoothed over 0.5 s", by_others([](const Scenes& seen) { return BestOfEachFrame(seen, 0.5); })},
      {"other viewers' gaze through fovea's planner", by_others(Planned)}};
}

absl::Status Run(const std::string& path) {
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<Dataset> dataset, Dataset::Open(path, {}, {}));
  Rows totals;
  double frames = 0, analysis = 0, planned = 0, live = 0;
  for (size_t item = 0; item < dataset->items().size(); ++item) {
    if (dataset->items()[item].still) return InvalidArgument("{} must hold videos only", path);
    FOVEA_ASSIGN_OR_RETURN(const Clip clip, Watch(*dataset, item));
    const Rows rows = Compare(clip);
    totals.resize(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) totals[i] = {rows[i].first, totals[i].second + rows[i].second};
    Stopwatch watch;
    watch.LapMilliseconds();
    Planned(clip.scenes);
    planned += watch.LapMilliseconds();
    Live(clip.scenes);
    live += watch.LapMilliseconds();
    analysis += clip.analysis_milliseconds;
    frames += static_cast<double>(clip.scenes.size());
  }
  fmt::print(
      "| window | gaze held | widths a second | frames at rest | frames with a sliced face |\n|---|---|---|---|---|\n");
  for (const auto& [name, total] : totals) {
    const cv::Vec4d mean = total / static_cast<double>(dataset->items().size());
    fmt::print("| {} | {:.1f}% | {:.3f} | {:.0f}% | {:.1f}% |\n", name, 100 * mean[0], mean[1], 100 * mean[2],
               100 * mean[3]);
  }
  fmt::print("\nms a frame: analysis {:.2f}, planning {:.3f}, live {:.3f}\n", analysis / frames, planned / frames,
             live / frames);
  return absl::OkStatus();
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  std::string dataset;
  CLI::App app("Compares 9:16 windows on videos with gaze. Each figure is a mean over the clips.");
  app.add_option("DATASET", dataset, "Videos that are wider than 9:16, with their viewers' gaze")->required();
  CLI11_PARSE(app, argc, argv);
  cv::setNumThreads(1);
  const absl::Status status = fovea::Run(dataset);
  if (!status.ok()) fmt::print(stderr, "{}\n", fovea::Message(status));
  return status.ok() ? 0 : 1;
}
