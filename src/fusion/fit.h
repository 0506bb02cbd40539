// Finds the fusion under which people's gaze is most likely, and tests it on gaze that it did not see.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/fusion/fusion.h"
#include "src/fusion/fit_frame.h"

namespace fovea {

struct FitOptions {
  static constexpr double kMaxShrinkage = 1000;

  int folds = 5;                 // Fewer if there are fewer items. 0 skips the cross-validation.
  int max_evaluations = 200;     // Of the likelihood, in each fit.
  double tolerance_bits = 1e-5;  // Stop when a step gains less than this for each gaze point.
  // Pulls the members' exponents towards 0, in bits for each squared exponent and item. It keeps members that are
  // alike from cancelling each other with large weights, which does not carry over to other footage.
  double shrinkage = 0.5;
  // The place of a member that is a good density already. The whole fusion is then pulled towards that member as it is,
  // so that little data does it little harm.
  std::optional<size_t> base;
  double offset = kFitOffset;  // The one that the frames were made with.

  absl::Status Validate() const;
};

// Beside the centre prior that is fitted to the same gaze with no member.
struct HeldOutScores {
  int frames = 0;
  double gain_bits = 0;  // For each gaze point, over that prior.
  double nss = 0;
  double center_nss = 0;
};

struct FitSummary {
  Fusion fusion;  // Fitted on all items. Its mean is geometric.
  int items = 0;
  int frames = 0;
  // Each fold holds out whole items or, if there is only one, a stretch of it. There is none for a single frame.
  std::vector<HeldOutScores> folds;
  HeldOutScores held_out;  // All folds together.
  bool converged = false;  // False if a fit ran out of evaluations; the fusion is still usable.
};

// FitFusion() in slices of a millisecond or two, for a caller that has other work.
class FusionFit {
 public:
  // InvalidArgument for bad options, or if there is no frame or one does not have a map for each member.
  static absl::StatusOr<std::unique_ptr<FusionFit>> Start(std::vector<std::string> members, std::vector<FitItem> items,
                                                          const FitOptions& options);
  virtual ~FusionFit() = default;

  // Parts are independent: several threads may each advance another.
  virtual int parts() const = 0;

  // Does one slice of a part. False once that part is finished.
  virtual bool Advance(int part) = 0;

  // Once all parts are finished. InvalidArgument if no member tells anything about the gaze.
  virtual absl::StatusOr<FitSummary> Finish() const = 0;
};

// The same input gives the same result.
absl::StatusOr<FitSummary> FitFusion(std::vector<std::string> members, std::vector<FitItem> items,
                                     const FitOptions& options = {});

}  // namespace fovea
