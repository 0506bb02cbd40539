#include "src/scoring/human_ceiling.h"

#include <algorithm>
#include <map>

#include <opencv2/imgproc.hpp>

#include "src/scoring/best_maps.h"
#include "src/scoring/ranks.h"

namespace fovea {
namespace {

// One map for each observer is much work, and blurred gaze needs no finer grid than this.
constexpr double kCellsPerSigma = 3;

// Someone always looks where no other did, which must not cost infinitely many bits.
constexpr double kUniformShare = 0.1;

// Each round takes a whole map, so a crowd is held out in groups.
constexpr size_t kMaxRounds = 256;

// The cells that are held out in each round: one observer's, or those of a few in a crowd.
std::vector<std::vector<cv::Point>> RoundsOf(const std::map<int, std::vector<cv::Point>>& by_observer) {
  std::vector<std::vector<cv::Point>> rounds(std::min(by_observer.size(), kMaxRounds));
  for (size_t place = 0; const auto& [observer, own] : by_observer) {
    std::ranges::copy(own, std::back_inserter(rounds[place++ % kMaxRounds]));
  }
  return rounds;
}

int CoarseSide(cv::Size size, double sigma_pixels) {
  return cvCeil(std::clamp(kCellsPerSigma * std::max(size.width, size.height) / sigma_pixels, 32.0, 1024.0));
}

Map WithUniformShare(const Map& counts) {
  Map density;
  counts.convertTo(density, CV_32F, (1 - kUniformShare) / cv::sum(counts)[0],
                   kUniformShare / static_cast<double>(counts.total()));
  return density;
}

Map Without(const cv::Mat1d& whole, Map part) {
  std::transform(whole[0], whole[0] + whole.total(), part[0], part[0],
                 [](double all, float own) { return static_cast<float>(all - own); });
  return part;
}

// Split by a hash of their points, so that neither the observers' numbers nor their positions decide.
std::array<std::vector<cv::Point>, 2> Halves(const std::map<int, std::vector<cv::Point>>& by_observer) {
  std::multimap<uint32_t, const std::vector<cv::Point>*> shuffled;
  for (const auto& [observer, own] : by_observer) {
    uint32_t hash = 0;
    for (const cv::Point cell : own) hash += static_cast<uint32_t>(cell.x + 1031 * cell.y) * 2654435761U;
    shuffled.emplace(hash, &own);
  }
  std::array<std::vector<cv::Point>, 2> halves;
  for (size_t turn = 0; const auto& [hash, own] : shuffled)
    std::ranges::copy(*own, std::back_inserter(halves.at(turn++ % 2)));
  return halves;
}

}  // namespace

HumanCeiling::HumanCeiling(const GazePool& all, size_t own, double sigma_pixels, const Map& baseline_density)
    : stimulus_(all, own, sigma_pixels, baseline_density, CoarseSide(all.display_size(own), sigma_pixels)) {
  if (stimulus_.negatives.empty()) return;
  // Twice the gaze's blur, since a centre bias is smooth.
  const double sigma = 2 * stimulus_.sigma_share.width * stimulus_.negatives.cols;
  cv::GaussianBlur(stimulus_.negatives, center_bias_, {}, sigma, sigma, cv::BORDER_REFLECT);
  center_bias_ = WithUniformShare(center_bias_);
}

MetricScores HumanCeiling::Score(std::span<const GazePoint> gaze) const {
  const std::vector<cv::Point> cells = stimulus_.grid.Cells(gaze);
  std::map<int, std::vector<cv::Point>> by_observer;
  for (size_t i = 0; i < gaze.size(); ++i) by_observer[gaze[i].observer].push_back(cells[i]);
  MetricScores scores = kUnknownScores;
  if (by_observer.size() < 2) return scores;

  std::vector<Rank> ranks;
  std::vector<Rank> shuffled_ranks;

  scores[kNss] = 0;
  scores[kInformationGain] = -stimulus_.BaselineBits(cells);
  const std::vector<std::vector<cv::Point>> rounds = RoundsOf(by_observer);
  // Leave one out, by subtraction. In doubles that leaves no residue where only this observer looked.
  cv::Mat1d everyone = cv::Mat1d::zeros(stimulus_.grid.size());
  for (const std::vector<cv::Point>& own : rounds) cv::accumulate(stimulus_.grid.Blur(own), everyone);
  for (const std::vector<cv::Point>& own : rounds) {
    const MeasuredMap density(WithUniformShare(Without(everyone, stimulus_.grid.Blur(own))));
    const double share = static_cast<double>(own.size()) / static_cast<double>(gaze.size());
    scores[kNss] += share * density.Nss(own);
    scores[kInformationGain] += share * density.BitsOverUniform(own);
    std::ranges::copy(RanksAt(density.map(), own), std::back_inserter(ranks));
    if (!center_bias_.empty()) {
      std::ranges::copy(RanksAt(density.map() / center_bias_, own, stimulus_.negatives),
                        std::back_inserter(shuffled_ranks));
    }
  }
  for (Rank& rank : ranks) rank.value = static_cast<float>(rank.below);  // Values of different maps do not compare.
  scores[kAuc] = Auc(ranks);
  scores[kAucJudd] = AucAtFixatedValues(ranks);
  scores[kAucBorji] = AucBorjiEqualised(ranks);
  if (!shuffled_ranks.empty()) scores[kShuffledAuc] = Auc(shuffled_ranks);

  const std::array<std::vector<cv::Point>, 2> halves = Halves(by_observer);
  const BlurredMaps best =
      BlurredMapsOf(WithUniformShare(stimulus_.grid.Blur(halves[0])), stimulus_.sigma_share, halves[1].size());
  const MeasuredMap predicted(Resample(best.for_cc, stimulus_.grid.size()));
  const MeasuredMap seen(stimulus_.grid.Blur(halves[1]));
  scores[kCc] = predicted.Cc(seen);
  scores[kSim] = MeasuredMap(Resample(best.for_sim, stimulus_.grid.size())).Sim(seen);
  scores[kKl] = predicted.Kl(seen);
  return scores;
}

}  // namespace fovea
