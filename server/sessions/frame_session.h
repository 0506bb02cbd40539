#pragma once

#include <optional>

#include "fovea/base/status.h"
#include "server/frames/frame_intake.h"
#include "server/sessions/call_engine.h"
#include "src/engine/convert.h"
#include "src/models/built_in_models.h"

namespace fovea {

// A stream that takes `open` and then frames, and replies with `opened` and then an answer for each frame.
template <typename Request, typename Response>
class FrameSession : public SessionOf<Request> {
 public:
  explicit FrameSession(const SessionContext& context)
      : context_(context),
        engine_(context_),
        intake_(context, [this](ReceivedFrame received) { return JobFor(std::move(received)); }) {}

  InputOr End() override { return intake_.End(); }

 protected:
  const SessionContext& context() const { return context_; }
  CallEngine& engine() { return engine_; }

  virtual std::unique_ptr<Job> JobFor(ReceivedFrame received) {
    return engine_.JobFor(std::move(received), std::bind_front(&FrameSession::Answer, this));
  }

 private:
  // It opens the engine, and may change `info`. It runs on a worker, before any frame.
  virtual absl::Status Open(const typename Request::Open& open, v1::StreamInfo& info) = 0;
  // Takes the frames in order, as CallEngine::Responder does.
  virtual absl::Status Answer(v1::FrameStatus status, const Prediction* prediction, Answers& answers) = 0;

  // Any other request of an open stream. It runs on a network thread.
  virtual InputOr TakeOther(Request /*request*/) { return OutOfTurn(); }

  static absl::Status OutOfTurn() { return InvalidArgument("a stream takes one `open` first, and then only frames"); }

  absl::Status CountModels(const v1::StreamInfo& info) {
    int64_t bytes = 0;
    for (const std::string& model : info.models()) {
      context_.metrics.UsesModel(model);
      if (!IsBuiltIn(model.substr(0, model.find('@')))) bytes += kStoredModelBytes;
    }
    FOVEA_ASSIGN_OR_RETURN(models_lease_, Reserve(context_.budget, bytes, "opening the models"));
    return absl::OkStatus();
  }

  InputOr Take(Request request) override {
    if (request.has_frame() && overload_) return intake_.Accept(std::move(*request.mutable_frame()), *overload_);
    if (request.has_open() == overload_.has_value()) return OutOfTurn();
    if (overload_) return TakeOther(std::move(request));
    overload_ = request.open().overload();
    if (!v1::Overload_IsValid(*overload_)) {
      return InvalidArgument("overload is {}, which is not one of its values", static_cast<int>(*overload_));
    }
    return MakeInput([this, request = std::move(request)]() -> absl::StatusOr<Jobs> {
      Response response;
      v1::StreamInfo& info = *response.mutable_opened() = StreamInfoOf(context_);
      FOVEA_RETURN_IF_ERROR(engine_.Resume(request.open().resume_token()));
      FOVEA_RETURN_IF_ERROR(Open(request.open(), info));
      engine_.resume().Describe(engine_.models(), info);
      FOVEA_RETURN_IF_ERROR(CountModels(info));
      intake_.set_detail(engine_.detail());
      info.set_long_side(LongSide(engine_.detail()));
      if (engine_.uses_sound()) {
        intake_.Listen();
        info.set_sound_seconds(Seconds(kSoundSpan));
      }
      if (request.open().overload() == v1::OVERLOAD_LATEST) info.set_window(info.window() / 2);  // For low latency.
      return OneJob(MakeAnswerJob(response.SerializeAsString()));
    });
  }

  SessionContext context_;
  CallEngine engine_;
  FrameIntake intake_;
  ByteBudget::Lease models_lease_;
  std::optional<v1::Overload> overload_;
};

}  // namespace fovea
