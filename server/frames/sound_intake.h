#pragma once

#include "server/frames/received_frame.h"
#include "server/sessions/session.h"
#include "src/media/sound/sound_buffer.h"

namespace fovea {

// Collects the sound that a stream's frames bring, and gives each frame its span. Not thread-safe.
class SoundIntake {
 public:
  explicit SoundIntake(ByteBudget& budget) : budget_(budget) {}

  // In the order of arrival. An error is that frame's alone.
  absl::Status Add(const v1::Sound& sound);

  // After Add(). Fails if the server cannot spare the memory.
  absl::Status CountMemory();

  // In the order of display.
  void GiveTo(ReceivedFrame& frame);

 private:
  ByteBudget& budget_;
  SoundBuffer buffer_;
  ByteBudget::Lease lease_;
};

}  // namespace fovea
