#include "src/frame/tiled_image.h"

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include "fovea/frame/render.h"

namespace fovea {
namespace {

TEST(RenderRgbInBands, GivesTheRowsOfTheWholePicture) {
  for (const PixelFormat format : {PixelFormat::kI420, PixelFormat::kRgb}) {
    for (const int turns : {0, 1}) {
      const cv::Size size(45, 38);
      Picture picture = {.format = format, .size = size, .geometry = {.source_size = size, .quarter_turns = turns}};
      for (size_t i = 0; const PlaneShape& shape : PlaneShapes(format, size)) {
        picture.planes[i].create(shape.size, CV_8UC(shape.channels));
        cv::RNG(i + 1).fill(picture.planes[i], cv::RNG::UNIFORM, 0, 256);
        ++i;
      }
      cv::Mat3b whole;
      cv::cvtColor(Render(picture, picture.geometry.DisplaySize()), whole, cv::COLOR_BGR2RGB);
      for (const int band : {1, 2, 7}) {
        const auto render = RenderRgbInBands(picture);
        for (int y = 0; y < whole.rows; y += band) {
          const cv::Range rows(y, std::min(y + band, whole.rows));
          EXPECT_EQ(cv::norm(render(rows), whole.rowRange(rows), cv::NORM_INF), 0) << turns << " " << y;
        }
      }
    }
  }
}

}  // namespace
}  // namespace fovea
