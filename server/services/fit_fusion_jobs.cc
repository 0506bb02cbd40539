#include <algorithm>

#include "fovea/base/status.h"
#include "server/services/fit_fusion.h"
#include "src/fusion/fit.h"
#include "src/payload/fit_summary.h"
#include "src/payload/fusion.h"

namespace fovea {
namespace {

class FitPartJob : public Job {
 public:
  FitPartJob(std::shared_ptr<FusionFit> fit, int part) : fit_(std::move(fit)), part_(part) {}

  void Measure() override { unfinished_ = fit_->Advance(part_); }
  bool has_more_to_measure() const override { return unfinished_; }

  absl::Status Update(Answers& answers) override {
    v1::FitFusionResponse response;
    response.set_progress((part_ + 1.0) / fit_->parts());
    answers.push_back(response.SerializeAsString());
    return absl::OkStatus();
  }

 private:
  std::shared_ptr<FusionFit> fit_;
  int part_;
  bool unfinished_ = true;
};

Scores ScoresOf(const FitSummary& summary) {
  if (summary.folds.empty()) return {};
  return {{"held_out_gain_bits", summary.held_out.gain_bits},
          {"held_out_nss", summary.held_out.nss},
          {"held_out_center_nss", summary.held_out.center_nss}};
}

absl::Status StoreAndReply(const FusionFit& fit, const v1::FitFusionRequest::Open& open, Catalogue& catalogue,
                           Answers& answers) {
  FOVEA_ASSIGN_OR_RETURN(const FitSummary summary, fit.Finish());
  v1::FitFusionResponse response;
  v1::FittedFusion& fitted = *response.mutable_fitted();
  *fitted.mutable_fusion() = ToProto(summary.fusion);
  *fitted.mutable_summary() = ToProto(summary);
  FOVEA_ASSIGN_OR_RETURN(const Version version,
                         catalogue.AddFusion(open.name(), fitted.fusion(), Describe(fitted.summary()),
                                             ScoresOf(summary), open.request_id()));
  fitted.set_model(version.id.ToString());
  answers.push_back(response.SerializeAsString());
  return absl::OkStatus();
}

}  // namespace

FitOptions FitOptionsOf(const v1::FitFusionRequest::Open& open) {
  FitOptions options;
  if (open.has_shrinkage()) options.shrinkage = open.shrinkage();
  const auto learned = std::ranges::find_if(
      open.members(), [](const std::string& member) { return member == "learned" || member == "learned-still"; });
  if (learned != open.members().end()) {
    options.base = learned - open.members().begin();
    options.offset = 1e-4;  // Its peak can be a hundred times its mean, so the usual offset would drown the rest.
  }
  return options;
}

absl::StatusOr<Jobs> FitAndStoreJobs(const v1::FitFusionRequest::Open& open, std::vector<FitItem> items,
                                     Catalogue& catalogue) {
  FOVEA_ASSIGN_OR_RETURN(
      const std::shared_ptr<FusionFit> fit,
      FusionFit::Start({open.members().begin(), open.members().end()}, std::move(items), FitOptionsOf(open)));
  Jobs jobs;
  for (int part = 0; part < fit->parts(); ++part) jobs.push_back(std::make_unique<FitPartJob>(fit, part));
  jobs.push_back(
      MakeJob([fit, open, &catalogue](Answers& answers) { return StoreAndReply(*fit, open, catalogue, answers); }));
  return jobs;
}

}  // namespace fovea
