#include "server/sessions/resume_state.h"

#include <algorithm>
#include <utility>

#include "fovea/base/status.h"
#include "src/engine/convert.h"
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
  if (token.has_crop() && !LiveCropOptions{.handover = FromProto(token.crop())}.Validate().ok()) return false;
  return token.format() == kTokenFormat && token.last_track_id() <= kMaxLastTrackId &&
         std::ranges::all_of(token.models(), names_a_version);
}

}  // namespace

absl::StatusOr<ResumeState> ResumeState::FromToken(const std::string& token) {
  ResumeState state;
  internal::v1::ResumeToken& earlier = state.token_;
  if (token.empty()) return state;
  if (token.size() > kMaxTokenBytes || !earlier.ParseFromString(token) || !IsSoundToken(earlier)) {
    return InvalidArgument("resume_token is not one that a server gave; leave it empty to begin a new stream");
  }
  earlier.DiscardUnknownFields();  // This server could not keep them up to date.
  state.last_earlier_move_ = earlier.last_move();
  if (earlier.has_crop()) state.warm_up_end_ = earlier.crop().time_seconds();
  return state;
}

std::optional<CropHandover> ResumeState::last_window() const {
  return token_.has_crop() ? std::optional(FromProto(token_.crop())) : std::nullopt;
}

void ResumeState::Describe(const ModelLoader& models, v1::StreamInfo& info) {
  info.mutable_models()->Assign(models.names().begin(), models.names().end());
  *info.mutable_pinned_models() = *token_.mutable_models() = models.pins();
  token_.set_format(kTokenFormat);
  info.set_resume_token(token_.SerializeAsString());
}

void ResumeState::NoteTracks(const Prediction& prediction) {
  if (prediction.last_track_id <= token_.last_track_id()) return;
  token_.set_last_track_id(prediction.last_track_id);
  changed_ = true;
}

void ResumeState::NoteMove(v1::SaccadeDecision& saccade) {
  const uint32_t move = saccade.move().number();
  if (move == 0) return;
  if (move <= last_earlier_move_) {  // It is on its way to the head, which this call cannot know.
    saccade.set_hold(v1::SaccadeDecision::HOLD_UNSETTLED);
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
