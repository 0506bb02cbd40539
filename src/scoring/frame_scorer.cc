#include "src/scoring/frame_scorer.h"

#include "src/base/checkpoint.h"
#include "src/scoring/best_maps.h"
#include "src/scoring/ranks.h"

namespace fovea {

Stimulus::Stimulus(const GazePool& all, size_t own, double sigma_pixels, const Map& baseline_density, int max_cells)
    : grid(all.display_size(own), sigma_pixels, max_cells),
      sigma_share(sigma_pixels / all.display_size(own).width, sigma_pixels / all.display_size(own).height),
      negatives(all.CountOthers(own, grid.size())) {
  if (!baseline_density.empty()) baseline.emplace(Resample(baseline_density, grid.size()));
}

FrameScorer::FrameScorer(const Stimulus& stimulus, std::span<const GazePoint> gaze)
    : stimulus_(stimulus), cells_(stimulus.grid.Cells(gaze)), blurred_gaze_(stimulus.grid.Blur(cells_)) {}

MetricScores FrameScorer::ScoreSaliency(const Map& saliency) const {
  const MeasuredMap map(OnGrid(saliency));
  MetricScores scores = ScoreLocationMetrics(map, /*equalised=*/false);
  scores[kShuffledAuc] = ShuffledAuc(map.map());
  scores[kCc] = map.Cc(blurred_gaze_);
  scores[kSim] = map.Sim(blurred_gaze_);
  scores[kKl] = map.Kl(blurred_gaze_);
  return scores;
}

MetricScores FrameScorer::ScoreDensity(const Map& density, const Map& center_bias) const {
  MetricScores scores = ScoreLocationMetrics(MeasuredMap(OnGrid(density)), /*equalised=*/true);
  scores[kShuffledAuc] = ShuffledAuc(OnGrid(center_bias.empty() ? density : WithoutCenterBias(density, center_bias)));
  Checkpoint();
  const BlurredMaps blurred = BlurredMapsOf(density, stimulus_.sigma_share, cells_.size());
  const MeasuredMap expected(OnGrid(blurred.for_cc));
  scores[kCc] = expected.Cc(blurred_gaze_);
  scores[kKl] = expected.Kl(blurred_gaze_);
  scores[kSim] = MeasuredMap(OnGrid(blurred.for_sim)).Sim(blurred_gaze_);
  return scores;
}

MetricScores FrameScorer::ScoreLocationMetrics(const MeasuredMap& map, bool equalised) const {
  const std::vector<Rank> ranks = RanksAt(map.map(), cells_);
  std::vector<Rank> once_each;
  for (const size_t i : FirstOccurrences(cells_)) once_each.push_back(ranks[i]);
  MetricScores scores = kUnknownScores;
  scores[kAuc] = Auc(ranks);
  scores[kAucJudd] = AucJudd(ranks, cells_, map.map().total());
  scores[kAucBorji] = equalised ? AucBorjiEqualised(once_each) : AucBorji(map.map(), cells_);
  scores[kNss] = map.Nss(cells_);
  scores[kInformationGain] = map.BitsOverUniform(cells_) - stimulus_.BaselineBits(cells_);
  return scores;
}

double FrameScorer::ShuffledAuc(const Map& on_grid) const {
  return stimulus_.negatives.empty() ? NAN : Auc(RanksAt(on_grid, cells_, stimulus_.negatives));
}

}  // namespace fovea
