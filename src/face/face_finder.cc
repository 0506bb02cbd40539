#include "src/face/face_finder.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "src/frame/tiled_image.h"

namespace fovea {
namespace {

Detail DetailForFaces(const FaceDetector& detector, std::optional<float> smallest_face) {
  Detail detail = Detail::k704;
  while (smallest_face && detail < Detail::k11264 &&
         *smallest_face * static_cast<float>(LongSide(detail)) < detector.smallest_face()) {
    detail = static_cast<Detail>(static_cast<int>(detail) + 1);
  }
  return detail;
}

}  // namespace

absl::Status FaceFinderOptions::Validate() const {
  for (const auto& [name, value] : {std::pair("min_score", min_score), {"smallest_face", smallest_face}}) {
    if (value && !(*value >= 0 && *value <= 1))
      return InvalidArgument("{} is {}; it must be from 0 to 1", name, *value);
  }
  return absl::OkStatus();
}

FaceFinder::FaceFinder(std::shared_ptr<const FaceDetector> detector, const FaceFinderOptions& options)
    : detector_(std::move(detector)),
      options_(options),
      min_score_(options.min_score.value_or(detector_->default_min_score())),
      detail_(DetailForFaces(*detector_, options.smallest_face)),
      tracker_(min_score_, detail_) {}

FaceFinder::Work FaceFinder::Plan(const FrameWindow& window) {
  constexpr double kMaxGapSeconds = 0.1;
  const double now = Seconds(window.current->time());
  // The next frame is expected after the longest of the recent intervals.
  double interval = 0;
  double later = now;
  for (const auto& frame : window.earlier) {
    interval = std::max(interval, later - Seconds(frame->time()));
    later = Seconds(frame->time());
  }
  // A tenth of an interval allows for rounded time stamps. A new face appears one interval after a keyframe at the
  // earliest.
  const bool key_frame = window.earlier.empty() || now + 0.9 * interval - last_keyframe_ > kMaxGapSeconds;
  if (key_frame) last_keyframe_ = now;
  return {.key_frame = key_frame};
}

void FaceFinder::Measure(const FrameWindow& window, Work& work) const {
  if (!work.key_frame) return;
  const Frame& frame = *window.current;
  const std::optional<TiledImage> tiles = detail_ > Detail::k1408 ? frame.DetailedTiles(detail_) : std::nullopt;
  const cv::Size pixels = tiles ? tiles->size() : frame.DetailedBgr(detail_).size();
  const cv::Size2f size = pixels, display = frame.display_size();
  const FaceSearch search = {
      .min_score = window.earlier.empty() ? min_score_ : FaceTracker::WeakestUsefulScore(min_score_),
      .smallest_face = options_.smallest_face.value_or(0) * std::max(size.width, size.height)};
  std::vector<Face> faces =
      tiles ? detector_->DetectInTiles(*tiles, search) : detector_->Detect(frame.DetailedBgr(detail_), search);
  std::erase_if(faces, [&](const Face& face) { return WholePixelBox(face.box, pixels).empty(); });
  const auto* spiking = options_.explain ? dynamic_cast<const RankOrderDetector*>(detector_.get()) : nullptr;
  if (spiking != nullptr)
    work.firing = spiking->Explain(frame.DetailedBgr(detail_), faces.empty() ? nullptr : faces.data());
  for (Face& face : faces) face = MoveFace(face, {display.width / size.width, display.height / size.height});
  work.detections = std::move(faces);
}

std::vector<TrackedFace> FaceFinder::Update(const FrameWindow& window, const Work& work, cv::Point2f turn) {
  return tracker_.Update(window, work.detections, turn);
}

cv::Rect WholePixelBox(const cv::Rect2f& box, cv::Size picture) { return cv::Rect(box) & cv::Rect({}, picture); }

}  // namespace fovea
