#include "fovea/base/status.h"
#include "fovea/v1/frame_service.pb.h"
#include "fovea/wire/convert.h"
#include "server/frames/frame_intake.h"
#include "src/program/flag_names.h"
#include "src/wire/frame.h"

namespace fovea {
namespace {

class UploadSession : public SessionOf<v1::UploadRequest> {
 public:
  explicit UploadSession(const SessionContext& context) : context_(context) {}

 private:
  InputOr Take(v1::UploadRequest request) override {
    const auto frame = std::make_shared<const v1::Frame>(std::move(*request.mutable_frame()));
    return MakeInput([this, frame] {
      v1::UploadResponse response;
      response.set_index(frame->index());
      const absl::StatusOr<std::string> id = Keep(frame);
      if (id.ok()) {
        response.set_id(*id);
        response.set_lifetime_seconds(context_.options.limits.frame_cache_seconds);
      } else {
        *response.mutable_error() = ToProto(WithFlagNames(id.status()));
      }
      context_.metrics.CountFrame(id.ok() ? FrameOutcome::kAnalysed : FrameOutcome::kBad);
      return OneJob(MakeAnswerJob(response.SerializeAsString()));
    });
  }

  // Checks what can be checked without decoding.
  absl::StatusOr<std::string> Keep(const std::shared_ptr<const v1::Frame>& frame) const {
    const FrameLimits& limits = context_.options.limits.frame;
    if (frame->has_pixels()) {
      FOVEA_RETURN_IF_ERROR(PixelsFromProto(frame, limits).status());
    } else if (frame->has_still()) {
      FOVEA_RETURN_IF_ERROR(AdmitStill(frame->still(), context_.options.limits).status());
    } else {
      return InvalidArgument("only pixels and stills can be uploaded");
    }
    return context_.uploads.Add(context_.caller, frame);
  }

  SessionContext context_;
};

}  // namespace

std::vector<Route> FrameServiceRoutes() { return {RouteTo<v1::UploadRequest, UploadSession>()}; }

}  // namespace fovea
