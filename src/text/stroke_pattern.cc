#include "src/text/stroke_pattern.h"

#include <algorithm>
#include <cmath>

namespace fovea {
namespace {

constexpr float kUnmoved = 0.97F;
constexpr float kSameWords = 0.6F;  // Other words in the same font reach about 0.3 at their best shift.

}  // namespace

StrokePattern::StrokePattern(const cv::Mat1b& picture, const cv::Rect2f& box)
    : span_(std::max(1, cvRound(box.height / 12))) {
  const cv::Rect inside = cv::Rect(box) & cv::Rect(0, 0, picture.cols - span_, picture.rows - span_);
  if (inside.empty()) return;
  row_step_ = cv::divUp(inside.height, kMaxRows);
  edges_.create(cv::divUp(inside.height, row_step_), std::min(inside.width, kMaxWidth));
  corner_ = {inside.x + (inside.width - edges_.cols) / 2, inside.y};
  for (int row = 0; row < edges_.rows; ++row) {
    const uint8_t* const from = &picture(corner_.y + row * row_step_, corner_.x);
    const uint8_t* const to = from + span_ * (picture.step + 1);
    std::transform(to, to + edges_.cols, from, edges_[row], std::minus());
  }
}

float StrokePattern::Likeness(const cv::Mat1b& picture, cv::Point shift) const {
  const cv::Point corner = corner_ + shift;
  const int first = std::max(0, -corner.x), count = std::min(edges_.cols, picture.cols - span_ - corner.x) - first;
  double products = 0, own_squares = 0, squares = 0;
  int compared = 0;
  for (int row = 0; row < edges_.rows && count > 0; ++row) {
    const int y = corner.y + row * row_step_;
    if (y < 0 || y + span_ >= picture.rows) continue;
    const int16_t* const own = &edges_(row, first);
    const uint8_t* const from = &picture(y, corner.x + first);
    const uint8_t* const to = from + span_ * (picture.step + 1);
    int own_sum = 0, sum = 0, product = 0, own_square = 0, square = 0;
#pragma omp simd reduction(+ : own_sum, sum, product, own_square, square)
    for (int x = 0; x < count; ++x) {
      const auto edge = static_cast<int16_t>(to[x] - from[x]);
      own_sum += own[x];
      sum += edge;
      product += own[x] * edge;
      own_square += own[x] * own[x];
      square += edge * edge;
    }
    // Without each row's mean, since any words share their baseline and the rim of their panel.
    products += product - 1.0 * own_sum * sum / count;
    own_squares += own_square - 1.0 * own_sum * own_sum / count;
    squares += square - 1.0 * sum * sum / count;
    compared += count;
  }
  if (2 * compared < edges_.size().area()) return 0;
  return static_cast<float>(products / std::sqrt(own_squares * squares + 1));
}

StrokePattern::Sighting StrokePattern::Climb(const cv::Mat1b& picture, Sighting from) const {
  for (int steps = 0; steps < 8 && from.likeness < kUnmoved; ++steps) {
    const cv::Point centre = from.shift;
    for (const cv::Point step : {cv::Point(-1, 0), {1, 0}, {0, -1}, {0, 1}}) {
      if (const float likeness = Likeness(picture, centre + step); likeness > from.likeness)
        from = {centre + step, likeness};
    }
    if (from.shift == centre) break;
  }
  return from;
}

std::optional<StrokePattern::Sighting> StrokePattern::Find(const cv::Mat1b& picture, cv::Point expected,
                                                           int reach) const {
  Sighting best = {{}, Likeness(picture, {})};
  const auto consider = [&](cv::Point shift) {
    if (const float likeness = Likeness(picture, shift); likeness > best.likeness) best = {shift, likeness};
  };
  if (expected != cv::Point()) consider(expected);
  best = Climb(picture, best);
  if (best.likeness >= kSameWords) return best;

  // Tickers and credits move along an axis, and may be fast. What the camera moves is followed less far.
  for (int far = -reach; far <= reach; far += span_) {
    consider(expected + cv::Point(far, 0));
    consider(expected + cv::Point(0, far));
  }
  for (int y = -5; y <= 5; y += 2) {
    for (int x = -5; x <= 5; x += 2) consider(expected + span_ * cv::Point(x, y));
  }
  best = Climb(picture, best);
  return best.likeness >= kSameWords ? std::optional(best) : std::nullopt;
}

}  // namespace fovea
