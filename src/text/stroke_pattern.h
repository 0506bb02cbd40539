// Recognises a line of text in a later frame.
#pragma once

#include <optional>
#include <vector>

#include <opencv2/core/mat.hpp>

namespace fovea {

// The edges along a few rows through a line. Letters have the strongest edges there, so it depends little on what moves
// behind them, and a fade does not change it.
class StrokePattern {
 public:
  static constexpr int kMaxRows = 8, kMaxWidth = 384;
  static constexpr int64_t kMaxBytes = sizeof(int16_t) * kMaxRows * kMaxWidth;

  struct Sighting {
    cv::Point shift;  // From where the pattern was taken.
    float likeness;   // A correlation, up to 1.
  };

  StrokePattern() = default;
  StrokePattern(const cv::Mat1b& picture, const cv::Rect2f& box);

  // Looks in place, then near `expected`, then up to `reach` pixels from there. Nothing if other words are there now,
  // or none.
  std::optional<Sighting> Find(const cv::Mat1b& picture, cv::Point expected, int reach) const;

 private:
  float Likeness(const cv::Mat1b& picture, cv::Point shift) const;
  Sighting Climb(const cv::Mat1b& picture, Sighting from) const;

  cv::Point corner_;
  int row_step_ = 1;
  int span_ = 1;  // An edge is the difference to the pixel so far to the right and below.
  cv::Mat1s edges_;
};

}  // namespace fovea
