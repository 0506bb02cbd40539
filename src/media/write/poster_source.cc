#include "src/media/write/poster_source.h"

#include "fovea/base/status.h"
#include "src/media/libav/convert.h"
#include "src/media/write/frame_fitter.h"
#include "src/media/write/source_video.h"

namespace fovea {
namespace {

class VideoPosterSource : public PosterSource {
 public:
  explicit VideoPosterSource(std::unique_ptr<SourceVideo> video) : video_(std::move(video)) {}

  absl::StatusOr<std::optional<Timestamp>> Next() override {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> next, video_->Next());
    if (!next) return std::nullopt;
    current_ = video_->Take(next->time).value();
    return next->time;
  }

  absl::StatusOr<Picture> Current() override {
    const Picture& picture = current_.timed.picture;
    if (picture.color.transfer == Transfer::kSdr) return picture;
    const cv::Size display = picture.geometry.DisplaySize();
    FrameFitter fitter(current_, {display.width + display.width % 2, display.height + display.height % 2},
                       /*tone_map=*/true);
    FOVEA_ASSIGN_OR_RETURN(Owned<AVFrame> frame, fitter.Fit({current_.timed, CloneFrame(*current_.frame)},
                                                            Composition::PlainCut({{}, display})));
    return PixelConverter().Convert(std::move(frame));
  }

 private:
  const std::unique_ptr<SourceVideo> video_;
  OriginalPicture current_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<PosterSource>> PosterSource::Open(const std::string& input,
                                                                 const ReaderOptions& reading) {
  FOVEA_ASSIGN_OR_RETURN(auto video, SourceVideo::Open(input, reading, {.retry_seconds = 0},
                                                       /*keep_private_tags=*/false, /*still=*/nullptr));
  return std::make_unique<VideoPosterSource>(std::move(video));
}

}  // namespace fovea
