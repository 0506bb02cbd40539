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
      behind_(ColourPlanes::Blank(first.size())),
      age_(PlaneWithSlack(first.size())),
      change_(PlaneWithSlack(first.size())) {
  behind_.Fill(first);
}

void BackgroundModel::Compare(const cv::Mat3b& bgr, const Similarity& moved) {
  picture_.Fill(bgr);
  if (moved.shift != cv::Point2d() || moved.linear != cv::Point2d(1, 0)) Follow(moved);
  for (cv::Mat1b& plane : behind_.planes) RepeatBorder(plane);
  for (int y = 0; y < bgr.rows; ++y) {
    CompareWithBackdrop(picture_.Rows(y), behind_.Rows(y), static_cast<ptrdiff_t>(change_.step[0]), bgr.cols,
                        change_[y]);
  }
  GaugeNoise();
}

// A camera turns and zooms so little between frames that each tile just shifts. What comes into view is backdrop.
void BackgroundModel::Follow(const Similarity& moved) {
  constexpr int kTile = 32;
  if (spare_age_.empty()) spare_behind_ = ColourPlanes::Blank(size()), spare_age_ = PlaneWithSlack(size());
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
        ShiftTile(&behind_.planes[i](from), stride, known.width, known.height, right, down,
                  &spare_behind_.planes[i](to));
      }
      ShiftTile(&age_(from), stride, known.width, known.height, right / 8 * 16, down / 8 * 16, &spare_age_(to));
    }
    if (known == tile) return;
    ForPixels(tile, 1, [&](cv::Point p) {
      if (known.contains(p)) return;
      for (int i = 0; i < 3; ++i) spare_behind_.planes[i](p) = picture_.planes[i](p);
    });
  });
  std::swap(behind_, spare_behind_);
  std::swap(age_, spare_age_);
}

void BackgroundModel::GaugeNoise() {
  constexpr int kLeastThreshold = 6;
  constexpr int kMostNoise = 5;
  std::array<int, 256> counts = {};
  int total = 0;
  ForPixels({{}, size()}, StepFor(static_cast<float>(size().width + size().height), 80),
            [&](cv::Point p) { ++counts[change_(p)], ++total; });
  int median = 0;
  for (int below = counts[0]; 2 * below < total;) below += counts[++median];
  upset_ = median > kMostNoise;
  threshold_ = static_cast<uint8_t>(kLeastThreshold + 2 * std::min(median, kMostNoise));
}

void BackgroundModel::Learn(double seconds, std::span<const Oval> balls) {
  constexpr double kSettleSeconds = 0.3;
  constexpr uint8_t kOldest = 200;
  // The first picture may show a ball or a hand, so it is soon overruled.
  watched_seconds_ += seconds;
  const double settle = std::clamp(0.6 * watched_seconds_, 0.08, kSettleSeconds);
  const auto ticks = static_cast<uint8_t>(std::clamp(kOldest * seconds / settle, 1.0, kOldest / 2.5));
  for (const Oval& ball : balls) {  // As changed and newly so, these pixels are left alone.
    const Oval guarded = ball.Grown(1.5F + 0.2F * ball.radius);
    ForPixels(guarded.Bounds(size()), 1, [&](cv::Point p) {
      if (guarded.ReachSquared(p) <= 1) change_(p) = 255, age_(p) = 0;
    });
  }
  for (int y = 0; y < size().height; ++y) {
    BlendIntoBackdrop(picture_.Rows(y), change_[y], size().width, upset_ ? 254 : threshold_, ticks, kOldest,
                      behind_.Rows(y), age_[y]);
  }
}

}  // namespace fovea
