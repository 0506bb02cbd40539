#include "fovea/media/reader.h"

#include "fovea/base/status.h"
#include "src/media/read/decode.h"
#include "src/media/read/video_reader.h"
#include "src/media/still/formats.h"

namespace fovea {
namespace {

using MaybePicture = std::optional<TimedPicture>;

class StillReader : public MediaReader {
 public:
  // Nothing if reading was stopped.
  using Decoding = std::function<absl::StatusOr<MaybePicture>()>;

  StillReader(std::string name, Decoding decode) : name_(std::move(name)), decode_(std::move(decode)) {}

  const MediaInfo& info() const override { return info_; }

  absl::StatusOr<MaybePicture> Next() override {
    if (!decode_) return std::nullopt;
    absl::StatusOr<MaybePicture> picture = std::exchange(decode_, nullptr)();  // The file's bytes go with it.
    return picture.ok() ? picture : WithContext(picture.status(), name_);
  }

 private:
  const MediaInfo info_ = {.still = true};
  const std::string name_;
  Decoding decode_;
};

absl::StatusOr<MaybePicture> DecodeStillFile(std::string_view bytes, const FrameLimits& limits) {
  FOVEA_ASSIGN_OR_RETURN(OpenStill still, OpenStill::Of(bytes));
  FOVEA_ASSIGN_OR_RETURN(Picture picture, still.Next(limits));
  return TimedPicture{std::move(picture)};
}

absl::StatusOr<std::unique_ptr<MediaReader>> OpenReader(const std::string& input, const ReaderOptions& options) {
  if (std::optional<StillFile> file = ReadStillFile(input, kMaxStillFileBytes)) {
    return std::make_unique<StillReader>(DisplayName(input),
                                         std::bind_front(DecodeStillFile, std::move(file->bytes), options.limits));
  }
  FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<Demuxer> demuxer, Demuxer::Open(input, options));
  if (!demuxer->info().still) return ReadVideo(DisplayName(input), std::move(demuxer), options);
  if (const AVCodecID codec = demuxer->video().codecpar->codec_id; avcodec_find_decoder(codec) == nullptr) {
    return UnsupportedStill("picture", avcodec_get_name(codec));
  }
  return std::make_unique<StillReader>(DisplayName(input), [demuxer = std::shared_ptr(std::move(demuxer)), options] {
    return DecodeOnlyPacket(*demuxer, options);
  });
}

}  // namespace

absl::StatusOr<MaybePicture> DecodeOnlyPacket(Demuxer& demuxer, const ReaderOptions& options) {
  const Owned<AVPacket> packet = demuxer.Next();
  if (!packet && absl::IsCancelled(demuxer.ending())) return std::nullopt;
  if (!packet) return absl::DataLossError("it is truncated: it holds no picture; get the file again");
  if (FindStillFormat(Bytes(*packet)) != nullptr) return DecodeStillFile(Bytes(*packet), options.limits);

  // libav knows some more formats, such as JPEG 2000 and OpenEXR.
  absl::StatusOr<Picture> picture = DecodeSingle(*demuxer.video().codecpar, *packet, DecodingOf(demuxer, options));
  if (picture.ok()) return TimedPicture{*std::move(picture)};
  if (!absl::IsInvalidArgument(picture.status())) return picture.status();
  return InvalidArgument("FFmpeg cannot decode this {} picture; if a viewer shows it, export it as a JPEG or PNG",
                         avcodec_get_name(demuxer.video().codecpar->codec_id));
}

absl::StatusOr<std::unique_ptr<MediaReader>> MediaReader::Open(const std::string& input, const ReaderOptions& options) {
  absl::StatusOr<std::unique_ptr<MediaReader>> reader = OpenReader(input, options);
  if (!reader.ok()) return WithContext(reader.status(), DisplayName(input));
  return reader;
}

}  // namespace fovea
