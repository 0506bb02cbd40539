#pragma once

#include <optional>
#include <string>

#include "fovea/internal/v1/resume_token.pb.h"
#include "fovea/v1/gaze_service.pb.h"
#include "server/models/model_pins.h"

namespace fovea {

// What a stream carries from one call to the next, in a token that its client keeps. The token holds nothing that the
// client could not ask for itself, so it is checked but not signed, and any server can take it. Not thread-safe.
class ResumeState {
 public:
  // An empty token begins a stream. InvalidArgument for anything that no server could have given.
  static absl::StatusOr<ResumeState> FromToken(const std::string& token);

  ModelPins& pins() { return pins_; }

  // Once all models are pinned: lists them, and gives the first token.
  void Describe(v1::StreamInfo& info);

  // These options, starting from the last window of the earlier call.
  v1::CropOptions WithLastWindow(v1::CropOptions options) const;

  // Each takes the answers in order. Ids of faces and balls count on from those of the earlier calls, and a move that
  // one of them has commanded is not commanded again.
  void CarryOn(v1::Prediction& answer);
  void CarryOn(google::protobuf::RepeatedPtrField<v1::Face>& faces);
  void CarryOn(google::protobuf::RepeatedPtrField<v1::Ball>& balls);
  void NoteWindow(const v1::FrameStatus& frame, const v1::CropWindow& window);

  // Empty if nothing has changed since the last token.
  std::string TakeNewToken();

 private:
  uint32_t StreamTrackId(int64_t id_in_call);

  ModelPins pins_;
  internal::v1::ResumeToken token_;
  bool changed_ = false;
  uint32_t track_offset_ = 0;
  uint32_t last_earlier_move_ = 0;
  std::optional<double> warm_up_end_;  // Until then, frames get the earlier call's last window again.
};

}  // namespace fovea
