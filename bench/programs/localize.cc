// How well and how fast remembered points are found again, beside SIFT and template matching.
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <hwy/targets.h>
#include <opencv2/imgcodecs.hpp>

#include "bench/programs/localize_peers.h"
#include "bench/programs/stopwatch.h"
#include "fovea/frame/gaze_point.h"
#include "src/localize/point_tracker.h"
#include "tests/support/footage.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr double kHitPixels = 5;

struct Mean {
  void Add(double value) { sum += value, ++count; }
  double value() const { return sum / count; }

  double sum = 0;
  int count = 0;
};

// Means by row and column, with a last row over all values.
class Table {
 public:
  void Add(const std::string& row, const std::string& column, double value) {
    if (std::ranges::count(columns_, column) == 0) columns_.push_back(column);
    rows_[row][column].Add(value);
    all_[column].Add(value);
  }

  void Print() {
    fmt::print("{:<10}", "");
    for (const std::string& column : columns_) fmt::print("{:>12}", column);
    for (auto& [name, row] : rows_) PrintRow(name, row);
    PrintRow("all", all_);
    fmt::print("\n");
  }

 private:
  using Row = std::map<std::string, Mean>;

  void PrintRow(const std::string& name, Row& row) const {
    fmt::print("\n{:<10}", name);
    for (const std::string& column : columns_) {
      fmt::print("{:>12}", row[column].count > 0 ? fmt::format("{:.2f}", row[column].value()) : "");
    }
  }

  std::vector<std::string> columns_;
  std::map<std::string, Row> rows_;
  Row all_;
};

struct Sequence {
  cv::Mat1b Picture(int number) const {
    const fs::path file = folder / fmt::format("img{}.jpg", number);
    cv::Mat1b gray = cv::imread(file, cv::IMREAD_GRAYSCALE);
    if (gray.empty()) throw std::runtime_error(fmt::format("cannot read {}", file.string()));
    return gray;
  }

  std::vector<cv::Point2f> Points() const {
    std::ifstream file(folder / "points.csv");
    std::string header;
    std::getline(file, header);
    std::vector<cv::Point2f> points;
    char comma = 0;
    for (cv::Point2f point; file >> point.x >> comma >> point.y;) points.push_back(point);
    return points;
  }

  std::vector<cv::Point2f> Truth(int number) const {
    cv::Matx33d homography;
    std::ifstream file(folder / fmt::format("H1to{}.txt", number));
    for (double& value : homography.val) file >> value;
    std::vector<cv::Point2f> places;
    cv::perspectiveTransform(Points(), places, homography);
    return places;
  }

  // Where something covers the scene; empty if nothing does.
  cv::Mat1b Hidden(int number) const {
    const fs::path file = folder / fmt::format("hidden{}.png", number);
    return fs::exists(file) ? cv::imread(file, cv::IMREAD_GRAYSCALE) : cv::Mat();
  }

  std::string kind() const {
    const std::string name = folder.filename();
    return name.substr(0, name.find_first_of("0123456789"));
  }

  fs::path folder;
};

// From the decoded pixels, so that making the frame's views counts too.
Scene SceneOf(const cv::Mat1b& gray) { return Scene(Frame(Picture::FromMat(gray), {}, kLocalizeDetail)); }

std::vector<RememberedPoint> MemorizeAll(const cv::Mat1b& gray, const std::vector<cv::Point2f>& positions) {
  const Scene scene = SceneOf(gray);
  std::vector<RememberedPoint> points;
  for (const cv::Point2f position : positions) points.push_back(Memorize(scene, position).value());
  return points;
}

std::vector<Match> LocateAll(const std::vector<RememberedPoint>& points, const cv::Mat1b& gray,
                             const LocateOptions& options) {
  const Scene scene = SceneOf(gray);
  std::vector<Match> matches;
  for (const RememberedPoint& point : points) matches.push_back(Locate(point, scene, options));
  return matches;
}

void ScoreSequence(const Sequence& sequence, const Sequence& unrelated, const LocateOptions& options, bool with_peer,
                   Table& table) {
  const auto add = [&](const std::string& column, double value) { table.Add(sequence.kind(), column, value); };
  const cv::Mat1b reference = sequence.Picture(1), other = unrelated.Picture(1);
  std::optional<SiftVoting> sift;
  if (with_peer) sift.emplace(reference, sequence.Points());
  Stopwatch watch;
  watch.LapMilliseconds();
  // A search that fails derives all that a point ever needs. Like SIFT's reference features, that is made once.
  const std::vector<RememberedPoint> points = MemorizeAll(reference, sequence.Points());
  LocateAll(points, cv::Mat1b(32, 32, 128), options);
  const double memorize_ms = watch.LapMilliseconds();

  for (int number = 2; number <= 6; ++number) {
    const cv::Mat1b target = sequence.Picture(number), hidden = sequence.Hidden(number);
    const std::vector<cv::Point2f> truth = sequence.Truth(number);
    watch.LapMilliseconds();
    const std::vector<Match> matches = LocateAll(points, target, options);
    const double own_ms = watch.LapMilliseconds();
    const std::vector<cv::Point2f> voted = sift ? sift->Locate(target) : std::vector<cv::Point2f>();
    const double sift_ms = watch.LapMilliseconds();
    for (size_t i = 0; i < truth.size(); ++i) {
      if (!IsOnPicture(truth[i], target.size()) || (!hidden.empty() && hidden(cv::Point(truth[i])) > 0)) {
        add("absent %", 100 * matches[i].found);
        continue;
      }
      const bool hit = cv::norm(matches[i].position - truth[i]) <= kHitPixels;
      add("hit %", 100 * (hit && matches[i].found));
      add("wrong %", 100 * (!hit && matches[i].found));
      add("guess %", 100 * hit);
      if (sift) add("SIFT %", 100 * (cv::norm(voted[i] - truth[i]) <= kHitPixels));
    }
    add("ms", own_ms);
    if (sift) add("SIFT ms", sift_ms);
  }
  watch.LapMilliseconds();
  for (const Match& match : LocateAll(points, other, options)) add("unrelated %", 100 * match.found);
  add("unrel. ms", watch.LapMilliseconds());
  add("memorize ms", memorize_ms);
}

void ScorePairs(const fs::path& folder, const LocateOptions& options, bool with_peer) {
  std::set<fs::path> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (fs::exists(entry.path() / "points.csv")) folders.insert(entry.path());
  }
  const std::vector<Sequence> sequences(folders.begin(), folders.end());
  Table table;
  for (size_t i = 0; i < sequences.size(); ++i) {
    ScoreSequence(sequences[i], sequences[(i + 1) % sequences.size()], options, with_peer, table);
  }
  table.Print();
}

// Follows each of a clip's strongest corners by itself. Frames in which it is lost count too.
void TimeFollowing(const std::string& clip, Table& table) {
  constexpr std::chrono::milliseconds kFrameTime(40);
  std::vector<cv::Mat1b> frames;
  for (const cv::Mat3b& bgr : DecodeWithFfmpeg(clip, {640, 480}, 60))
    cv::cvtColor(bgr, frames.emplace_back(), cv::COLOR_BGR2GRAY);
  std::vector<cv::Point2f> corners;
  cv::goodFeaturesToTrack(frames.at(0), corners, 5, 0.01, 60);
  const std::string name = fs::path(clip).stem();
  for (const RememberedPoint& point : MemorizeAll(frames[0], corners)) {
    cv::Mat1b patch;
    cv::getRectSubPix(frames[0], {33, 33}, point.position(), patch);
    PointTracker tracker({point}, {});
    tracker.Follow(SceneOf(frames[0]), {}, /*starts_shot=*/true);
    Stopwatch watch;
    for (size_t i = 1; i < frames.size(); ++i) {
      watch.LapMilliseconds();
      const Match match = tracker.Follow(SceneOf(frames[i]), kFrameTime * i, /*starts_shot=*/false).front();
      const double own_ms = watch.LapMilliseconds();
      MatchPatch(patch, frames[i]);
      table.Add(name, "template ms", watch.LapMilliseconds());
      table.Add(name, "ms", own_ms);
      table.Add(name, "found %", 100 * match.found);
      table.Add(name, match.found ? "ms if found" : "ms if lost", own_ms);
    }
  }
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) try {
  const char* data = std::getenv("FOVEA_DATA");
  std::string pairs = data != nullptr ? std::string(data) + "/pairs" : "";
  std::vector<std::string> clips;
  fovea::LocateOptions options;
  bool paper = false, alone = false, avx2 = false;
  CLI::App app("Scores and times the localiser on one thread, beside SIFT voting and cv::matchTemplate.");
  app.add_option("--pairs", pairs, "Sequences in the Oxford layout; $FOVEA_DATA/pairs by default");
  app.add_option("--follow", clips, "Time following a point through these videos instead")->check(CLI::ExistingFile);
  app.add_option("--min-confidence", options.min_confidence);
  app.add_flag("--paper", paper, "Use the paper's matching");
  app.add_flag("--alone", alone, "Leave SIFT out");
  app.add_flag("--avx2", avx2, "Keep fovea's kernels off AVX-512");
  CLI11_PARSE(app, argc, argv);

  cv::setNumThreads(1);
  if (avx2) hwy::DisableTargets(HWY_AVX2 - 1);  // Lower bits are better.
  if (paper) options.method = fovea::LocateMethod::kPaper;
  if (clips.empty()) {
    if (pairs.empty()) throw std::runtime_error("no image pairs: set FOVEA_DATA or give --pairs");
    fovea::ScorePairs(pairs, options, !alone);
  } else {
    fovea::Table table;
    for (const std::string& clip : clips) fovea::TimeFollowing(clip, table);
    table.Print();
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
