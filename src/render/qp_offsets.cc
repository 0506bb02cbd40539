#include "src/render/qp_offsets.h"

#include <cmath>
#include <numbers>

#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

constexpr double kFadeSeconds = 0.15;  // A neighbouring frame counts less by a factor of e for each of these.
constexpr double kReachSeconds = 3 * kFadeSeconds;
constexpr size_t kReachFrames = 60;
constexpr double kBlurShare = 0.03;    // Of the longer side. It allows for the prediction's error.
constexpr double kMinWeight = 0.1;     // Of the mean. Somebody may look anywhere.
constexpr double kBackdropOffset = 6;  // At a strength of 1. Blocks would show in a smooth backdrop with more.

// Each pane counts by its share of the output.
double MeanShown(const Map& weight, cv::Size picture, const Composition& shown) {
  const double across = 1.0 * weight.cols / picture.width, down = 1.0 * weight.rows / picture.height;
  double sum = 0, area = 0;
  for (const auto& [part, output] : shown.panes) {
    const cv::Rect cells(cv::Point(cvFloor(part.x * across), cvFloor(part.y * down)),
                         cv::Point(cvCeil(part.br().x * across), cvCeil(part.br().y * down)));
    sum += output.area() * cv::mean(weight(cells & cv::Rect({}, weight.size())))[0];
    area += output.area();
  }
  return sum / area;
}

// The encoder's rate-distortion multiplier doubles every three QP steps. So the gaze-weighted error is least if each
// doubling of the weight lowers the QP by three.
cv::Mat1f OffsetsFor(const Map& density, const FrameSaliency& frame, const Composition& shown, double strength) {
  Map weight;
  cv::GaussianBlur(density, weight, {}, kBlurShare * std::max(density.cols, density.rows));
  weight += 1e-12;  // Panes that hold no density get no offsets.
  const double mean = MeanShown(weight, frame.display_size, shown);
  weight.convertTo(weight, CV_32F, (1 - kMinWeight) / mean, kMinWeight);
  cv::log(weight, weight);
  return weight * (-3 * strength / std::numbers::ln2);
}

}  // namespace

void QpOffsetFilter::Add(FrameSaliency frame, Composition shown) {
  if (!frames_.empty() && frames_.back().density.size() != frame.density.size()) frame.starts_shot = true;
  frames_.push_back({std::move(frame), std::move(shown)});
}

bool QpOffsetFilter::InReach(size_t other) const {
  return std::max(other, next_) - std::min(other, next_) <= kReachFrames &&
         std::abs(Seconds(frames_[other].time - frames_[next_].time)) <= kReachSeconds;
}

Map QpOffsetFilter::SmoothedDensity() const {
  Map sum = Map::zeros(frames_[next_].density.size());
  for (size_t i = 0; i < frames_.size() && InReach(i); ++i) {
    if (i > next_ && (frames_[i].starts_shot || !look_ahead_)) break;
    const double apart = std::abs(Seconds(frames_[i].time - frames_[next_].time));
    cv::scaleAdd(frames_[i].density, std::exp(-apart / kFadeSeconds), sum, sum);
  }
  return sum;
}

std::optional<FrameRoi> QpOffsetFilter::Take() {
  if (next_ == frames_.size() || (look_ahead_ && !ended_ && InReach(frames_.size() - 1))) return std::nullopt;
  for (; next_ > 0 && (frames_[next_].starts_shot || !InReach(0)); --next_) frames_.pop_front();
  const ShownFrame& frame = frames_[next_];
  FrameRoi roi = {frame.time, frame.shown, OffsetsFor(SmoothedDensity(), frame, frame.shown, strength_),
                  static_cast<float>(kBackdropOffset * strength_)};
  ++next_;
  return roi;
}

}  // namespace fovea
