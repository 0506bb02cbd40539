#pragma once

#include <string>
#include <vector>

#include "client/cli/datasets/dataset.h"
#include "client/cli/score/score_table.h"
#include "fovea/v1/scoring.pb.h"

namespace fovea {

// A frame with the first model's heat map on it, and the gaze to draw over that.
struct DrawnExample {
  size_t item;
  uint32_t frame;
  double nss;
  std::string png;
  cv::Size display_size;
  std::vector<GazePoint> gaze;
};

// Keeps the few frames on which the first model has its highest, or its lowest, NSS. Neighbouring frames look alike, so
// those of one item are at least `spread_seconds` apart.
class ExamplePicker {
 public:
  enum class End { kBest, kWorst };
  ExamplePicker(End end, double spread_seconds) : sign_(end == End::kBest ? 1 : -1), spread_seconds_(spread_seconds) {}

  void Offer(const v1::FrameScores& frame);

  // Reads the frames again. The most extreme comes first.
  absl::StatusOr<std::vector<DrawnExample>> Draw(const Dataset& dataset, const FrameLimits& limits) const;

 private:
  int sign_;
  double spread_seconds_;
  std::vector<v1::FrameScores> kept_;
};

// One HTML page that needs no other file, no network and no script.
std::string RenderReport(const std::string& title, const ScoreTable& table, const std::vector<DrawnExample>& best,
                         const std::vector<DrawnExample>& worst);

}  // namespace fovea
