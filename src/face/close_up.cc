#include "src/face/close_up.h"

#include <cmath>

#include <opencv2/imgproc.hpp>

namespace fovea {

CloseUp::CloseUp(const cv::Rect2f& box, cv::Point2f down) : scale_(box.width / kFaceWidth) {
  const float angle = std::atan2(down.x, down.y), cosine = scale_ * std::cos(angle), sine = scale_ * std::sin(angle);
  const cv::Point2f corner = (box.tl() + box.br() - kSide * cv::Point2f(cosine + sine, cosine - sine)) / 2;
  to_picture_ = {cosine, sine, corner.x, -sine, cosine, corner.y};
}

void CloseUp::Draw(std::span<const PyramidLevel> levels, cv::Mat3b to) const {
  while (levels.size() > 1 && static_cast<float>(levels[1].scale) <= scale_) levels = levels.subspan(1);
  const PyramidLevel& level = levels.front();
  cv::Matx23f to_source = to_picture_ * (1.F / static_cast<float>(level.scale));
  const cv::Point middle = cv::Point2f(to_source * cv::Vec3f(kSide / 2.F, kSide / 2.F, 1));
  const int reach = cvCeil(kSide / 2.F * (std::abs(to_source(0, 0)) + std::abs(to_source(0, 1)))) + 4;
  const cv::Rect part =
      cv::Rect((middle.x - reach) / 2 * 2, (middle.y - reach) / 2 * 2, 2 * reach, 2 * reach) & cv::Rect({}, level.size);
  if (std::min(part.width, part.height) < 2) {
    to.setTo(0);
    return;
  }
  cv::Mat3b source(part.size());
  level.copy(part, source);
  to_source -= cv::Matx23f(0, 0, static_cast<float>(part.x), 0, 0, static_cast<float>(part.y));
  if (scale_ > 1.6F * static_cast<float>(level.scale)) {  // Interpolation alone would skip pixels.
    source = HalvedLevel(source, 2);
    to_source *= 0.5F;
  }
  // OpenCV counts from the centres of pixels.
  for (const int row : {0, 1}) to_source(row, 2) += (to_source(row, 0) + to_source(row, 1) - 1) / 2;
  cv::warpAffine(source, to, to_source, {kSide, kSide}, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
}

Face CloseUp::InPicture(const Face& face) const {
  const auto move = [&](cv::Point2f point) { return cv::Point2f(to_picture_ * cv::Vec3f(point.x, point.y, 1)); };
  const auto extent = [&](int row) {
    return std::hypot(to_picture_(row, 0) * face.box.width, to_picture_(row, 1) * face.box.height);
  };
  const cv::Point2f size(extent(0), extent(1)), half_pixel(0.5F, 0.5F);
  return {.box = {move((face.box.tl() + face.box.br()) / 2) - size / 2, cv::Size2f(size)},
          .score = face.score,
          .left_eye = move(face.left_eye + half_pixel) - half_pixel,
          .right_eye = move(face.right_eye + half_pixel) - half_pixel,
          .mouth = move(face.mouth + half_pixel) - half_pixel};
}

}  // namespace fovea
