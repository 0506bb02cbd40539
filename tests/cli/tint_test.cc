#include "client/cli/drawing/tint.h"

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

cv::Mat StretchedTable(const cv::Mat1b& levels, const cv::Mat& table, cv::Size size) {
  cv::Mat values;
  cv::LUT(levels, table, values);
  values.convertTo(values, CV_32F);
  cv::resize(values, values, size);
  return values;
}

TEST(Tint, EqualsBlendingWholeStretchedPictures) {
  cv::Mat1b levels(48, 64), opacities(1, 256), rising(1, 256);
  levels.forEach(
      [](uint8_t& level, const int* at) { level = cvRound(255 * std::exp(-std::hypot(at[0] - 40, at[1] - 20) / 12)); });
  for (int level = 0; level < 256; ++level) {
    opacities(level) = std::max(0, level - 60) / 2;
    rising(level) = level;
  }
  const std::vector<cv::Mat> colors = {rising, 255 - rising, rising / 2};
  for (const cv::Size size : {cv::Size(64, 48), {50, 31}, {803, 601}}) {
    cv::Mat3b before(size);
    cv::RNG(1).fill(before, cv::RNG::UNIFORM, 0, 256);
    cv::Mat together = before.clone();
    Tint(levels, opacities).Apply(colors, together);

    const cv::Mat opacity = StretchedTable(levels, opacities, size) / 255;
    for (int channel = 0; channel < 3; ++channel) {
      cv::Mat alone, expected, of_together;
      cv::extractChannel(before, alone, channel);
      cv::blendLinear(StretchedTable(levels, colors[channel], size), cv::Mat1f(alone), opacity, 1 - opacity, expected);
      Tint(levels, opacities).Apply({&colors[channel], 1}, alone);
      EXPECT_LE(cv::norm(cv::Mat1f(alone), expected, cv::NORM_INF), 6) << size;
      cv::extractChannel(together, of_together, channel);
      EXPECT_EQ(cv::norm(alone, of_together, cv::NORM_INF), 0) << size;
    }
    EXPECT_EQ(cv::norm(together.row(0), before.row(0), cv::NORM_INF), 0);
  }
}

TEST(Tint, CoversPicturesOfOnePixelEitherWay) {
  const std::vector<cv::Mat> white(3, cv::Mat1b(1, 256, 255));
  for (const cv::Size cells : {cv::Size(1, 1), {1, 9}, {9, 1}}) {
    for (const cv::Size size : {cv::Size(1, 1), {1, 700}, {700, 1}}) {
      cv::Mat picture = cv::Mat3b::zeros(size);
      Tint(cv::Mat1b::zeros(cells), cv::Mat1b(1, 256, 100)).Apply(white, picture);
      EXPECT_LE(cv::norm(picture, cv::Mat3b(size, cv::Vec3b::all(100)), cv::NORM_INF), 1) << cells << size;
    }
  }
}

}  // namespace
}  // namespace fovea
