// SaliencyService.FitFusion: samples frames with gaze, fits a fusion to them and stores it.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "fovea/base/status.h"
#include "fovea/gaze/pipeline.h"
#include "fovea/v1/saliency_service.pb.h"
#include "fovea/wire/convert.h"
#include "server/frames/frame_intake.h"
#include "server/sessions/session.h"
#include "server/sessions/training_session.h"
#include "src/engine/convert.h"
#include "src/fusion/fit.h"
#include "src/fusion/frame_sampler.h"
#include "src/models/model_kinds.h"
#include "src/payload/fusion.h"
#include "src/saliency/model_maps.h"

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
  // The weights suit these versions alone, so the copy that a caller may keep is pinned, as the stored one is.
  for (v1::Fusion::Member& member : *fitted.mutable_fusion()->mutable_members())
    member.set_model(FindSaliencyModel(member.model())->Id());
  answers.push_back(response.SerializeAsString());
  return absl::OkStatus();
}

// The members must exist.
FitOptions FitOptionsOf(const v1::FitFusionRequest::Open& open) {
  FitOptions options;
  if (open.has_shrinkage()) options.shrinkage = open.shrinkage();
  const auto learned = std::ranges::find_if(open.members(), [](const std::string& member) {
    const std::string_view name = FindSaliencyModel(member)->name;
    return name == "learned" || name == "learned-still";
  });
  if (learned != open.members().end()) {
    options.base = learned - open.members().begin();
    options.offset = 1e-4;  // Its peak can be a hundred times its mean, so the usual offset would drown the rest.
  }
  return options;
}

// Jobs that fit `open.members` to the items, report their progress, store the result and reply with it.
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

using Request = v1::FitFusionRequest;

constexpr size_t kMaxSetBytes = 1024;

// What the frames' jobs share.
struct FitSampling {
  // These belong to the Plan step. The pipeline only follows shots, so that members see what they see in serving.
  std::optional<Pipeline> shots;
  ModelMaps members;
  FrameSampler sampler{{}};

  double offset = kFitOffset;  // Set before the first job.
};

class ItemJob : public Job {
 public:
  ItemJob(FitSampling& sampling, std::string set) : sampling_(sampling), set_(std::move(set)) {}

  void Plan() override {
    sampling_.shots.emplace();
    sampling_.sampler.BeginItem(std::move(set_));
  }
  absl::Status Update(Answers& /*answers*/) override { return absl::OkStatus(); }

 private:
  FitSampling& sampling_;
  std::string set_;
};

class WatchedFrameJob : public Job {
 public:
  WatchedFrameJob(FitSampling& sampling, ReceivedFrame received, v1::HumanGaze gaze, RpcMetrics& metrics)
      : sampling_(sampling), received_(std::move(received)), sent_gaze_(std::move(gaze)), metrics_(metrics) {}

  void Prepare() override {
    frame_ = received_.Load(metrics_).frame;
    if (!frame_) return;
    absl::StatusOr<std::vector<GazePoint>> gaze = FromProto(sent_gaze_, frame_->display_size());
    if (!gaze.ok()) {
      *received_.status().mutable_error() = ToProto(gaze.status());
    } else if (!frame_->IsBlank()) {  // Fusions never run on blank frames.
      gaze_ = *std::move(gaze);
    }
  }

  void Plan() override {
    if (!frame_) return;
    const FrameWork work = sampling_.shots.value().Plan(frame_);
    SetShotStatus(work.prediction, received_.status());
    sampling_.members.Advance(work.window);
    members_ = sampling_.members;
    if (!gaze_.empty()) place_ = sampling_.sampler.Offer();
  }

  void Gather() override { members_.Gather(); }

  void Measure() override {
    if (!place_) return;
    *place_ =
        FitFrame::From(members_.Compute(), frame_->size(View::k88), gaze_, frame_->display_size(), sampling_.offset);
  }

  absl::Status Update(Answers& answers) override {
    v1::FitFusionResponse response;
    *response.mutable_frame() = std::move(received_.status());
    answers.push_back(response.SerializeAsString());
    return absl::OkStatus();
  }

 private:
  FitSampling& sampling_;
  ReceivedFrame received_;
  v1::HumanGaze sent_gaze_;
  RpcMetrics& metrics_;
  std::shared_ptr<const Frame> frame_;
  std::vector<GazePoint> gaze_;
  ModelMaps members_;
  std::shared_ptr<FitFrame> place_;
};

class FitFusionSession : public TrainingSession<Request> {
 public:
  explicit FitFusionSession(const SessionContext& context)
      : TrainingSession("a fit takes one `open`, then each `item` followed by its frames, then one `commit`"),
        context_(context) {}

 private:
  absl::Status Admit(const Request& request, Step last) const override {
    return request.has_frame() && last == Request::kOpen ? OutOfOrder() : absl::OkStatus();
  }

  absl::StatusOr<Jobs> Unpack(Request request) override {
    if (request.has_open()) return Open(request.open());
    if (request.has_commit()) return FitAndStoreJobs(open_, sampling_.sampler.Take(), *catalogue_);
    if (request.has_item()) {
      const std::string& set = request.item().set();
      if (set.size() <= kMaxSetBytes) return OneJob(std::make_unique<ItemJob>(sampling_, set));
      return InvalidArgument("item.set has {} bytes; the limit is {}", set.size(), kMaxSetBytes);
    }
    Request::WatchedFrame& watched = *request.mutable_frame();
    return OneJob(std::make_unique<WatchedFrameJob>(sampling_,
                                                    ReceiveFrame(std::move(*watched.mutable_frame()), context_),
                                                    std::move(*watched.mutable_gaze()), context_.metrics));
  }

  absl::StatusOr<Jobs> Open(const Request::Open& open) {
    FOVEA_ASSIGN_OR_RETURN(catalogue_, context_.changes.Get());
    open_ = open;
    if (open_.members().empty()) {
      for (const char* const member : {"learned", "faces"}) open_.add_members(member);
    }
    Fusion unfitted;
    for (const std::string& member : open_.members()) unfitted.members.push_back({member});
    FOVEA_RETURN_IF_ERROR(DensityMaker::Create({unfitted}).status());
    FOVEA_RETURN_IF_ERROR(FitOptionsOf(open_).Validate());
    FOVEA_RETURN_IF_ERROR(catalogue_->CheckCanAdd(open_.name(), kFusionKind, {.request_id = open_.request_id()}));
    FOVEA_ASSIGN_OR_RETURN(sample_lease_, Reserve(context_.budget, LargestSampleBytes(), "a fit"));
    sampling_.offset = FitOptionsOf(open_).offset;

    v1::FitFusionResponse response;
    v1::StreamInfo& info = *response.mutable_opened() = StreamInfoOf(context_);
    for (const std::string& member : open_.members()) {
      const SaliencyModel& model = *FindSaliencyModel(member);
      sampling_.members.Add(model);
      info.add_models(model.Id());
    }
    return OneJob(MakeAnswerJob(response.SerializeAsString()));
  }

  // They are reserved at once, so that a fit that has started is never refused later.
  int64_t LargestSampleBytes() const {
    constexpr int64_t kMaxCells = kViewLongSide / 8 * (kViewLongSide / 8);
    return kMaxCells * int64_t{sizeof(float)} * (open_.members_size() + 1) * FrameSampler::Limits().frames;
  }

  SessionContext context_;
  Catalogue* catalogue_ = nullptr;
  Request::Open open_;
  FitSampling sampling_;
  ByteBudget::Lease sample_lease_;
};

}  // namespace

Route FitFusionRoute() { return RouteTo<Request, FitFusionSession>(); }

}  // namespace fovea
