#include "server/sessions/resume_state.h"

#include <algorithm>
#include <utility>

#include "fovea/base/status.h"
#include "server/sessions/open_crop.h"
#include "src/store/names.h"

namespace fovea {
namespace {

constexpr uint32_t kTokenFormat = 1;
constexpr size_t kMaxTokenBytes = 8192;         // Room for 32 models with the longest names.
constexpr uint32_t kMaxLastTrackId = 1U << 31;  // Leaves as many ids again.

bool IsSoundToken(const internal::v1::ResumeToken& token) {
  const auto names_a_version = [](const v1::PinnedModel& model) {
    const absl::StatusOr<ModelReference> reference = ModelReference::Parse(model.reference());
    return reference.ok() && reference->number > 0;
  };
  return token.format() == kTokenFormat && token.last_track_id() <= kMaxLastTrackId &&
         std::ranges::all_of(token.models(), names_a_version) && (!token.has_crop() || IsSoundHandover(token.crop()));
}

}  // namespace

absl::StatusOr<ResumeState> ResumeState::FromToken(const std::string& token) {
  ResumeState state;
  internal::v1::ResumeToken& earlier = state.token_;
  if (token.empty()) return state;
  if (token.size() > kMaxTokenBytes || !earlier.ParseFromString(token) || !IsSoundToken(earlier)) {
    return InvalidArgument("resume_token is not as a server gave it; leave it empty to begin a new stream");
  }
  earlier.DiscardUnknownFields();  // This server could not keep them up to date.
  state.pins_ = ModelPins(earlier.models());
  state.track_offset_ = earlier.last_track_id();
  state.last_earlier_move_ = earlier.last_move();
  if (earlier.has_crop()) state.warm_up_end_ = earlier.crop().time_seconds();
  return state;
}

void ResumeState::Describe(v1::StreamInfo& info) {
  *info.mutable_models() = pins_.names();
  *info.mutable_pinned_models() = *token_.mutable_models() = pins_.list();
  token_.set_format(kTokenFormat);
  info.set_resume_token(token_.SerializeAsString());
}

v1::CropOptions ResumeState::WithLastWindow(v1::CropOptions options) const {
  if (token_.has_crop()) *options.mutable_handover() = token_.crop();
  return options;
}

uint32_t ResumeState::StreamTrackId(int64_t id_in_call) {
  const auto id = static_cast<uint32_t>(track_offset_ + id_in_call);
  if (id > token_.last_track_id()) {
    token_.set_last_track_id(id);
    changed_ = true;
  }
  return id;
}

void ResumeState::CarryOn(google::protobuf::RepeatedPtrField<v1::Face>& faces) {
  for (v1::Face& face : faces) face.set_id(StreamTrackId(face.id()));
}

void ResumeState::CarryOn(google::protobuf::RepeatedPtrField<v1::Ball>& balls) {
  for (v1::Ball& ball : balls) ball.set_track(StreamTrackId(ball.track()));
}

void ResumeState::CarryOn(v1::Prediction& answer) {
  CarryOn(*answer.mutable_faces());
  CarryOn(*answer.mutable_balls());
  if (answer.has_crop()) NoteWindow(answer.frame(), answer.crop());
  if (!answer.has_decision()) return;

  v1::GazeDecision& decision = *answer.mutable_decision();
  if (decision.has_face()) decision.set_face(StreamTrackId(decision.face()));
  if (decision.has_ball()) decision.set_ball(StreamTrackId(decision.ball()));
  const uint32_t move = decision.saccade().move().number();
  if (move == 0) return;
  if (move <= last_earlier_move_) {  // It is on its way to the head, which this call cannot know.
    decision.mutable_saccade()->set_hold(v1::SaccadeDecision::HOLD_UNSETTLED);
  } else {
    token_.set_last_move(move);
    changed_ = true;
  }
}

void ResumeState::NoteWindow(const v1::FrameStatus& frame, const v1::CropWindow& window) {
  if (warm_up_end_ && frame.time_seconds() < *warm_up_end_) return;
  warm_up_end_.reset();
  token_.mutable_crop()->set_time_seconds(frame.time_seconds());
  *token_.mutable_crop()->mutable_window() = window;
  changed_ = true;
}

std::string ResumeState::TakeNewToken() {
  return std::exchange(changed_, false) ? token_.SerializeAsString() : std::string();
}

}  // namespace fovea
