#include "fovea/media/reader.h"

#include "fovea/base/status.h"
#include "src/media/plain_still.h"
#include "src/media/video_reader.h"

namespace fovea {
namespace {

using MaybePicture = std::optional<TimedPicture>;

class DecodedStillReader : public MediaReader {
 public:
  explicit DecodedStillReader(Picture picture) : picture_(TimedPicture{std::move(picture)}) {}

  const MediaInfo& info() const override { return info_; }
  absl::StatusOr<MaybePicture> Next() override { return std::exchange(picture_, std::nullopt); }

 private:
  const MediaInfo info_ = {.still = true};
  MaybePicture picture_;
};

class StillReader : public MediaReader {
 public:
  StillReader(std::string name, std::unique_ptr<Demuxer> demuxer, const DecoderOptions& decoding)
      : name_(std::move(name)), demuxer_(std::move(demuxer)), decoding_(decoding) {}

  const MediaInfo& info() const override { return demuxer_->info(); }

  absl::StatusOr<MaybePicture> Next() override {
    if (std::exchange(done_, true)) return std::nullopt;
    const Owned<AVPacket> packet = demuxer_->Next();
    if (!packet && absl::IsCancelled(demuxer_->ending())) return std::nullopt;
    absl::StatusOr<Picture> picture =
        DecodeSingle(*demuxer_->video().codecpar, packet ? *packet : *NewPacket(), decoding_);
    if (picture.ok()) return TimedPicture{*std::move(picture)};
    if (!absl::IsInvalidArgument(picture.status())) return WithContext(picture.status(), name_);
    return Error(absl::StatusCode::kDataLoss, "{}: {}; get the file again", name_, Message(picture.status()));
  }

 private:
  const std::string name_;
  const std::unique_ptr<Demuxer> demuxer_;
  const DecoderOptions decoding_;
  bool done_ = false;
};

absl::StatusOr<std::unique_ptr<MediaReader>> OpenReader(const std::string& input, const ReaderOptions& options) {
  if (auto still = ReadPlainStill(input, options.limits))
    return std::make_unique<DecodedStillReader>(*std::move(still));
  FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<Demuxer> demuxer, Demuxer::Open(input, options));
  if (!demuxer->info().still) return ReadVideo(DisplayName(input), std::move(demuxer), options);
  const DecoderOptions decoding = DecodingOf(*demuxer, options);
  FOVEA_RETURN_IF_ERROR(PictureDecoder::Open(*demuxer->video().codecpar, decoding).status());
  return std::make_unique<StillReader>(DisplayName(input), std::move(demuxer), decoding);
}

}  // namespace

absl::StatusOr<std::unique_ptr<MediaReader>> MediaReader::Open(const std::string& input, const ReaderOptions& options) {
  absl::StatusOr<std::unique_ptr<MediaReader>> reader = OpenReader(input, options);
  if (!reader.ok()) return WithContext(reader.status(), DisplayName(input));
  return reader;
}

}  // namespace fovea
