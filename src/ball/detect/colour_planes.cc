#include "src/ball/detect/colour_planes.h"

namespace fovea {

cv::Mat1b PaddedPlane(cv::Size size) {
  const cv::Mat1b whole = cv::Mat1b::zeros(size + cv::Size(2 * kBallRowPadding, 2));
  return whole(cv::Rect({kBallRowPadding, 1}, size));
}

ColourPlanes ColourPlanes::Blank(cv::Size size) { return {{PaddedPlane(size), PaddedPlane(size), PaddedPlane(size)}}; }

void ColourPlanes::Fill(const cv::Mat3b& bgr) {
  for (int y = 0; y < bgr.rows; ++y) SplitOpponents(bgr.ptr(y), bgr.cols, Rows(y));
}

cv::Vec3f ColourPlanes::Interpolated(cv::Point2f p) const {
  p.x = std::clamp(p.x, 0.F, static_cast<float>(planes[0].cols - 1));
  p.y = std::clamp(p.y, 0.F, static_cast<float>(planes[0].rows - 1));
  const int x = static_cast<int>(p.x), y = static_cast<int>(p.y);
  const int right = static_cast<int>(64 * (p.x - x)), down = static_cast<int>(64 * (p.y - y));
  const size_t stride = planes[0].step[0];
  cv::Vec3f colour;
  for (int i = 0; i < 3; ++i) {
    const uint8_t* at = planes[i].data + y * stride + x;  // At the border, the padding has no weight.
    const int upper = (64 - right) * at[0] + right * at[1], lower = (64 - right) * at[stride] + right * at[stride + 1];
    colour[i] = static_cast<float>((64 - down) * upper + down * lower) / 4096;
  }
  return colour;
}

cv::Vec3f OpponentsToRgb(cv::Vec3f colour) {
  const float blue_over_yellow = 2 * (colour[1] - 127.5F), red_over_green = 2 * (colour[2] - 127.75F);
  const float green = 2 * colour[0] - blue_over_yellow / 4 - 3 * red_over_green / 8;
  return {green + red_over_green, green, green + red_over_green / 2 + blue_over_yellow};
}

}  // namespace fovea
