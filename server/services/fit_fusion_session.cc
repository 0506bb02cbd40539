#include <optional>
#include <utility>

#include "fovea/base/status.h"
#include "fovea/gaze/pipeline.h"
#include "fovea/wire/convert.h"
#include "server/services/fit_fusion.h"
#include "server/sessions/frame_intake.h"
#include "server/sessions/training_session.h"
#include "src/engine/convert.h"
#include "src/fusion/frame_sampler.h"
#include "src/models/built_in_models.h"
#include "src/models/model_kinds.h"
#include "src/saliency/model_maps.h"

namespace fovea {
namespace {

using Request = v1::FitFusionRequest;

constexpr size_t kMaxSetBytes = 1024;

// What the frames' jobs share.
struct Gathering {
  // These belong to the Plan step. The pipeline only follows shots, so that members see what they see in serving.
  std::optional<Pipeline> shots;
  ModelMaps members;
  FrameSampler sampler{{}};

  double offset = kFitOffset;  // Set before the first job.
};

class ItemJob : public Job {
 public:
  ItemJob(Gathering& gathering, std::string set) : gathering_(gathering), set_(std::move(set)) {}

  void Plan() override {
    gathering_.shots.emplace();
    gathering_.sampler.BeginItem(std::move(set_));
  }
  absl::Status Update(Answers& /*answers*/) override { return absl::OkStatus(); }

 private:
  Gathering& gathering_;
  std::string set_;
};

class WatchedFrameJob : public Job {
 public:
  WatchedFrameJob(Gathering& gathering, ReceivedFrame received, v1::HumanGaze gaze, RpcMetrics& metrics)
      : gathering_(gathering), received_(std::move(received)), sent_gaze_(std::move(gaze)), metrics_(metrics) {}

  void Prepare() override {
    frame_ = received_.Load(metrics_).frame;
    if (!frame_) return;
    absl::StatusOr<std::vector<GazePoint>> gaze = FromProto(sent_gaze_, frame_->display_size());
    if (!gaze.ok()) {
      *received_.status().mutable_error() = ToProto(gaze.status());
    } else if (!frame_->IsBlank()) {  // No fusion is asked about a blank frame.
      gaze_ = *std::move(gaze);
    }
  }

  void Plan() override {
    if (!frame_) return;
    const FrameWork work = gathering_.shots.value().Plan(frame_);
    received_.status().set_reset(ToProto(work.prediction.reset));
    gathering_.members.Advance(work.window);
    members_ = gathering_.members;
    if (!gaze_.empty()) place_ = gathering_.sampler.Offer();
  }

  void Gather() override { members_.Gather(); }

  void Measure() override {
    if (!place_) return;
    *place_ =
        FitFrame::From(members_.Compute(), frame_->size(View::k88), gaze_, frame_->display_size(), gathering_.offset);
  }

  absl::Status Update(Answers& answers) override {
    v1::FitFusionResponse response;
    *response.mutable_frame() = std::move(received_.status());
    answers.push_back(response.SerializeAsString());
    return absl::OkStatus();
  }

 private:
  Gathering& gathering_;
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
    if (request.has_commit()) return FitAndStoreJobs(open_, gathering_.sampler.Take(), *catalogue_);
    if (request.has_item()) {
      const std::string& set = request.item().set();
      if (set.size() <= kMaxSetBytes) return OneJob(std::make_unique<ItemJob>(gathering_, set));
      return InvalidArgument("item.set has {} bytes; the limit is {}", set.size(), kMaxSetBytes);
    }
    Request::WatchedFrame& watched = *request.mutable_frame();
    return OneJob(std::make_unique<WatchedFrameJob>(gathering_,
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
    gathering_.offset = FitOptionsOf(open_).offset;

    v1::FitFusionResponse response;
    v1::StreamInfo& info = *response.mutable_opened() = StreamInfoOf(context_);
    for (const std::string& member : open_.members()) {
      gathering_.members.Add(*FindSaliencyModel(member));
      info.add_models(VersionId{member, kBuiltInVersion}.ToString());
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
  Gathering gathering_;
  ByteBudget::Lease sample_lease_;
};

}  // namespace

Route FitFusionRoute() { return RouteTo<Request, FitFusionSession>(); }

}  // namespace fovea
