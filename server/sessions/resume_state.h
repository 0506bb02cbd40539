#pragma once

#include <optional>
#include <string>

#include "fovea/analyzer.h"
#include "fovea/internal/v1/resume_token.pb.h"
#include "fovea/v1/gaze_service.pb.h"
#include "src/models/model_loader.h"

namespace fovea {

// What a stream carries from one call to the next, in a token that its client keeps. The token holds nothing that the
// client could not ask for itself, so it is checked but not signed, and any server can take it. Not thread-safe.
class ResumeState {
 public:
  // An empty token begins a stream. InvalidArgument for anything that no server could have given.
  static absl::StatusOr<ResumeState> FromToken(const std::string& token);

  // Where the earlier call left off. Ask before the first answer.
  const ModelLoader::Pins& pins() const { return token_.models(); }
  uint32_t last_track_id() const { return token_.last_track_id(); }
  std::optional<CropHandover> last_window() const;

  // Once all models are loaded: lists them, and gives the first token.
  void Describe(const ModelLoader& models, v1::StreamInfo& info);

  // Each takes the answers in order.
  void NoteTracks(const Prediction& prediction);
  void NoteWindow(const v1::FrameStatus& frame, const v1::CropWindow& window);
  void NoteMove(v1::SaccadeDecision& saccade);  // One that an earlier call has commanded becomes a hold.

  // Empty if nothing has changed since the last token.
  std::string TakeNewToken();

 private:
  internal::v1::ResumeToken token_;
  bool changed_ = false;
  uint32_t last_earlier_move_ = 0;
  std::optional<double> warm_up_end_;  // Until then, frames get the earlier call's last window again.
};

}  // namespace fovea
