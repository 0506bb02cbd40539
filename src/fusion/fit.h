// Fits a fusion to people's gaze by maximum likelihood, and cross-validates it.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/frame/gaze_point.h"
#include "fovea/frame/map.h"
#include "fovea/fusion/fusion.h"

namespace fovea {

// The default Fusion::geometric_offset of a fit. It is not fitted, so that each logarithm is taken once.
inline constexpr double kFitOffset = 0.01;

// All that a fit needs of one frame. Its grid has half the resolution that is served; the blur hides the difference.
struct FitFrame {
  // `maps` has one for each member, and `grid` is what Fuse() would be given. `gaze` is not empty and on the picture.
  static FitFrame From(std::span<const Map> maps, cv::Size grid, std::span<const GazePoint> gaze, cv::Size display_size,
                       double offset = kFitOffset);

  std::vector<Map> logs;  // Of each member's map, less their mean.
  Map gaze;               // Each cell's share of the points.
};

// A clip or a still.
struct FitItem {
  double weight = 1;             // Shared evenly among its frames.
  std::vector<FitFrame> frames;  // In order of time.
};

struct FitOptions {
  static constexpr double kMaxShrinkage = 1000;

  int folds = 5;                 // Fewer if there are fewer items. 0 skips the cross-validation.
  int max_evaluations = 200;     // Of the likelihood, in each fit.
  double tolerance_bits = 1e-5;  // Stop when a step gains less than this for each gaze point.
  // An L2 penalty on the members' exponents, in bits for each squared exponent and item. It keeps members that are
  // alike from cancelling each other with large weights, which does not carry over to other footage.
  double shrinkage = 0.5;
  // The index of a member that is a good density already. The fusion is then regularised towards that member alone, so
  // that a small dataset does little harm.
  std::optional<size_t> base;
  double offset = kFitOffset;  // The one that the frames were made with.

  absl::Status Validate() const;
};

// Compared with a centre bias that is fitted to the same gaze.
struct HeldOutScores {
  int frames = 0;
  double gain_bits = 0;  // The information gain for each gaze point, over that centre bias.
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
