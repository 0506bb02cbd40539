#include "src/fusion/fit.h"

#include <algorithm>
#include <utility>

#include <opencv2/core.hpp>

#include "fovea/base/status.h"
#include "src/fusion/fold_fit.h"
#include "src/fusion/operations.h"

namespace fovea {
namespace {

int CellOf(float pixel, int pixels, int cells) {
  return std::clamp(static_cast<int>((pixel + 0.5) * cells / pixels), 0, cells - 1);
}

class CrossValidatedFit : public FusionFit {
 public:
  CrossValidatedFit(std::vector<std::string> members, std::vector<FitItem> items, const FitOptions& options)
      : members_(std::move(members)), items_(std::move(items)), offset_(options.offset) {
    const size_t units = items_.size() > 1 ? items_.size() : items_[0].frames.size();
    const size_t folds = units > 1 ? std::min<size_t>(options.folds, units) : 0;
    for (size_t fold = 0; fold <= folds; ++fold) AddPart(fold, std::max<size_t>(folds, 1), fold < folds, options);
  }

  int parts() const override { return static_cast<int>(parts_.size()); }
  bool Advance(int part) override { return parts_.at(part).Advance(); }

  absl::StatusOr<FitSummary> Finish() const override {
    FitSummary summary{.fusion = fusion::ToFusion(parts_.back().parameters(), members_),
                       .items = static_cast<int>(items_.size()),
                       .converged = std::ranges::all_of(parts_, &fusion::FoldFit::converged)};
    summary.fusion.geometric_offset = offset_;
    if (summary.fusion.sharpening == 0) {
      return InvalidArgument("the members' maps are flat on these frames, or unrelated to the gaze; choose others");
    }
    for (const FitItem& item : items_) summary.frames += static_cast<int>(item.frames.size());
    fusion::ScoreSums all;
    for (const fusion::FoldFit& fold : std::span(parts_).first(parts_.size() - 1)) {
      summary.folds.push_back(fold.scores().Mean());
      all.Add(fold.scores());
    }
    summary.held_out = all.Mean();
    return summary;
  }

 private:
  // Items are assigned round-robin, so that each fold has its share of each set. A single item is cut into contiguous
  // parts, since neighbouring frames would leak into each other.
  void AddPart(size_t fold, size_t folds, bool hold_out, const FitOptions& options) {
    std::vector<fusion::WeightedFrame> training;
    std::vector<fusion::WeightedFrame> held_out;
    for (size_t item = 0; item < items_.size(); ++item) {
      const auto& [weight, frames] = items_[item];
      for (size_t frame = 0; frame < frames.size(); ++frame) {
        const size_t its_fold = items_.size() > 1 ? item % folds : frame * folds / frames.size();
        (hold_out && its_fold == fold ? held_out : training)
            .push_back({&frames[frame], weight / static_cast<double>(frames.size())});
      }
    }
    parts_.emplace_back(static_cast<int>(members_.size()), std::move(training), std::move(held_out), options);
  }

  const std::vector<std::string> members_;
  const std::vector<FitItem> items_;
  const double offset_;
  std::vector<fusion::FoldFit> parts_;  // The folds, and then the fit on everything.
};

}  // namespace

FitFrame FitFrame::From(std::span<const Map> maps, cv::Size grid, std::span<const GazePoint> gaze,
                        cv::Size display_size, double offset) {
  const cv::Size coarse((grid.width + 1) / 2, (grid.height + 1) / 2);
  FitFrame frame;
  for (const Map& map : maps) {
    Map log = Resample(fusion::LogOf(map, offset, grid), coarse);
    frame.logs.push_back(log -= cv::mean(log));
  }
  Map counts = Map::zeros(coarse);
  for (const GazePoint& point : gaze) {
    ++counts(CellOf(point.pixel.y, display_size.height, coarse.height),
             CellOf(point.pixel.x, display_size.width, coarse.width));
  }
  frame.gaze = ToDensity(counts);
  return frame;
}

absl::Status FitOptions::Validate() const {
  if (folds < 0 || folds == 1) return InvalidArgument("folds is {}; it must be 0 or at least 2", folds);
  if (max_evaluations < 2) return InvalidArgument("max_evaluations is {}; it must be at least 2", max_evaluations);
  if (tolerance_bits < 0) return InvalidArgument("tolerance_bits is {}; it must be at least 0", tolerance_bits);
  if (shrinkage >= 0 && shrinkage <= kMaxShrinkage) return absl::OkStatus();
  return InvalidArgument("shrinkage is {}; it must be from 0 to {:g}", shrinkage, kMaxShrinkage);
}

absl::StatusOr<std::unique_ptr<FusionFit>> FusionFit::Start(std::vector<std::string> members,
                                                            std::vector<FitItem> items, const FitOptions& options) {
  FOVEA_RETURN_IF_ERROR(options.Validate());
  if (options.base >= members.size()) return InvalidArgument("base is past the last of {} members", members.size());
  std::erase_if(items, [](const FitItem& item) { return item.frames.empty() || item.weight <= 0; });
  if (items.empty()) return InvalidArgument("there is nothing to fit; send frames that are not blank, with gaze");
  for (const FitItem& item : items) {
    for (const FitFrame& frame : item.frames) {
      if (frame.logs.size() == members.size()) continue;
      return InvalidArgument("a frame has {} maps for {} members; give one for each", frame.logs.size(),
                             members.size());
    }
  }
  return std::make_unique<CrossValidatedFit>(std::move(members), std::move(items), options);
}

absl::StatusOr<FitSummary> FitFusion(std::vector<std::string> members, std::vector<FitItem> items,
                                     const FitOptions& options) {
  FOVEA_ASSIGN_OR_RETURN(const auto fit, FusionFit::Start(std::move(members), std::move(items), options));
  for (int part = 0; part < fit->parts();) {
    if (!fit->Advance(part)) ++part;
  }
  return fit->Finish();
}

}  // namespace fovea
