#include "src/talk/cutout.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

// Both count from the centre of the top-left pixel.
cv::Matx33f DisplayToStored(const Picture& picture) {
  const cv::Size2f display = picture.geometry.DisplaySize(), stored = picture.size;
  // By way of shares of the sides, in which turning and mirroring are simple.
  cv::Matx33f shares(1 / display.width, 0, 0.5F / display.width, 0, 1 / display.height, 0.5F / display.height, 0, 0, 1);
  if (picture.geometry.mirrored) shares = cv::Matx33f(-1, 0, 1, 0, 1, 0, 0, 0, 1) * shares;
  for (int i = 0; i < picture.geometry.quarter_turns; ++i) shares = cv::Matx33f(0, 1, 0, -1, 0, 1, 0, 0, 1) * shares;
  return cv::Matx33f(stored.width, 0, -0.5F, 0, stored.height, -0.5F, 0, 0, 1) * shares;
}

// The blocks of `block` pixels along one axis that hold `low` to `high`: at least one, and all within `pixels`.
cv::Range BlocksAround(float low, float high, int block, int pixels) {
  const int blocks = pixels / block;
  const auto index = [&](float at) {
    return static_cast<int>(std::clamp(at / static_cast<float>(block), 0.F, static_cast<float>(blocks - 1)));
  };
  return {index(low) * block, (index(high) + 1) * block};
}

}  // namespace

Cutout::Cutout(const Frame& frame, Detail detail, const cv::Matx33f& placement, const cv::Rect2f& cells,
               const Cutout* earlier) {
  constexpr float kMostPixelsPerCell = 1.6F, kSlack = 1.1F;
  const Picture* const detailed = frame.DetailedPicture(detail);
  Picture picture = detailed != nullptr ? *detailed : Picture::FromMat(frame.Gray(View::k352));
  if (detailed == nullptr) picture.geometry.source_size = frame.display_size();

  const cv::Matx33f to_stored = DisplayToStored(picture), grid = to_stored * placement;
  const float cell = std::sqrt(std::abs(grid(0, 0) * grid(1, 1) - grid(0, 1) * grid(1, 0)));
  const int short_side = std::min(picture.size.width, picture.size.height);
  const auto reduction_for = [&](float pixels) {
    int reduction = 1;
    while (pixels > kMostPixelsPerCell * static_cast<float>(reduction) && 2 * reduction <= short_side) reduction *= 2;
    return reduction;
  };
  reduction_ = earlier == nullptr
                   ? reduction_for(cell)
                   : std::clamp(earlier->reduction_, reduction_for(cell / kSlack), reduction_for(cell * kSlack));

  const cv::Vec3f middle = grid * cv::Vec3f(cells.x + cells.width / 2, cells.y + cells.height / 2, 1);
  const auto span = [&](int axis, int pixels) {
    const float reach = (std::abs(grid(axis, 0)) * cells.width + std::abs(grid(axis, 1)) * cells.height) / 2;
    return BlocksAround(middle[axis] - reach, middle[axis] + reach, reduction_, pixels);
  };
  const cv::Range columns = span(0, picture.size.width), rows = span(1, picture.size.height);
  cv::Mat part = picture.planes[0](rows, columns);
  if (part.channels() > 1) {
    cv::cvtColor(part, part, picture.format == PixelFormat::kRgb ? cv::COLOR_RGB2GRAY : cv::COLOR_BGR2GRAY);
  }
  // Only halving is vectorised.
  for (int left = reduction_; left > 1; left /= 2) cv::resize(part, part, part.size() / 2, 0, 0, cv::INTER_AREA);
  cv::copyMakeBorder(part, pixels_, 0, 1, 0, 1, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);

  const float scale = 1 / static_cast<float>(reduction_);
  const auto offset = [&](cv::Range range) { return (0.5F - static_cast<float>(range.start)) * scale - 0.5F; };
  from_display_ = cv::Matx33f(scale, 0, offset(columns), 0, scale, offset(rows), 0, 0, 1) * to_stored;
}

void Cutout::Sample(const cv::Matx33f& placement, int columns, std::span<float> cells) const {
  const cv::Matx33f grid = from_display_ * placement;
  const auto right = static_cast<float>(pixels_.cols - 2), bottom = static_cast<float>(pixels_.rows - 2);
  const auto mix = [](float low, float high, float share) { return low + (high - low) * share; };
  auto cell = cells.begin();
  for (float row = 0; cell != cells.end(); ++row) {
    cv::Vec3f at = grid * cv::Vec3f(0, row, 1);
    for (int column = 0; column < columns; ++column, at[0] += grid(0, 0), at[1] += grid(1, 0)) {
      // In this order, a NaN becomes 0.
      const float x = std::min(std::max(0.F, at[0]), right), y = std::min(std::max(0.F, at[1]), bottom);
      const int left = static_cast<int>(x), top = static_cast<int>(y);
      const uint8_t *upper = pixels_[top] + left, *lower = pixels_[top + 1] + left;
      const float across = x - static_cast<float>(left);
      *cell++ = mix(mix(upper[0], upper[1], across), mix(lower[0], lower[1], across), y - static_cast<float>(top));
    }
  }
}

}  // namespace fovea
