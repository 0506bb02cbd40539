#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "src/trajectory/adapt/hierarchical_regression.h"
#include "src/trajectory/filter/flight_track.h"

namespace fovea::trajectory {

// Learns a trained model's Alignment from its own errors. Now and then it makes a forecast, and notes how each part of
// the alignment would move it. When the ball gets there, the error says which alignment would have been right. What
// tracks agree on goes to the stream; the rest, such as a ball's distance from the camera, stays with its track.
class AlignmentEstimator {
 public:
  // Where the ball will be in kProbeSeconds, under an alignment. Empty if there is nothing to learn from it.
  using Forecaster = std::function<std::optional<Forecast>(const Alignment&)>;
  static constexpr double kProbeSeconds = 0.2;

  struct Probe {
    Forecast forecast;
    HierarchicalRegression::Vector coefficients;             // Those that it was made with.
    std::array<Vec3, HierarchicalRegression::kSize> slopes;  // Of its position, by each coefficient.
  };
  struct Track {
    std::vector<Probe> probes;  // Not yet due, the earliest first.
    HierarchicalRegression::Group group;
    int errors = 0;  // In `group`.
  };

  // `model` must outlive this.
  explicit AlignmentEstimator(const TrainedFlight& model);

  // Call these after each sample that `flight` has used. The first returns whether the alignments have changed.
  // Probes are denser while the ball `bounces_soon`, since only those show where the surfaces are.
  bool LearnFromErrors(const FlightTrack& flight, Track& track);
  void ProbeIfDue(const FlightTrack& flight, bool bounces_soon, const Forecaster& forecast, Track& track) const;

  Alignment OfStream() const { return AlignmentOf(regression_.common()); }
  Alignment Of(const Track& track) const { return AlignmentOf(regression_.Of(track.group)); }

 private:
  Alignment AlignmentOf(const HierarchicalRegression::Vector& coefficients) const;
  void Learn(const Probe& probe, const Vec3& truth, Track& track);
  bool LearnLevel(const Impact& impact, Track& track);

  std::span<const Surface> surfaces_;
  int axes_;
  Facing up_;
  double speed_;  // A typical one.
  Vec3 pivot_;    // The point that a change of size leaves in place: the middle of the bounces.
  HierarchicalRegression regression_;
};

}  // namespace fovea::trajectory
