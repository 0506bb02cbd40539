#include "client/cli/drawing/overlay.h"

#include <algorithm>

#include <opencv2/core.hpp>

#include "client/cli/drawing/overlay_painter.h"
#include "fovea/base/status.h"
#include "fovea/frame/render.h"
#include "src/base/pending_file.h"
#include "src/frame/tiled_image.h"
#include "src/media/still/png_writer.h"
#include "src/media/write/writer.h"

namespace fovea {
namespace {

class StillOverlay : public OverlayWriter {
 public:
  explicit StillOverlay(PendingFile file) : file_(std::move(file)) {}

  absl::Status Write(const TimedPicture& frame, const OverlayMarks& marks) override {
    if (written_) return absl::FailedPreconditionError("the overlay of a still holds one picture");
    const cv::Size size = frame.picture.geometry.DisplaySize();
    const RowSource render = RenderRgbInBands(frame.picture);
    const cv::Matx34f bgr_to_rgb(0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0);
    const auto paint = OverlayPainter(bgr_to_rgb).ForBands(marks, size, size);
    const auto painted = [&](cv::Range rows) {
      cv::Mat3b band = render(rows);
      paint(band, rows.start);
      return band;
    };
    FOVEA_RETURN_IF_ERROR(WritePng(size, painted, std::bind_front(&PendingFile::Append, &file_)));
    written_ = true;
    return absl::OkStatus();
  }

  absl::Status Finish(const std::filesystem::path& name) override {
    return written_ ? file_.Commit(name)
                    : absl::FailedPreconditionError("cannot write the overlay: there is no picture");
  }

 private:
  PendingFile file_;
  bool written_ = false;
};

// The source's own colour matrix if browsers support it, which avoids converting every pixel.
ColorMatrix MatrixFor(const Picture& picture) {
  const bool rgb = picture.format == PixelFormat::kBgr || picture.format == PixelFormat::kRgb ||
                   picture.format == PixelFormat::kBgra;
  return !rgb && picture.color.matrix == ColorMatrix::kBt601 ? ColorMatrix::kBt601 : ColorMatrix::kBt709;
}

cv::Size Fitted(cv::Size size, cv::Size room) {
  const double scale = std::min(1.0 * room.width / size.width, 1.0 * room.height / size.height);
  return {std::max(1, cvRound(size.width * scale)), std::max(1, cvRound(size.height * scale))};
}

// Centres an I420 picture between black bars.
Picture WithBars(const Picture& picture, cv::Size size) {
  if (picture.size == size) return picture;
  Picture framed = {.format = picture.format, .size = size, .color = picture.color, .geometry = {.source_size = size}};
  const cv::Point chroma_corner((size.width - picture.size.width) / 4, (size.height - picture.size.height) / 4);
  for (size_t i = 0; const PlaneShape& shape : PlaneShapes(framed.format, size)) {
    framed.planes[i] = cv::Mat1b(shape.size, i == 0 ? 16 : 128);
    picture.planes[i].copyTo(framed.planes[i]({chroma_corner * (i == 0 ? 2 : 1), picture.planes[i].size()}));
    ++i;
  }
  return framed;
}

class VideoOverlay : public OverlayWriter {
 public:
  explicit VideoOverlay(std::unique_ptr<VideoWriter> video) : video_(std::move(video)) {}

  absl::Status Write(const TimedPicture& frame, const OverlayMarks& marks) override {
    const cv::Size display_size = frame.picture.geometry.DisplaySize();
    if (!painter_) {
      size_ = display_size;
      matrix_ = MatrixFor(frame.picture);
      display_p3_ = frame.picture.color.display_p3;
      painter_.emplace(BgrToYuv({.matrix = matrix_, .range = ColorRange::kLimited}));
    }
    Picture canvas = RenderI420(frame.picture, Fitted(display_size, size_), matrix_);
    canvas.color.display_p3 = display_p3_;
    painter_->Paint(marks, display_size, frame.time, canvas.planes);
    return video_->Write({WithBars(canvas, size_), frame.time});
  }

  absl::Status Finish(const std::filesystem::path& name) override { return video_->Finish(name); }
  std::vector<std::string> notes() const override { return video_->notes(); }

 private:
  const std::unique_ptr<VideoWriter> video_;
  // The first picture sets these.
  std::optional<OverlayPainter> painter_;
  cv::Size size_;
  ColorMatrix matrix_ = ColorMatrix::kBt709;
  bool display_p3_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<OverlayWriter>> OverlayWriter::Open(const std::filesystem::path& file,
                                                                   MediaReader& source, int threads, bool recording) {
  if (source.info().still) {
    FOVEA_ASSIGN_OR_RETURN(PendingFile pending, PendingFile::Create(file));
    return std::make_unique<StillOverlay>(std::move(pending));
  }
  FOVEA_ASSIGN_OR_RETURN(
      auto video,
      VideoWriter::Open(file, source.KeepSound(),
                        {.threads = threads, .recording = recording, .icc_profile = source.info().icc_profile}));
  return Into(std::move(video));
}

std::unique_ptr<OverlayWriter> OverlayWriter::Into(std::unique_ptr<VideoWriter> video) {
  return std::make_unique<VideoOverlay>(std::move(video));
}

}  // namespace fovea
