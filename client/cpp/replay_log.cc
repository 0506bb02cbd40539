#include "client/cpp/replay_log.h"

#include <algorithm>
#include <utility>

#include "fovea/base/limits.h"

namespace fovea {
namespace {

constexpr int64_t kMaxSettledBytes = 64 * kMebibyte;
constexpr size_t kMaxSettledFrames = 4096;
// A planned crop leaves hundreds of frames unanswered. Past both limits a frame is sent, but not kept.
constexpr size_t kAlwaysKeptFrames = 64;
constexpr int64_t kMaxKeptBytes = 1024 * kMebibyte;

}  // namespace

void ReplayLog::Add(Request request, v1::Frame& frame) {
  const uint32_t serial = first_serial_ + static_cast<uint32_t>(entries_.size());
  const bool afresh = !frame.has_packet() || frame.packet().key_frame() || serial == 0;
  entries_.push_back({std::move(request), &frame, frame.index(), static_cast<int64_t>(frame.ByteSizeLong()), afresh});
  frame.set_index(serial);
  ++unanswered_;
  bytes_ += entries_.back().bytes;
}

ReplayLog::Request ReplayLog::TakeUnsent() {
  if (sent_ == entries_.size()) return nullptr;
  Request& request = entries_[sent_++].request;
  const bool fits = unanswered_ <= kAlwaysKeptFrames || bytes_ <= kMaxKeptBytes;
  return warm_up_ && fits ? request : std::move(request);
}

std::optional<uint32_t> ReplayLog::Answer(uint32_t serial) {
  const uint32_t place = serial - first_serial_;  // Serial numbers may wrap around.
  if (place >= sent_ || entries_[place].answered) return std::nullopt;
  entries_[place].answered = true;
  --unanswered_;
  const uint32_t index = entries_[place].index;
  Trim();
  return index;
}

bool ReplayLog::Rewind() {
  sent_ = 0;
  if (entries_.empty()) return true;
  // A move in answer to the warm-up would never reach the head, and the stream would wait for it for ever.
  for (Entry& entry : entries_) {
    if (entry.request == nullptr) return false;
    if (entry.answered) entry.frame->clear_head();
  }
  v1::Frame& first = *entries_.front().frame;
  if (first.has_packet() && first.packet().codec() == v1::VIDEO_CODEC_UNSPECIFIED) {
    first.mutable_packet()->MergeFrom(codec_);
  }
  return entries_.front().starts_afresh;
}

void ReplayLog::Trim() {
  for (; settled_ < sent_ && entries_[settled_].answered; ++settled_) settled_bytes_ += entries_[settled_].bytes;
  size_t start = settled_;
  if (warm_up_) {
    // One frame at least stays, since the packet that comes next may need it.
    start -= std::min<size_t>(start, std::max(*warm_up_, 1));
    while (start > 0 && !entries_[start].starts_afresh) --start;
  }
  while (start-- > 0) DropOldest();
  while (settled_bytes_ > kMaxSettledBytes || settled_ > kMaxSettledFrames) DropOldest();
}

void ReplayLog::DropOldest() {
  const Entry& oldest = entries_.front();
  if (oldest.request != nullptr && oldest.frame->packet().codec() != v1::VIDEO_CODEC_UNSPECIFIED) {
    codec_.set_codec(oldest.frame->packet().codec());
    codec_.set_extradata(oldest.frame->packet().extradata());
  }
  settled_bytes_ -= oldest.bytes;
  bytes_ -= oldest.bytes;
  entries_.pop_front();
  ++first_serial_;
  --settled_;
  --sent_;
}

}  // namespace fovea
