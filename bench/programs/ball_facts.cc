// Learns facts from a rendered video of three looks on two surfaces, through the real program, and uses them on
// another.
//   bench-ball_facts [SEED]
#include <regex>

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <opencv2/core.hpp>

#include "src/trajectory/statistics.h"
#include "tests/support/ball_scene.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace fovea {
namespace {

struct KnownBall {
  std::string words;
  BallPaint paint;
  std::array<double, 2> restitution;
};

const std::array<KnownBall, 3> kBalls = {KnownBall{"red dotted", kRedDotted, {0.88, 0.72}},
                                         {"blue striped", kBlueStriped, {0.68, 0.54}},
                                         {"yellow plain", kYellowPlain, {0.48, 0.38}}};
constexpr std::array kSpeedKept = {0.92, 0.8};
constexpr double kThrowSeconds = 1.3;
constexpr double kHorizon = 0.2;

BallFootage Film(const std::string& file, int throws, int seed) {
  cv::RNG random(seed);
  BallScene scene;
  for (int i = 0; i < throws; ++i) {
    const double way = i % 2 == 0 ? 1 : -1;
    scene.throws.push_back({.paint = kBalls[i % 3].paint,
                            .start = i * kThrowSeconds + 0.1,
                            .lasts = kThrowSeconds - 0.15,
                            .from = {320 - way * random.uniform(260.0, 300.0), random.uniform(60.0, 120.0)},
                            .velocity = {way * random.uniform(130.0, 260.0), random.uniform(-60.0, 40.0)},
                            .restitution = kBalls[i % 3].restitution,
                            .speed_kept = kSpeedKept});
  }
  BallFootage footage(scene);
  footage.WriteVideo(file, static_cast<int>(throws * kThrowSeconds * scene.frame_rate));
  return footage;
}

// The median, over the forecasts that reach past each ball's first bounce.
double ErrorAfterBounce(const std::string& table, const BallFootage& footage) {
  std::vector<double> errors;
  for (const auto& line : std::vector<std::string>(absl::StrSplit(table, '\n', absl::SkipEmpty()))) {
    const std::vector<std::string> row = absl::StrSplit(line, ',');
    if (row[0] == "track") continue;
    const double seconds = std::stod(row[2]);
    for (const BallTruth& truth : footage.TruthAt(seconds + kHorizon)) {
      if (truth.bounces == 0 || seconds >= footage.BouncesOf(truth.index).front().seconds) continue;
      errors.push_back(cv::norm(truth.centre - cv::Point2d(std::stod(row[7]), std::stod(row[8]))));
    }
  }
  return trajectory::Median(errors);
}

// Infinite if a fact is missing. The surfaces are listed from left to right.
double WorstRestitution(const std::string& shown) {
  double worst = 0;
  for (const KnownBall& ball : kBalls) {
    const std::regex fact(ball.words + " balls .*restitution ([-0-9.]+),");
    std::vector<double> found;
    for (std::sregex_iterator match(shown.begin(), shown.end(), fact), end; match != end; ++match) {
      found.push_back(std::stod(match->str(1)));
    }
    if (found.size() != 2) return INFINITY;
    for (const int i : {0, 1}) worst = std::max(worst, std::abs(found[i] - ball.restitution[i]));
  }
  return worst;
}

void Run(const std::string& program, int seed) {
  const ScratchFolder folder;
  const auto fovea = [&](std::vector<std::string> words) {
    words.insert(words.begin(), program);
    words.insert(words.end(), {"--state", folder / "state", "--threads", "1"});
    const Outcome outcome = RunProgram(words);
    if (outcome.exit_code != 0) throw std::runtime_error(outcome.err);
    return outcome.out;
  };
  Film(folder / "train.mp4", 24, 2 * seed);
  const BallFootage test = Film(folder / "test.mp4", 12, 2 * seed + 1);
  fovea({"train", "trajectory", folder / "train.mp4", "--name", "looks"});
  const std::string shown = fovea({"models", "show", "looks"});
  const std::string with_looks = fovea({"anticipate", folder / "test.mp4", "--model", "looks"});

  // A table carries the same tracks without their looks.
  WriteFile(folder / "train.csv", fovea({"anticipate", folder / "train.mp4"}));
  WriteFile(folder / "test.csv", with_looks);
  fovea({"train", "trajectory", folder / "train.csv", "--name", "blind"});
  const std::string without = fovea({"anticipate", folder / "test.csv", "--model", "blind"});
  fmt::print("{}\nworst error of restitution: {:.2f}\n", shown, WorstRestitution(shown));
  fmt::print("error after a first bounce: {:.1f} px with the look, {:.1f} px without\n",
             ErrorAfterBounce(with_looks, test), ErrorAfterBounce(without, test));
}

}  // namespace
}  // namespace fovea

int main(int count, char** words) {
  fovea::Run(std::filesystem::canonical("/proc/self/exe").replace_filename("fovea"),
             count > 1 ? std::stoi(words[1]) : 1);
}
