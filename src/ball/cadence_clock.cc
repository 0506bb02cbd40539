#include "src/ball/cadence_clock.h"

#include <algorithm>
#include <utility>

namespace fovea {

double CadenceClock::Rhythm::Lag(int64_t frame) const {
  // The rhythm may be wrong about a frame, so even one that should repeat gets a time of its own.
  return Repeats(frame) ? 0 : (Place(frame) - (pictures - 1) / 2.0) / pictures;
}

CadenceClock::CadenceClock(double first_stamp) : ticks_{{0, first_stamp, 0, first_stamp}} {
  // The commonest first, since it wins a tie: 30 as 60, 24 as 30, 25 as 30, 24 as 60, 25 as 60, and so on.
  constexpr std::pair<int, int> kConversions[] = {{1, 1}, {2, 1}, {5, 4}, {6, 5}, {5, 2}, {12, 5},
                                                  {3, 1}, {4, 1}, {5, 1}, {3, 2}, {5, 3}, {25, 12}};
  for (const auto& [frames, pictures] : kConversions) {
    for (int phase = 0; phase < frames; ++phase) rhythms_.push_back({frames, pictures, phase});
  }
}

std::optional<bool> CadenceClock::ExpectsRepeat() const {
  constexpr double kRepeatsToProve = 2;
  if (rhythms_.front().misses - rhythms_[rhythm_].misses < kRepeatsToProve) return std::nullopt;
  return rhythms_[rhythm_].Repeats(ticks_.back().frame + 1);
}

// A recorder that drops frames repeats pictures too, but at random, and its stamps are right. So a rhythm must explain
// most of the repeats.
size_t CadenceClock::BestRhythm() const {
  const auto best = std::ranges::min_element(rhythms_, {}, &Rhythm::misses);
  return 2 * best->misses < rhythms_.front().misses ? best - rhythms_.begin() : 0;
}

double CadenceClock::TimeOf(const Tick& tick, double time_before) const {
  const double time = tick.stamp - rhythms_[rhythm_].Lag(tick.frame) * tick.step;
  return time > time_before ? time : time_before + tick.step / 10;
}

CadenceClock::Reading CadenceClock::Read(double stamp, Showing showing) {
  constexpr double kMemory = 0.97;  // From one frame with motion to the next.
  constexpr size_t kMostTicks = 64;
  Tick tick{ticks_.back().frame + 1, stamp, stamp - ticks_.back().stamp};
  if (showing != Showing::kStill) {
    for (Rhythm& rhythm : rhythms_) {
      rhythm.misses = kMemory * rhythm.misses + (rhythm.Repeats(tick.frame) != (showing == Showing::kRepeat) ? 1 : 0);
    }
  }
  Reading reading;
  if (const size_t best = BestRhythm(); best != rhythm_) {
    rhythm_ = best;
    double before = ticks_.front().stamp - 1;
    for (Tick& earlier : ticks_) {
      before = TimeOf(earlier, before);
      if (before != earlier.seconds) reading.revised[std::exchange(earlier.seconds, before)] = before;
    }
  }
  reading.seconds = tick.seconds = TimeOf(tick, ticks_.back().seconds);
  ticks_.push_back(tick);
  if (ticks_.size() > kMostTicks) ticks_.pop_front();
  return reading;
}

}  // namespace fovea
