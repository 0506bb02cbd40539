#include "src/media/sound/sound_queue.h"

#include <algorithm>

#include "fovea/base/limits.h"

namespace fovea {
namespace {

constexpr int64_t kLongestFileWait = 3'000'000;
constexpr int64_t kLongestStreamWait = 400'000;  // Transport streams gather up to 0.35 s of sound in a packet.
constexpr int64_t kFileMargin = 100'000;         // For pictures whose times are mended.
constexpr int64_t kFilterMargin = 2'000;         // For the resampler.
constexpr size_t kMaxPacketsAhead = 1024;
constexpr int64_t kMaxBytesAhead = 64 * kMebibyte;
constexpr int64_t kMaxQueuedSoundBytes = 32 * kMebibyte;

int64_t HeldBytesOf(const AVPacket& packet) {
  constexpr int64_t kOverhead = 512;
  return kOverhead + packet.size;
}

}  // namespace

void SoundQueue::Put(const AVPacket& packet) {
  if (packet.size == 0) return;  // It would end the decoder's input.
  const std::optional<int64_t> start = packet.pts != AV_NOPTS_VALUE ? packet.pts : end_;
  if (start) end_ = *start + packet.duration;
  // Sound that came too late would reach only those pictures that the decoder's threads happen to hold.
  if (pace_ != Pace::kLive && start && passed_ && *start < *passed_ - kFileMargin / 2) return;
  Owned<AVPacket> kept = NewPacket();
  if (av_packet_ref(kept.get(), &packet) < 0) throw std::bad_alloc();
  bytes_ += HeldBytesOf(*kept);
  packets_.push_back(std::move(kept));
  while (bytes_ > kMaxQueuedSoundBytes) TakeFirst();
}

// A stream goes by the time of decoding, since no picture that is shown later comes out yet.
std::optional<int64_t> SoundQueue::TimeNeededBy(const AVPacket& picture) const {
  const bool file = pace_ == Pace::kFile;
  const int64_t time = file || picture.dts == AV_NOPTS_VALUE ? std::max(picture.pts, picture.dts) : picture.dts;
  if (time == AV_NOPTS_VALUE) return std::nullopt;
  return time + (file ? kFileMargin : kFilterMargin);
}

bool SoundQueue::IsAwaitedBy(const std::deque<Owned<AVPacket>>& pictures) const {
  const std::optional<int64_t> needed = TimeNeededBy(*pictures.front());
  if (!needed || (end_ && *end_ >= *needed)) return false;
  const int64_t longest = pace_ == Pace::kFile ? kLongestFileWait : kLongestStreamWait;
  if (pace_ != Pace::kFile && (end_ ? *needed - *end_ > longest : passed_.has_value())) return false;
  int64_t bytes = 0;
  for (const Owned<AVPacket>& picture : pictures) bytes += picture->size;
  return TimeNeededBy(*pictures.back()).value_or(*needed) - *needed < longest && pictures.size() < kMaxPacketsAhead &&
         bytes < kMaxBytesAhead;
}

void SoundQueue::Pass(const AVPacket& picture) {
  constexpr int64_t kRestart = 1'000'000;  // A clock that goes back further has started again.
  const std::optional<int64_t> time = TimeNeededBy(picture);
  if (time && (!passed_ || *time > *passed_ || *time < *passed_ - kRestart)) passed_ = time;
}

Owned<AVPacket> SoundQueue::TakeBefore(int64_t time) {
  if (packets_.empty()) return nullptr;
  // One with a damaged time must not hold up the rest.
  const int64_t start = packets_.size() > 1 && packets_[1]->pts != AV_NOPTS_VALUE
                            ? std::min(packets_[0]->pts, packets_[1]->pts)
                            : packets_[0]->pts;
  return start < time ? TakeFirst() : nullptr;
}

Owned<AVPacket> SoundQueue::TakeFirst() {
  Owned<AVPacket> packet = std::move(packets_.front());
  packets_.pop_front();
  bytes_ -= HeldBytesOf(*packet);
  return packet;
}

}  // namespace fovea
