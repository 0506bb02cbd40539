#include "src/media/write/writer.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "src/media/tags/source_facts.h"
#include "src/media/write/mp4_file.h"
#include "src/media/write/picture_encoder.h"

namespace fovea {
namespace {

EncoderSettings LowMemorySettings(const WriterOptions& options) {
  constexpr int kMaxEncoderThreads = 3;
  // Each frame that waits in the encoder takes 6 MiB at 1080p.
  return {.preset = options.preset,
          .crf = static_cast<double>(options.crf),
          .threads = std::clamp(options.threads, 1, kMaxEncoderThreads),
          .parameters = {{"bframes", "0"}, {"rc-lookahead", "2"}, {"sync-lookahead", "0"}}};
}

class Mp4Writer : public VideoWriter {
 public:
  Mp4Writer(std::unique_ptr<Mp4File> file, std::shared_ptr<AuxTracks> sound, const WriterOptions& options)
      : settings_(LowMemorySettings(options)), sound_(std::move(sound)), file_(std::move(file)) {
    AddIccProfile(options.icc_profile, file_->video());
    if (!sound_) return;
    // The pictures are worth having without a sound that cannot be decoded.
    const absl::Status added = file_->AddTrack(sound_->tracks().front(), {.goal = TrackGoal::kBrowserCompatible});
    if (!added.ok()) NoteSilence(Message(added));
  }

  std::vector<std::string> notes() const override { return notes_; }

  absl::Status Write(const TimedPicture& timed) override {
    if (!encoder_) {
      size_ = timed.picture.size;
      color_ = timed.picture.color;
    }
    FOVEA_RETURN_IF_ERROR(Check(timed));
    last_time_ = timed.time;
    Owned<AVFrame> frame = EvenFrame(timed);
    if (!encoder_) {
      FOVEA_ASSIGN_OR_RETURN(PictureEncoder encoder, PictureEncoder::Open(*frame, settings_));
      FOVEA_RETURN_IF_ERROR(file_->Start(encoder.codec(), sound_, /*delay=*/0, /*duration=*/std::nullopt));
      encoder_ = std::move(encoder);
    }
    return Advance(std::move(frame));
  }

  absl::Status Finish(const std::filesystem::path& name) override {
    if (!encoder_) return absl::FailedPreconditionError("cannot write the video: there is no picture");
    FOVEA_RETURN_IF_ERROR(Advance(nullptr));
    encoder_.reset();
    FOVEA_RETURN_IF_ERROR(file_->Finish());
    for (const AuxTrackWriter& track : file_->tracks()) {
      if (track.is_undecodable()) {
        NoteSilence("none of it can be decoded");
      } else if (std::optional<std::string> damage = track.Damage()) {
        notes_.push_back(*std::move(damage));
      }
    }
    return file_->Commit(name);
  }

 private:
  void NoteSilence(std::string_view reason) {
    notes_.push_back(fmt::format("the video is written without {}: {}", sound_->tracks().front().Name(), reason));
  }

  absl::Status Check(const TimedPicture& timed) const {
    if (timed.picture.format != PixelFormat::kI420 || timed.picture.size != size_ || timed.picture.color != color_) {
      return InvalidArgument("every picture of a video must be I420, with the first one's size and colour space");
    }
    if (last_time_ && timed.time <= *last_time_) {
      return InvalidArgument("times must rise, but {} s follows {} s", Seconds(timed.time), Seconds(*last_time_));
    }
    return absl::OkStatus();
  }

  absl::Status Advance(Owned<AVFrame> frame) {
    FOVEA_ASSIGN_OR_RETURN(Packets packets, encoder_->Encode(std::move(frame)));
    return file_->Write(std::move(packets));
  }

  const EncoderSettings settings_;
  const std::shared_ptr<AuxTracks> sound_;
  const std::unique_ptr<Mp4File> file_;
  std::optional<PictureEncoder> encoder_;  // Set from the first picture to Finish().
  cv::Size size_;
  ColorSpace color_;
  std::optional<Timestamp> last_time_;
  std::vector<std::string> notes_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<VideoWriter>> VideoWriter::Open(const std::filesystem::path& file,
                                                               std::shared_ptr<AuxTracks> sound,
                                                               const WriterOptions& options) {
  FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<Mp4File> mp4, Mp4File::Create(file, options.recording));
  return std::make_unique<Mp4Writer>(std::move(mp4), std::move(sound), options);
}

}  // namespace fovea
