#include "src/text/text_finder.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>

#include "fovea/base/status.h"

namespace fovea {
namespace {

cv::Rect2f ScaledBox(const cv::Rect2f& box, cv::Size2f from, cv::Size2f to) {
  const float x = to.width / from.width, y = to.height / from.height;
  return cv::Rect2f(box.x * x, box.y * y, box.width * x, box.height * y) & cv::Rect2f({}, to);
}

}  // namespace

absl::Status TextFinderOptions::Validate() const {
  if (min_score && !(*min_score >= 0 && *min_score <= 1))
    return InvalidArgument("text.min_score is {}; it must be from 0 to 1", *min_score);
  if (smallest_line && !(*smallest_line >= kMinSmallestLine && *smallest_line <= 1))
    return InvalidArgument("smallest_line is {}; it must be from {} to 1", *smallest_line, kMinSmallestLine);
  return absl::OkStatus();
}

TextFinder::TextFinder(const TextDetector& detector, const TextFinderOptions& options)
    : detector_(&detector), min_score_(options.min_score.value_or(detector.default_min_score())), tracker_(min_score_) {
  while (options.smallest_line.value_or(1) * static_cast<float>(LongSide(detail_)) < detector.smallest_line())
    detail_ = static_cast<Detail>(static_cast<int>(detail_) + 1);
}

TextFinder::Work TextFinder::Plan(const FrameWindow& window) {
  constexpr double kRounding = 0.002;  // Of time stamps.
  const double now = Seconds(window.current->time());
  const bool key_frame = window.earlier.empty() || now - last_keyframe_ >= kKeyframeSeconds - kRounding;
  if (key_frame) last_keyframe_ = now;
  return {.key_frame = key_frame};
}

std::vector<TextLine> TextFinder::Search(const cv::Mat1b& picture) const {
  // A small picture's lines are legible at fewer pixels than the detector needs.
  constexpr int kLeastSide = 640;
  const double factor = std::min(2.0, 1.0 * kLeastSide / std::max(picture.cols, picture.rows));
  const float weakest = LineTracker::WeakestUsefulScore(min_score_);
  if (factor <= 1) return detector_->Detect(picture, weakest);
  cv::Mat1b enlarged;
  cv::resize(picture, enlarged, {}, factor, factor, cv::INTER_CUBIC);
  std::vector<TextLine> lines = detector_->Detect(enlarged, weakest);
  for (TextLine& line : lines) line.box = ScaledBox(line.box, enlarged.size(), picture.size());
  return lines;
}

void TextFinder::Measure(const FrameWindow& window, Work& work) const {
  if (work.key_frame) work.detections = Search(window.current->DetailedGray(detail_));
}

std::vector<TextLine> TextFinder::Update(const FrameWindow& window, const Work& work) {
  if (window.earlier.empty()) tracker_.StartShot();
  if (work.key_frame) searched_between_ = false;
  if (tracker_.empty() && work.detections.empty()) return {};

  const Frame& frame = *window.current;
  const cv::Mat1b& picture = frame.DetailedGray(detail_);
  // A sender may shrink only some of its frames.
  if (std::exchange(tracked_size_, picture.size()) != picture.size()) tracker_.StartShot();
  const bool caption_ended =
      !window.earlier.empty() && tracker_.Follow(picture, Seconds(frame.time()) - Seconds(window.earlier[0]->time()));
  if (work.key_frame) {
    tracker_.Correct(picture, work.detections, /*trusted=*/window.earlier.empty());
  } else if (caption_ended && !std::exchange(searched_between_, true)) {
    tracker_.Correct(picture, Search(picture), /*trusted=*/false);
  }

  std::vector<TextLine> lines = tracker_.Lines();
  for (TextLine& line : lines) line.box = ScaledBox(line.box, picture.size(), frame.display_size());
  std::erase_if(lines, [](const TextLine& line) { return line.box.width < 1 || line.box.height < 1; });
  std::ranges::stable_sort(lines, {}, [](const TextLine& line) { return std::pair(line.box.y, line.box.x); });
  return lines;
}

}  // namespace fovea
