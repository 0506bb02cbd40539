// How well and how fast balls are found in video, beside cv::HoughCircles.
#include <filesystem>
#include <fstream>
#include <map>

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include "bench/programs/stopwatch.h"
#include "fovea/frame/render.h"
#include "fovea/media/reader.h"
#include "tests/support/ball_gallery.h"
#include "tests/support/ball_tally.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUsage = R"(usage: bench-balls MEASURE [train|val] [PART_OF_A_NAME]
  clips     the labelled clips, also with a pan and shake added
  peer      the same beside cv::HoughCircles
  settings  cv::HoughCircles at other settings, on every fourth frame
  empty     false tracks in the clips without a ball
  rendered  rendered scenes; train and val have different seeds
  time      the steps' time on a rendered 1080p scene
FOVEA_DATA names the folder that holds balls/ and video/.
)";

// These have a ball in them.
const std::set<std::string> kWithBall = {
    "BasketballDrill", "BasketballDrillText", "BasketballDrive", "BasketballPass", "mobile", "soccer", "stefan"};

std::vector<fs::path> Videos(const fs::path& folder, std::string_view part) {
  std::vector<fs::path> videos;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (path.extension() == ".mp4" && path.string().find(part) != std::string::npos) videos.push_back(path);
  }
  std::ranges::sort(videos);
  return videos;
}

template <typename Visit>
void ForFrames(const fs::path& video, const Visit& visit) {
  const std::unique_ptr<MediaReader> reader = MediaReader::Open(video, {}).value();
  for (int frame = 0; const std::optional<TimedPicture> timed = reader->Next().value(); ++frame) visit(frame, *timed);
}

std::map<int, std::vector<BallTruth>> LabelsOf(fs::path video) {
  std::ifstream file(video.replace_extension(".ball.csv"));
  std::map<int, std::vector<BallTruth>> labels;
  for (std::string line; std::getline(file, line);) {
    int frame = 0;
    BallTruth ball{.visible = true};
    if (std::sscanf(line.c_str(), "%d,%lf,%lf,%lf", &frame, &ball.centre.x, &ball.centre.y, &ball.radius) == 4)
      labels[frame] = {ball};
  }
  return labels;
}

struct PeerSetting {
  double resolution = 1.5;
  double canny = 50;
  double perfectness = 0.8;
};

// Only the strongest circle is taken, so the peer is never charged for a second ball.
std::vector<FoundBall> HoughCircle(const Picture& picture, const PeerSetting& setting) {
  std::vector<cv::Vec3f> circles;
  cv::HoughCircles(RenderGray(picture, picture.geometry.DisplaySize()), circles, cv::HOUGH_GRADIENT_ALT,
                   setting.resolution, 20, setting.canny, setting.perfectness, 4, 60);
  if (circles.empty()) return {};
  return {{.centre = {circles[0][0], circles[0][1]}, .radius = circles[0][2]}};
}

// A label that the camera swings out of the picture is dropped.
Picture Swayed(const TimedPicture& timed, std::vector<BallTruth>& truths) {
  const cv::Size size = timed.picture.geometry.DisplaySize();
  const cv::Matx23d camera = CameraSway().At(Seconds(timed.time), size);
  cv::Mat3b swayed;
  cv::warpAffine(Render(timed.picture, size), swayed, camera, size, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  for (BallTruth& truth : truths) {
    truth.centre = camera * cv::Vec3d(truth.centre.x, truth.centre.y, 1);
    truth.visible = cv::Rect2d({}, cv::Size2d(size)).contains(truth.centre);
  }
  return Picture::FromMat(swayed);
}

void LabelledClips(const std::vector<fs::path>& videos, bool with_peer) {
  struct Column {
    BallTally clip, all;
    double milliseconds = 0;
  };
  std::array<Column, 3> columns;
  int frames = 0;
  const auto print = [&](const std::string& name, BallTally Column::* which) {
    const BallTally &fixed = columns[0].*which, &swayed = columns[1].*which;
    fmt::print("{:<18}{:>9}{:>8.1f}{:>10.1f}{:>8.1f}{:>8}\n", name, fixed.labelled, 100 * fixed.share(),
               fixed.error / fixed.found, 100 * swayed.share(),
               with_peer ? fmt::format("{:.1f}", 100 * (columns[2].*which).share()) : "");
  };
  fmt::print("{:<18}{:>9}{:>8}{:>10}{:>8}{:>8}\n", "clip", "labelled", "found %", "error px", "swayed", "peer");
  for (const fs::path& video : videos) {
    std::map<int, std::vector<BallTruth>> labels = LabelsOf(video);
    BallRun fixed, swayed;
    for (Column& column : columns) column.clip = {};
    ForFrames(video, [&](int frame, const TimedPicture& timed) {
      std::vector<BallTruth>& truths = labels[frame];
      const auto score = [&](Column& column, const auto& find) {
        Stopwatch watch;
        watch.LapMilliseconds();
        const std::vector<FoundBall> balls = find();
        column.milliseconds += watch.LapMilliseconds();
        column.clip.Add(balls, truths), column.all.Add(balls, truths);
      };
      score(columns[0], [&] { return fixed.Next(timed.picture, Seconds(timed.time)).balls; });
      if (with_peer) score(columns[2], [&] { return HoughCircle(timed.picture, {}); });
      const Picture picture = Swayed(timed, truths);
      score(columns[1], [&] { return swayed.Next(picture, Seconds(timed.time)).balls; });
      ++frames;
    });
    print(video.stem(), &Column::clip);
  }
  print("all", &Column::all);
  fmt::print("ms a frame, from the decoded picture: {:.2f}, swayed {:.2f}", columns[0].milliseconds / frames,
             columns[1].milliseconds / frames);
  fmt::print("{}\n", with_peer ? fmt::format(", peer {:.2f}", columns[2].milliseconds / frames) : "");
}

void PeerSettings(const std::vector<fs::path>& videos) {
  std::vector<std::pair<Picture, std::vector<BallTruth>>> samples;
  for (const fs::path& video : videos) {
    std::map<int, std::vector<BallTruth>> labels = LabelsOf(video);
    ForFrames(video, [&](int frame, const TimedPicture& timed) {
      if (frame % 4 == 0 && labels.contains(frame)) samples.emplace_back(timed.picture, labels[frame]);
    });
  }
  fmt::print("   dp param1 param2 found %     ms\n");
  for (const double canny : {15, 30, 50, 100}) {
    for (const double perfectness : {0.7, 0.8, 0.9}) {
      const PeerSetting setting{.canny = canny, .perfectness = perfectness};
      BallTally tally;
      Stopwatch watch;
      watch.LapMilliseconds();
      for (const auto& [picture, truths] : samples) tally.Add(HoughCircle(picture, setting), truths);
      fmt::print("{:5}{:7}{:7}{:8.1f}{:7.1f}\n", setting.resolution, canny, perfectness, 100 * tally.share(),
                 watch.LapMilliseconds() / tally.labelled);
    }
  }
}

void EmptyClips(const std::vector<fs::path>& videos) {
  double minutes = 0, milliseconds = 0;
  size_t tracks = 0, frames = 0;
  for (const fs::path& video : videos) {
    if (kWithBall.contains(video.stem())) continue;
    BallRun run;
    BallTally tally;
    double seconds = 0;
    ForFrames(video, [&](int, const TimedPicture& timed) {
      Stopwatch watch;
      watch.LapMilliseconds();
      tally.Add(run.Next(timed.picture, seconds = Seconds(timed.time)).balls, {});
      milliseconds += watch.LapMilliseconds(), ++frames;
    });
    fmt::print("{:<18}{:>6.1f} s{:>4}\n", video.stem().string(), seconds, tally.tracks.size());
    minutes += seconds / 60, tracks += tally.tracks.size();
  }
  fmt::print("{} false tracks in {:.2f} minutes; {:.2f} ms a frame\n", tracks, minutes,
             milliseconds / static_cast<double>(frames));
}

void RenderedScenes(int first_seed, std::string_view part) {
  constexpr int kSeeds = 3;
  std::map<std::string, std::vector<BallTally>> tallies;
  for (int seed = first_seed; seed < first_seed + kSeeds; ++seed) {
    for (const auto& [name, scene] : BallGallery(seed)) {
      if (name.find(part) != std::string::npos) tallies[name].push_back(TallyFootage(BallFootage(scene), 2.2));
    }
  }
  fmt::print("{:<12}{:>8}{:>10}{:>8}\n", "scene", "found %", "error px", "tracks");
  for (const auto& [name, runs] : tallies) {
    BallTally sum;
    double tracks = 0;
    for (const BallTally& run : runs) {
      sum.labelled += run.labelled, sum.found += run.found, sum.error += run.error,
          tracks += static_cast<double>(run.tracks.size());
    }
    fmt::print("{:<12}{:>8.1f}{:>10.2f}{:>8.1f}\n", name, 100 * sum.share(), sum.error / sum.found, tracks / kSeeds);
  }
}

void TimeOfSteps() {
  constexpr int kFrames = 60;
  for (const std::optional<CameraSway> sway : {std::optional<CameraSway>(), std::optional(CameraSway())}) {
    const BallFootage footage({.size = {1920, 1080},
                               .gravity = 2700,
                               .throws = {{.from = {-40, 300}, .velocity = {800, -300}, .radius = 25}},
                               .clutter = 200,
                               .walkers = 3,
                               .sway = sway});
    BallFinder finder({});
    FrameWindow window;
    std::map<std::string, double> sums;
    for (int i = 0; i < kFrames; ++i) {
      const Picture picture =
          RenderI420(Picture::FromMat(footage.Render(i)), footage.scene().size, ColorMatrix::kBt709);
      window = window.Advance(std::make_shared<const Frame>(picture, Timestamp(i * 33'333), finder.detail()));
      window.current->Gray(View::k88), window.current->Gray(View::k176), window.current->Gray(View::k352);
      Stopwatch watch;
      watch.LapMilliseconds();
      if (i > 0) EstimateCameraMotion(*window.earlier[0], *window.current);
      sums["(coarse camera motion alone)"] += watch.LapMilliseconds();
      window.current->DetailedBgr(finder.detail());
      sums["colour view of 704x396"] += watch.LapMilliseconds();
      const BallFinder::Measured measured = finder.Measure(window);
      sums["fine camera motion"] += watch.LapMilliseconds();
      finder.Update(measured);
      sums["finding and following"] += watch.LapMilliseconds();
    }
    for (const auto& [step, sum] : sums)
      fmt::print("{:<10}{:<30}{:>6.2f} ms\n", sway ? "hand-held" : "fixed", step, sum / kFrames);
  }
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  using namespace fovea;
  cv::setNumThreads(1);
  const std::string measure = argc > 1 ? argv[1] : "", split = argc > 2 ? argv[2] : "val",
                    part = argc > 3 ? argv[3] : "";
  const char* data = std::getenv("FOVEA_DATA");
  if (measure == "rendered") {
    RenderedScenes(split == "train" ? 1 : 101, part);
  } else if (measure == "time") {
    TimeOfSteps();
  } else if (data != nullptr && (measure == "clips" || measure == "peer")) {
    LabelledClips(Videos(fs::path(data) / "balls" / split / "clips", part), measure == "peer");
  } else if (data != nullptr && measure == "settings") {
    PeerSettings(Videos(fs::path(data) / "balls" / split / "clips", part));
  } else if (data != nullptr && measure == "empty") {
    EmptyClips(Videos(fs::path(data) / "video" / split, part));
  } else {
    fmt::print(stderr, "{}", kUsage);
    return 2;
  }
}
