#include "server/frames/sound_intake.h"

#include "fovea/base/status.h"
#include "src/wire/frame.h"

namespace fovea {

absl::Status SoundIntake::Add(const v1::Sound& sound) {
  FOVEA_ASSIGN_OR_RETURN(const Sound piece, SoundFromProto(sound));
  return buffer_.Add(piece);
}

absl::Status SoundIntake::CountMemory() {
  if (buffer_.MostBytes() <= lease_.bytes()) return absl::OkStatus();
  lease_ = {};
  FOVEA_ASSIGN_OR_RETURN(lease_, Reserve(budget_, buffer_.MostBytes(), "keeping the sound", "send none"));
  return absl::OkStatus();
}

void SoundIntake::GiveTo(ReceivedFrame& frame) {
  if (frame.skipped() || !frame.time().ok()) return;
  frame.sound = FrameSamples(buffer_.SpanBefore(*frame.time()), *frame.time());
}

}  // namespace fovea
