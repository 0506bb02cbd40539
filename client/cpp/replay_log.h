#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

// The frames that a stream would have to send again if it broke: those not yet answered, a few before them to warm the
// new server up, and for video packets all since a key frame. On the wire frames have serial numbers for indices, since
// the caller's own need not differ. Not thread-safe.
class ReplayLog {
 public:
  using Request = std::shared_ptr<google::protobuf::Message>;
  using Thumbnail = std::shared_ptr<v1::PlanCropRequest>;

  // With no `warm_up`, nothing will be sent again, and each request is let go as soon as it is sent.
  explicit ReplayLog(std::optional<int> warm_up) : warm_up_(warm_up) {}

  // `frame` is a part of `request`. A `thumbnail` has a smaller picture, and is kept in its place.
  void Add(Request request, v1::Frame& frame, Thumbnail thumbnail = nullptr);

  // Null if all have been sent.
  Request TakeUnsent();

  // The caller's index for the frame with this serial number. Nothing if the frame has been answered before.
  std::optional<uint32_t> Answer(uint32_t serial);

  bool all_answered() const { return unanswered_ == 0; }

  // Makes all unsent again. No request may be in use. False if a frame that is needed was not kept.
  bool Rewind();

 private:
  struct Entry {
    Request request;
    v1::Frame* frame;
    uint32_t index;
    int64_t bytes;
    bool decodes_alone;  // It can be decoded without those before it.
    bool answered = false;
    Request original;  // If `request` is its thumbnail, and only until it has been sent.
  };

  void Trim();
  void DropOldest();

  const std::optional<int> warm_up_;
  std::deque<Entry> entries_;
  uint32_t first_serial_ = 0;
  size_t sent_ = 0;      // How many entries, from the front, the present call has been sent.
  size_t answered_ = 0;  // How many, from the front, have all been answered.
  int64_t answered_bytes_ = 0;
  int64_t bytes_ = 0;  // Of all entries.
  size_t unanswered_ = 0;
  v1::VideoPacket codec_;  // The last codec and extradata of the entries that were dropped.
};

}  // namespace fovea
