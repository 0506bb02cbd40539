#include "src/face/pyramid_level.h"

#include <opencv2/imgproc.hpp>

namespace fovea {

PyramidLevel PyramidLevel::Of(const cv::Mat3b& picture, int scale) {
  return {picture.size(), scale, [picture](cv::Rect part, cv::Mat3b to) { picture(part).copyTo(to); }};
}

void PyramidLevel::CopyTile(cv::Rect tile, cv::Mat3b to) const {
  const cv::Rect inside = tile & cv::Rect({}, size);
  copy(inside, to(inside - tile.tl()));
  if (inside.width < to.cols) to.colRange(inside.width, to.cols).setTo(0);
  if (inside.height < to.rows) to.rowRange(inside.height, to.rows).setTo(0);
}

cv::Mat3b HalvedLevel(cv::Mat3b picture, int factor) {
  for (; factor > 1; factor /= 2) {
    cv::Mat3b half;
    cv::resize(picture(cv::Rect({}, picture.size() / 2 * 2)), half, picture.size() / 2, 0, 0, cv::INTER_AREA);
    picture = half;
  }
  return picture;
}

}  // namespace fovea
