#include "client/cpp/replay_log.h"

#include <algorithm>
#include <utility>

#include "fovea/base/limits.h"

namespace fovea {
namespace {

constexpr int64_t kMaxAnsweredBytes = 64 * kMebibyte;
constexpr size_t kMaxAnsweredFrames = 4096;
// A planned crop leaves hundreds of frames unanswered. Past both limits a frame is sent, but not kept.
constexpr size_t kAlwaysKeptFrames = 64;
constexpr int64_t kMaxKeptBytes = 1024 * kMebibyte;

}  // namespace

void ReplayLog::Add(Request request, v1::Frame& frame, Thumbnail thumbnail) {
  const uint32_t serial = first_serial_ + static_cast<uint32_t>(entries_.size());
  const bool decodes_alone = !frame.has_packet() || frame.packet().key_frame() || serial == 0;
  v1::Frame& kept = thumbnail ? *thumbnail->mutable_frame() : frame;
  entries_.push_back(
      {std::move(request), &kept, frame.index(), static_cast<int64_t>(kept.ByteSizeLong()), decodes_alone});
  if (thumbnail) entries_.back().original = std::exchange(entries_.back().request, std::move(thumbnail));
  frame.set_index(serial);
  kept.set_index(serial);
  ++unanswered_;
  bytes_ += entries_.back().bytes;
}

ReplayLog::Request ReplayLog::TakeUnsent() {
  if (sent_ == entries_.size()) return nullptr;
  Entry& entry = entries_[sent_++];
  Request request = entry.original ? std::exchange(entry.original, nullptr) : entry.request;
  const bool fits = unanswered_ <= kAlwaysKeptFrames || bytes_ <= kMaxKeptBytes;
  if (!warm_up_ || !fits) entry.request = nullptr;
  return request;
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
  // The warm-up goes without the head's state: its answers are dropped, so a move in one would be awaited for ever.
  for (Entry& entry : entries_) {
    if (entry.request == nullptr) return false;
    if (entry.answered) entry.frame->clear_head();
  }
  v1::Frame& first = *entries_.front().frame;
  if (first.has_packet() && first.packet().codec() == v1::VIDEO_CODEC_UNSPECIFIED) {
    first.mutable_packet()->MergeFrom(codec_);
  }
  return entries_.front().decodes_alone;
}

void ReplayLog::Trim() {
  for (; answered_ < sent_ && entries_[answered_].answered; ++answered_) answered_bytes_ += entries_[answered_].bytes;
  size_t start = answered_;
  if (warm_up_) {
    // One frame at least stays, since the packet that comes next may need it.
    start -= std::min<size_t>(start, std::max(*warm_up_, 1));
    while (start > 0 && !entries_[start].decodes_alone) --start;
  }
  while (start-- > 0) DropOldest();
  while (answered_bytes_ > kMaxAnsweredBytes || answered_ > kMaxAnsweredFrames) DropOldest();
}

void ReplayLog::DropOldest() {
  const Entry& oldest = entries_.front();
  if (oldest.request != nullptr && oldest.frame->packet().codec() != v1::VIDEO_CODEC_UNSPECIFIED) {
    codec_.set_codec(oldest.frame->packet().codec());
    codec_.set_extradata(oldest.frame->packet().extradata());
  }
  answered_bytes_ -= oldest.bytes;
  bytes_ -= oldest.bytes;
  entries_.pop_front();
  ++first_serial_;
  --answered_;
  --sent_;
}

}  // namespace fovea
