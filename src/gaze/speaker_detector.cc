#include "src/gaze/speaker_detector.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "fovea/frame/map.h"

namespace fovea {
namespace {

constexpr int kFaceCells = 32;  // Across a face's box, and down.
const cv::Rect kEyesAndNose(4, 4, 24, 16);

Map FaceCells(const cv::Mat1b& part) {
  cv::Mat1b small;
  cv::resize(part, small, {kFaceCells, kFaceCells}, 0, 0,
             part.cols > 2 * kFaceCells ? cv::INTER_AREA : cv::INTER_LINEAR);
  Map cells;
  small.convertTo(cells, CV_32F);
  return cells;
}

// `before`, shifted by steps of Lucas and Kanade so that its eyes and nose lie on those of `after`.
Map WithHeadHeldStill(const Map& before, const Map& after, const Map& across, const Map& down) {
  constexpr int kSteps = 3;
  constexpr double kDamping = 10, kFarthest = 4, kMiddle = (kFaceCells - 1) / 2.0;
  const Map x = across(kEyesAndNose).clone(), y = down(kEyesAndNose).clone();
  const cv::Matx22d inverse = cv::Matx22d(x.dot(x) + kDamping, x.dot(y), x.dot(y), y.dot(y) + kDamping).inv();
  Map shifted = before.clone(), error;
  cv::Vec2d shift;
  for (int step = 0; step < kSteps; ++step) {
    cv::subtract(after(kEyesAndNose), shifted(kEyesAndNose), error);
    shift += inverse * cv::Vec2d(x.dot(error), y.dot(error));
    shift = {std::clamp(shift[0], -kFarthest, kFarthest), std::clamp(shift[1], -kFarthest, kFarthest)};
    cv::getRectSubPix(before, before.size(), cv::Point2d(kMiddle + shift[0], kMiddle + shift[1]), shifted);
  }
  return shifted;
}

std::optional<float> MouthMovement(const Face& displayed, const Frame& earlier, const Frame& later) {
  constexpr int kMinSide = 8;
  constexpr double kStillMouth = 0.02;  // In cells a frame. Less is noise.
  constexpr double kTurnPenalty = 5;    // A turning head changes everywhere, so its mouth counts less.
  const cv::Size2f view = later.size(View::k352), display = later.display_size();
  const Face face = MoveFace(displayed, {view.width / display.width, view.height / display.height});
  const cv::Rect box = cv::Rect(face.box) & cv::Rect({}, later.size(View::k352));
  if (std::min(box.width, box.height) < kMinSide) return std::nullopt;

  const Map after = FaceCells(later.Gray(View::k352)(box));
  Map across, down, slope, change;
  cv::Sobel(after, across, CV_32F, 1, 0, 3, 1.0 / 8);
  cv::Sobel(after, down, CV_32F, 0, 1, 3, 1.0 / 8);
  cv::magnitude(across, down, slope);
  cv::absdiff(after, WithHeadHeldStill(FaceCells(earlier.Gray(View::k352)(box)), after, across, down), change);
  const auto movement = [&](cv::Rect part) { return cv::mean(change(part))[0] / (cv::mean(slope(part))[0] + 1); };

  const cv::Point at = (face.mouth - cv::Point2f(box.tl())) * kFaceCells;
  const cv::Rect mouth(std::clamp(at.x / box.width, 7, 25) - 7, std::clamp(at.y / box.height, 20, 27) - 4, 14, 9);
  const double rest = movement(kEyesAndNose);
  return static_cast<float>(std::log(std::max(movement(mouth) - rest, 0.0) / (1 + kTurnPenalty * rest) + kStillMouth));
}

}  // namespace

std::vector<std::optional<float>> SpeakerDetector::Update(const FrameWindow& window,
                                                          std::span<const TrackedFace> faces) {
  constexpr double kShortestStep = 0.028;  // Seconds. Faster video is measured across two frames.
  constexpr double kMemorySeconds = 0.5;
  constexpr size_t kMaxFaces = 16;
  std::vector<std::optional<float>> talk(faces.size());
  if (window.earlier.empty() || faces.size() < 2) {
    talks_.clear();
    return talk;
  }
  const double now = Seconds(window.current->time()), step = now - last_seconds_;
  const bool measures = talks_.empty() || step >= kShortestStep;
  if (measures) last_seconds_ = now;
  const bool fast = now - Seconds(window.earlier.front()->time()) < kShortestStep;
  const Frame& earlier = fast ? *window.earlier.back() : *window.earlier.front();
  const auto kept = static_cast<float>(std::exp(-std::max(step, 0.0) / kMemorySeconds));

  std::map<uint32_t, Talk> talks;
  for (size_t i = 0; i < std::min(faces.size(), kMaxFaces); ++i) {
    Talk& mean = talks[faces[i].id] = talks_[faces[i].id];
    if (const auto movement = measures ? MouthMovement(faces[i].face, earlier, *window.current) : std::nullopt) {
      mean = {kept * mean.sum + *movement, kept * mean.weight + 1};
    }
    if (mean.weight > 0) talk[i] = mean.sum / mean.weight;
  }
  talks_ = std::move(talks);
  return talk;
}

}  // namespace fovea
