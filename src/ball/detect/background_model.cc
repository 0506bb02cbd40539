#include "src/ball/detect/background_model.h"

namespace fovea {
namespace {

// Comparisons read one pixel past each side.
void RepeatBorder(cv::Mat1b& plane) {
  for (int y = 0; y < plane.rows; ++y) {
    uint8_t* row = plane[y];
    row[-1] = row[0], row[plane.cols] = row[plane.cols - 1];
  }
  std::copy_n(plane[0], plane.cols, plane[0] - plane.step[0]);
  std::copy_n(plane[plane.rows - 1], plane.cols, plane[plane.rows - 1] + plane.step[0]);
}

}  // namespace

BackgroundModel::BackgroundModel(const cv::Mat3b& first)
    : picture_(ColourPlanes::Blank(first.size())),
      estimate_(ColourPlanes::Blank(first.size())),
      age_(PaddedPlane(first.size())),
      change_(PaddedPlane(first.size())) {
  estimate_.Fill(first);
}

void BackgroundModel::Compare(const cv::Mat3b& bgr, const Similarity& moved) {
  picture_.Fill(bgr);
  if (moved.shift != cv::Point2d() || moved.linear != cv::Point2d(1, 0)) CompensateMotion(moved);
  for (cv::Mat1b& plane : estimate_.planes) RepeatBorder(plane);
  for (int y = 0; y < bgr.rows; ++y) {
    CompareWithBackground(picture_.Rows(y), estimate_.Rows(y), static_cast<ptrdiff_t>(change_.step[0]), bgr.cols,
                          change_[y]);
  }
  EstimateNoise();
}

// A camera turns and zooms so little between frames that each tile just shifts. What comes into view is background.
void BackgroundModel::CompensateMotion(const Similarity& moved) {
  constexpr int kTile = 32;
  if (spare_age_.empty()) spare_estimate_ = ColourPlanes::Blank(size()), spare_age_ = PaddedPlane(size());
  const Similarity back = moved.Inverse();
  const cv::Rect whole({}, size());
  const auto stride = static_cast<ptrdiff_t>(age_.step[0]);
  spare_age_ = 0;
  ForPixels(whole, kTile, [&](cv::Point corner) {
    const cv::Point2d middle = corner + cv::Point(kTile / 2, kTile / 2);
    const cv::Point sixteenths = (back(middle) - middle) * 16, shift(sixteenths.x >> 4, sixteenths.y >> 4);
    const cv::Rect tile = cv::Rect(corner, cv::Size(kTile, kTile)) & whole;
    const cv::Rect known = tile & cv::Rect(-shift, size() - cv::Size(1, 1));
    if (!known.empty()) {
      const int right = sixteenths.x & 15, down = sixteenths.y & 15;
      const cv::Point to = known.tl(), from = to + shift;
      for (int i = 0; i < 3; ++i) {
        ShiftTile(&estimate_.planes[i](from), stride, known.width, known.height, right, down,
                  &spare_estimate_.planes[i](to));
      }
      ShiftTile(&age_(from), stride, known.width, known.height, right / 8 * 16, down / 8 * 16, &spare_age_(to));
    }
    if (known == tile) return;
    ForPixels(tile, 1, [&](cv::Point p) {
      if (known.contains(p)) return;
      for (int i = 0; i < 3; ++i) spare_estimate_.planes[i](p) = picture_.planes[i](p);
    });
  });
  std::swap(estimate_, spare_estimate_);
  std::swap(age_, spare_age_);
}

void BackgroundModel::EstimateNoise() {
  constexpr int kMinThreshold = 6;
  constexpr int kMaxNoise = 5;
  std::array<int, 256> counts = {};
  int total = 0;
  ForPixels({{}, size()}, StepFor(static_cast<float>(size().width + size().height), 80),
            [&](cv::Point p) { ++counts[change_(p)], ++total; });
  int median = 0;
  for (int below = counts[0]; 2 * below < total;) below += counts[++median];
  global_change_ = median > kMaxNoise;
  threshold_ = static_cast<uint8_t>(kMinThreshold + 2 * std::min(median, kMaxNoise));
}

void BackgroundModel::Update(double seconds, std::span<const Ellipse> balls) {
  constexpr double kSettleSeconds = 0.3;
  constexpr uint8_t kOldest = 200;
  // The first picture may show a ball or a hand, so the model adapts faster at the start.
  elapsed_seconds_ += seconds;
  const double settle = std::clamp(0.6 * elapsed_seconds_, 0.08, kSettleSeconds);
  const auto ticks = static_cast<uint8_t>(std::clamp(kOldest * seconds / settle, 1.0, kOldest / 2.5));
  for (const Ellipse& ball : balls) {  // Marked as newly changed, these pixels stay out of the background.
    const Ellipse guarded = ball.Grown(1.5F + 0.2F * ball.radius);
    ForPixels(guarded.Bounds(size()), 1, [&](cv::Point p) {
      if (guarded.SquaredNorm(p) <= 1) change_(p) = 255, age_(p) = 0;
    });
  }
  for (int y = 0; y < size().height; ++y) {
    BlendIntoBackground(picture_.Rows(y), change_[y], size().width, global_change_ ? 254 : threshold_, ticks, kOldest,
                        estimate_.Rows(y), age_[y]);
  }
}

}  // namespace fovea
