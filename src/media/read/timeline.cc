#include "src/media/read/timeline.h"

#include <algorithm>
#include <utility>

namespace fovea {
namespace {

constexpr int64_t kSecond = 1'000'000;
constexpr int64_t kLongestPause = 10 * kSecond;  // In a stream whose clock may jump.
constexpr int64_t kLongestFrame = 366 * 86'400 * kSecond;
constexpr int64_t kLargestTime = int64_t{1} << 52;

int64_t DecodingTime(const AVPacket& packet) { return packet.dts != AV_NOPTS_VALUE ? packet.dts : packet.pts; }

void Shift(AVPacket& packet, int64_t shift) {
  for (int64_t* time : {&packet.pts, &packet.dts}) {
    if (*time != AV_NOPTS_VALUE) *time += shift;
  }
}

}  // namespace

void ToMicroseconds(AVPacket& packet, AVRational unit) {
  av_packet_rescale_ts(&packet, unit, kMicroseconds);
  for (int64_t* time : {&packet.pts, &packet.dts}) {
    if (*time < -kLargestTime || *time > kLargestTime) *time = AV_NOPTS_VALUE;
  }
  if (packet.duration < 0 || packet.duration > kLongestFrame) packet.duration = 0;
}

bool DiscontinuityFixer::Track::JumpsTo(int64_t time) const {
  return last && (time < *last || time > *last + kLongestPause);
}

void DiscontinuityFixer::ShiftPicture(AVPacket& packet) {
  // Only the dts will do: with B-frames the pts goes back and forth.
  if (const int64_t time = packet.dts; time != AV_NOPTS_VALUE) {
    if (pictures_.JumpsTo(time)) {
      pictures_.shift += *pictures_.last + pictures_.step - time;
    } else {
      pictures_.step = pictures_.last ? time - *pictures_.last : packet.duration;
    }
    pictures_.last = time;
  }
  Shift(packet, pictures_.shift);
}

std::vector<Owned<AVPacket>> DiscontinuityFixer::ShiftSound(Owned<AVPacket> packet) {
  constexpr size_t kMaxWaiting = 100;  // About two seconds. After that the jump was the sound's alone.
  auto& [sound, waiting] = sounds_[packet->stream_index];
  const int64_t time = DecodingTime(*packet);
  const bool known = time != AV_NOPTS_VALUE;
  const bool jumped = !waiting.empty() || (known && sound.JumpsTo(time));
  if (!sound.last) sound.shift = pictures_.shift;
  if (known) sound.last = time;
  waiting.push_back(std::move(packet));
  if (jumped) {
    if (sound.shift == pictures_.shift && waiting.size() < kMaxWaiting) return {};
    sound.shift = pictures_.shift;
  }
  for (const Owned<AVPacket>& ready : waiting) Shift(*ready, sound.shift);
  return std::exchange(waiting, {});
}

void DiscontinuityFixer::ShiftSubtitle(AVPacket& packet) const { Shift(packet, pictures_.shift); }

int64_t PictureClock::Next(int64_t stamp, int64_t duration) {
  constexpr int64_t kMinStep = 1000;
  const int64_t expected = last_ ? *last_ + step_ : 0;
  int64_t time = expected;
  if (stamp != AV_NOPTS_VALUE) {
    if (!origin_ || stamp - *origin_ < *last_ - kSecond) origin_ = stamp - expected;
    time = stamp - *origin_;
    // A repeated or slightly early stamp moves this picture alone, so that the rest stay in step with the sound.
    if (last_ && time <= *last_) time = *last_ + kMinStep;
    if (last_) step_ = time - *last_;
  }
  if (duration > 0) step_ = duration;
  last_ = time;
  return time;
}

}  // namespace fovea
