#include "src/talk/talk_detector.h"

#include <algorithm>

namespace fovea {

void TalkDetector::Update(const Frame& frame, std::span<TrackedFace> faces) {
  for (const TalkTick& tick : cues_.Update(frame, faces)) {
    ++ticks_;
    Listen(tick);
    Watch(tick);
  }
  for (TrackedFace& face : faces) {
    const auto talker = talkers_.find(face.id);
    face.talking = talker == talkers_.end() ? 0 : talker->second.talking;
  }
}

void TalkDetector::Listen(const TalkTick& tick) {
  constexpr double kSilence = 1e-8;  // A power of -80 dB: below any room, and above dither.
  constexpr int kLongestPause = 50;  // Ticks. A noise gate leaves silence between words.
  if (tick.sound && cv::sum(tick.sound->back())[0] > kSilence) {
    last_audible_ = ticks_;
    if (!ear_) ear_.emplace();
  }
  if (ticks_ - last_audible_ > kLongestPause) ear_.reset();
  if (ear_) ear_->Add(tick.sound.value_or(TalkTick::Sound{}));
}

void TalkDetector::Watch(const TalkTick& tick) {
  constexpr int kKeptTicks = 15;
  const talk::Ear* const ear = ear_ ? &*ear_ : nullptr;
  std::vector<Talker*> seen;
  float claims = 0;
  for (const auto& [id, cues] : tick.mouths) {
    Talker* const talker = seen.emplace_back(&talkers_[id]);
    talker->lips.Add(cues, tick.frame_ticks, ear);
    talker->last_tick = ticks_;
    claims += talker->lips.claim();
  }
  for (Talker* const talker : seen) talker->talking = talker->lips.Talking(ear, claims);
  const int kept = talkers_.size() > 2 * TalkCues::kMaxFaces ? 0 : kKeptTicks;
  std::erase_if(talkers_, [&](const auto& each) { return ticks_ - each.second.last_tick > kept; });
}

}  // namespace fovea
