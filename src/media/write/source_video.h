#pragma once

#include <deque>
#include <mutex>

#include "src/media/net/reconnect.h"
#include "src/media/read/video_reader.h"
#include "src/media/tags/source_facts.h"
#include "src/media/tags/source_tags.h"
#include "src/media/write/loss_report.h"

namespace fovea {

// The input of a transcoder, through all its connections. The original of each picture that it gives waits until it is
// taken or forgotten, which other threads may do. KeepSound() keeps every track of sound and subtitles.
class SourceVideo : public MediaReader {
 public:
  // InvalidArgument for a still, whose picture then goes to `still` unless that is null.
  static absl::StatusOr<std::unique_ptr<SourceVideo>> Open(const std::string& input, const ReaderOptions& reading,
                                                           const ReconnectOptions& reconnecting, bool keep_private_tags,
                                                           std::optional<Picture>* still);

  const MediaInfo& info() const override { return reader_->info(); }
  std::shared_ptr<AuxTracks> KeepSound() override { return reader_->KeepSound(); }
  void Listen() override { reader_->Listen(); }
  absl::StatusOr<std::optional<TimedPicture>> Next() override;

  // It forgets the earlier ones.
  std::optional<OriginalPicture> Take(Timestamp time);
  void Forget(Timestamp time);

  // These describe the first connection. The lists grow while it is read.
  const SourceFacts& facts() const { return *facts_; }
  const SourceTags& tags() const { return *tags_; }
  const std::vector<ExtraTrack>& extra_tracks() const { return extra_tracks_; }
  const std::vector<AuxTrack>& late_tracks() const { return late_tracks_; }

 private:
  SourceVideo(bool keep_private_tags, std::optional<Picture>* still)
      : keep_private_tags_(keep_private_tags), still_(still) {}

  absl::StatusOr<std::unique_ptr<MediaReader>> Connect(const std::string& input, const ReaderOptions& reading);
  void NoteNewTracks(Demuxer& demuxer);

  const bool keep_private_tags_;
  std::optional<Picture>* const still_;
  std::optional<SourceFacts> facts_;
  std::optional<SourceTags> tags_;
  unsigned known_tracks_ = 0;
  std::vector<ExtraTrack> extra_tracks_;
  std::vector<AuxTrack> late_tracks_;
  OriginalPicture latest_;  // On its connection's clock.
  std::mutex mutex_;
  std::deque<OriginalPicture> waiting_;
  std::unique_ptr<MediaReader> reader_;
};

}  // namespace fovea
