#include "server/frames/frame_intake.h"

#include "fovea/base/status.h"
#include "fovea/frame/render.h"
#include "fovea/wire/convert.h"
#include "src/runtime/running_step.h"
#include "src/wire/frame.h"

namespace fovea {
namespace {

absl::StatusOr<Picture> LoadStill(const v1::Frame& frame, const SessionContext& context, Detail detail) {
  FOVEA_ASSIGN_OR_RETURN(const StillFacts facts, AdmitStill(frame.still(), context.options.limits));
  const cv::Size size = facts.size;
  RunningStep::NeedMemory(std::max(facts.decoding_bytes, MostFrameBytes(size, detail)));
  constexpr int64_t kSlowPixels = 10'000'000;  // More than a camera's frame of 4K.
  if (int64_t{size.width} * size.height > kSlowPixels) RunningStep::ExpectToBeSlow();
  FOVEA_ASSIGN_OR_RETURN(Picture picture, DecodeStill(frame.still(), context.options.limits.frame));
  return AsDescribed(Shrink(std::move(picture), LongSide(detail)), frame);
}

absl::StatusOr<Picture> Load(std::shared_ptr<const v1::Frame> frame, const SessionContext& context, Detail detail) {
  if (frame->has_upload_id()) {
    FOVEA_ASSIGN_OR_RETURN(frame, context.uploads.Find(context.caller, frame->upload_id()));
  }
  if (frame->has_pixels()) return PixelsFromProto(frame, context.options.limits.frame);
  if (frame->has_still()) return LoadStill(*frame, context, detail);
  if (frame->has_packet()) return InvalidArgument("this call takes no video packets; send pixels or a still");
  return InvalidArgument("the frame has no content; set pixels, still, packet or upload_id");
}

}  // namespace

v1::StreamInfo StreamInfoOf(const SessionContext& context, Detail detail) {
  v1::StreamInfo info;
  info.set_long_side(LongSide(detail));
  info.set_window(4 * context.options.workers + 4);
  return info;
}

absl::StatusOr<StillFacts> AdmitStill(std::string_view bytes, const ServerLimits& limits) {
  FOVEA_ASSIGN_OR_RETURN(const StillFacts facts, InspectStill(bytes));
  FOVEA_RETURN_IF_ERROR(limits.frame.Check(facts.size.width, facts.size.height));
  if (facts.decoding_bytes <= limits.still_bytes) return facts;
  return ResourceExhausted(
      "decoding this picture of {}x{} may take {} MiB, past the limit of {} MiB; shrink it, save it as a PNG or a "
      "baseline JPEG, give it to the fovea command, or raise the server's --max-still-bytes",
      facts.size.width, facts.size.height, facts.decoding_bytes / kMebibyte + 1, limits.still_bytes / kMebibyte);
}

ReceivedFrame ReceiveFrame(v1::Frame frame, const SessionContext& context, Detail detail) {
  const auto shared = std::make_shared<const v1::Frame>(std::move(frame));
  return {*shared, [shared, context, detail] { return Load(shared, context, detail); }, detail};
}

absl::StatusOr<std::shared_ptr<const Frame>> LoadFrame(v1::Frame frame, const SessionContext& context, Detail detail) {
  ReceivedFrame received = ReceiveFrame(std::move(frame), context, detail);
  std::shared_ptr<const Frame> loaded = received.Load(context.metrics).frame;
  FOVEA_RETURN_IF_ERROR(FromProto(received.status().error()));
  return loaded;
}

class FrameIntake::FrameInput : public Input {
 public:
  FrameInput(FrameIntake& intake, v1::Frame frame, Role role)
      : intake_(intake), frame_(std::move(frame)), role_(role) {}

  Role role() const override { return role_; }

  // The sound stays, since later frames may not bring it again.
  void Drop() override {
    if (!frame_.has_packet()) return frame_.clear_content();
    std::string().swap(*frame_.mutable_packet()->mutable_data());
  }
  int64_t bytes_after_drop() const override { return std::ssize(frame_.sound().samples()); }

  absl::StatusOr<Jobs> Unpack(Freshness freshness) override {
    absl::Status fault;
    if (intake_.sound_ && frame_.has_sound()) {
      fault = intake_.sound_->Add(frame_.sound());
      FOVEA_RETURN_IF_ERROR(intake_.sound_->CountMemory());
    }
    frame_.clear_sound();
    std::vector<ReceivedFrame> answerable;
    if (frame_.has_packet()) {
      FOVEA_RETURN_IF_ERROR(intake_.video_.Decode(std::move(frame_), fault, freshness, answerable));
    } else {
      intake_.video_.Flush(answerable);
      if (freshness != Freshness::kFresh) {
        answerable.emplace_back(frame_, nullptr);
      } else if (!fault.ok()) {
        answerable.emplace_back(frame_, [fault] { return fault; });
      } else {
        answerable.push_back(ReceiveFrame(std::move(frame_), intake_.context_, intake_.detail_));
      }
    }
    return intake_.MakeJobs(std::move(answerable));
  }

 private:
  FrameIntake& intake_;
  v1::Frame frame_;
  Role role_;
};

FrameIntake::FrameIntake(const SessionContext& context, JobMaker make_job)
    : context_(context), make_job_(std::move(make_job)), video_(context) {}

void FrameIntake::set_detail(Detail detail) {
  detail_ = detail;
  video_.set_detail(detail);
}

std::unique_ptr<Input> FrameIntake::Accept(v1::Frame frame, v1::Overload overload) {
  may_drop_ = overload == v1::OVERLOAD_LATEST;
  const bool whole = !frame.has_packet() || frame.packet().key_frame();
  const Input::Role skippable = whole ? Input::Role::kWholeFrame : Input::Role::kDeltaFrame;
  return std::make_unique<FrameInput>(*this, std::move(frame),
                                      overload == v1::OVERLOAD_LATEST ? skippable : Input::Role::kRequired);
}

std::unique_ptr<Input> FrameIntake::End() {
  return MakeInput([this] {
    std::vector<ReceivedFrame> answerable;
    video_.Flush(answerable);
    return MakeJobs(std::move(answerable));
  });
}

Jobs FrameIntake::MakeJobs(std::vector<ReceivedFrame> answerable) {
  Jobs jobs;
  for (ReceivedFrame& received : answerable) {
    if (const uint32_t index = received.status().index(); may_drop_ && !received.skipped()) {
      if (index > last_index_) received.dropped_before = index - last_index_ - 1;
      last_index_ = index;
    }
    if (sound_) sound_->GiveTo(received);
    jobs.push_back(make_job_(std::move(received)));
  }
  return jobs;
}

}  // namespace fovea
