#include "src/media/write/source_video.h"

#include <functional>

#include "fovea/base/status.h"

namespace fovea {

absl::StatusOr<std::unique_ptr<SourceVideo>> SourceVideo::Open(const std::string& input, const ReaderOptions& reading,
                                                               const ReconnectOptions& reconnecting,
                                                               bool keep_private_tags, std::optional<Picture>* still) {
  std::unique_ptr<SourceVideo> source(new SourceVideo(keep_private_tags, still));
  auto reader = OpenReconnecting(input, reading, reconnecting, std::bind_front(&SourceVideo::Connect, source.get()));
  if (!reader.ok()) return WithContext(reader.status(), DisplayName(input));
  source->reader_ = *std::move(reader);
  return source;
}

absl::StatusOr<std::unique_ptr<MediaReader>> SourceVideo::Connect(const std::string& input,
                                                                  const ReaderOptions& reading) {
  FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<Demuxer> demuxer, Demuxer::Open(input, reading));
  if (demuxer->info().still && still_ != nullptr && !facts_) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> only, DecodeOnlyPacket(*demuxer, reading));
    if (only) *still_ = only->picture;
  }
  if (demuxer->info().still)
    return InvalidArgument("it is a still, not a video; fovea reframe makes a still's thumbnails");
  Demuxer* const first = facts_ ? nullptr : demuxer.get();
  if (first != nullptr) {
    facts_.emplace(first->format(), first->video());
    tags_.emplace(first->format(), first->video(), keep_private_tags_);
    NoteNewTracks(*first);
    late_tracks_.clear();  // These came in time.
  }
  return ReadVideo(DisplayName(input), std::move(demuxer), reading, [this, first](OriginalPicture original) {
    latest_ = std::move(original);
    if (first != nullptr) NoteNewTracks(*first);
  });
}

void SourceVideo::NoteNewTracks(Demuxer& demuxer) {
  for (const AVFormatContext& container = demuxer.format(); known_tracks_ < container.nb_streams; ++known_tracks_) {
    const AVStream& stream = *container.streams[known_tracks_];
    if (IsAuxTrack(stream) && demuxer.GoesWithVideo(stream)) late_tracks_.emplace_back(stream);
    if (auto extra = ExtraTrack::Of(stream, demuxer)) extra_tracks_.push_back(*std::move(extra));
  }
}

absl::StatusOr<std::optional<TimedPicture>> SourceVideo::Next() {
  FOVEA_ASSIGN_OR_RETURN(std::optional<TimedPicture> next, reader_->Next());
  if (!next) return next;
  latest_.timed.time = next->time;
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::exchange(latest_, {}));
  return next;
}

std::optional<OriginalPicture> SourceVideo::Take(Timestamp time) {
  const std::lock_guard lock(mutex_);
  std::optional<OriginalPicture> found;
  for (; !waiting_.empty() && waiting_.front().timed.time <= time; waiting_.pop_front()) {
    if (waiting_.front().timed.time == time) found = std::move(waiting_.front());
  }
  return found;
}

void SourceVideo::Forget(Timestamp time) {
  const std::lock_guard lock(mutex_);
  std::erase_if(waiting_, [&](const OriginalPicture& original) { return original.timed.time == time; });
}

}  // namespace fovea
