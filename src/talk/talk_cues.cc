#include "src/talk/talk_cues.h"

#include <algorithm>
#include <utility>

#include "fovea/frame/sound.h"

namespace fovea {
namespace {

// Of the tick that ended `seconds_ago`, or else the earliest that the frame holds.
std::optional<TalkTick::Sound> SoundOfTick(std::span<const float> sound, double seconds_ago) {
  constexpr int kHop = kSoundRate / 50, kLatest = kSoundSamples - kBandSamples;
  if (sound.size() != kSoundSamples) return std::nullopt;
  const int start = std::clamp(kLatest - cvRound(seconds_ago * kSoundRate), kHop, kLatest);
  return TalkTick::Sound{BandPowers(sound.subspan(start - kHop).first<kBandSamples>()),
                         BandPowers(sound.subspan(start).first<kBandSamples>())};
}

}  // namespace

std::vector<TalkTick> TalkCues::Update(const Frame& frame, std::span<const TrackedFace> faces) {
  constexpr double kShortestStep = 0.03, kLongestStep = 0.5;  // Faster video is measured across several frames.
  constexpr double kRounding = 0.002;                         // Of time stamps.
  constexpr double kMostTicks = 4;                            // In a longer time, lips get no farther.
  const double now = Seconds(frame.time());
  if (!measured_ || now <= *measured_) *this = TalkCues(detail_);
  double step = std::min(now - measured_.value_or(now), kLongestStep);
  if (measured_ && step < kShortestStep) return {};
  measured_ = now;
  const auto frame_ticks = static_cast<float>(std::min(step / TalkTick::kSeconds, kMostTicks));
  MeasureMouths(frame, faces, frame_ticks);

  std::vector<TalkTick> ticks;
  while (open_seconds_ + step > TalkTick::kSeconds - kRounding) {
    const double rest = TalkTick::kSeconds - std::exchange(open_seconds_, 0);
    Accumulate(rest);
    step -= rest;
    TalkTick& tick =
        ticks.emplace_back(TalkTick{.sound = SoundOfTick(frame.sound(), step), .frame_ticks = frame_ticks});
    for (auto& [id, mouth] : mouths_) {
      if (mouth.latest) tick.mouths[id] = std::exchange(mouth.sum, {}) / std::exchange(mouth.seconds, 0);
    }
  }
  open_seconds_ += step;
  if (step > 0) Accumulate(step);
  return ticks;
}

void TalkCues::MeasureMouths(const Frame& frame, std::span<const TrackedFace> faces, float frame_ticks) {
  std::vector<TrackedFace> widest(std::min(faces.size(), kMaxFaces));
  std::ranges::partial_sort_copy(faces, widest, [](const TrackedFace& a, const TrackedFace& b) {
    return std::pair(a.face.box.width, a.id) > std::pair(b.face.box.width, b.id);
  });
  std::map<uint32_t, Mouth> mouths;
  for (const TrackedFace& tracked : widest) {
    Mouth& mouth = mouths[tracked.id] = std::move(mouths_[tracked.id]);
    mouth.latest = mouth.meter.Measure(frame, detail_, tracked.face);
    if (mouth.latest) *mouth.latest /= frame_ticks;
  }
  mouths_ = std::move(mouths);
}

void TalkCues::Accumulate(double seconds) {
  for (auto& [id, mouth] : mouths_) {
    if (!mouth.latest) continue;
    mouth.sum += *mouth.latest * seconds;
    mouth.seconds += seconds;
  }
}

}  // namespace fovea
