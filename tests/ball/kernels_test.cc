#include "src/ball/detect/kernels.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "src/ball/detect/colour_planes.h"
#include "src/ball/detect/ellipse.h"

namespace fovea {
namespace {

class BallKernels : public testing::TestWithParam<int64_t> {
 protected:
  static constexpr std::array kWidths = {1, 15, 16, 17, 63, 64, 65, 130};

  BallKernels() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~BallKernels() override { hwy::SetSupportedTargetsForTest(0); }

  cv::Mat1b RandomPlane(cv::Size size, int below = 256) {
    cv::Mat1b plane = PaddedPlane(size);
    random_.fill(plane, cv::RNG::UNIFORM, 0, below);
    return plane;
  }
  ColourPlanes RandomPlanes(cv::Size size) { return {{RandomPlane(size), RandomPlane(size), RandomPlane(size)}}; }

  cv::RNG random_{1};
};

TEST_P(BallKernels, OpponentColoursTurnBackIntoThePicture) {
  for (const int width : kWidths) {
    cv::Mat3b bgr(2, width);
    random_.fill(bgr, cv::RNG::UNIFORM, 0, 256);
    ColourPlanes planes = ColourPlanes::Blank(bgr.size());
    planes.Fill(bgr);
    ForPixels({{}, bgr.size()}, 1, [&](cv::Point p) {
      const cv::Vec3f rgb = OpponentsToRgb(planes.At(p));
      for (int i = 0; i < 3; ++i) EXPECT_NEAR(rgb[2 - i], bgr(p)[i], 3) << width;
    });
  }
}

TEST_P(BallKernels, ChangeIsTheDistanceFromTheNeighboursRange) {
  for (const int width : kWidths) {
    const ColourPlanes picture = RandomPlanes({width, 3}), background = RandomPlanes({width, 3});
    cv::Mat1b change = PaddedPlane({width, 1});
    const auto stride = static_cast<ptrdiff_t>(change.step[0]);
    CompareWithBackground(picture.Rows(1), background.Rows(1), stride, width, change[0]);
    for (int x = 0; x < width; ++x) {
      int sum = 0;
      for (int i = 0; i < 3; ++i) {
        const uint8_t* at = background.Rows(1)[i] + x;
        const auto [low, high] = std::minmax({at[0], at[-1], at[1], at[-stride], at[stride]});
        const int value = picture.planes[i](1, x), less = std::max(0, low - value);
        sum += std::max(0, value - high) + (i == 0 ? std::max(less / 2, less - 10) : less);
      }
      EXPECT_EQ(change(0, x), std::min(sum, 255)) << width;
    }
  }
}

TEST_P(BallKernels, OnlyCalmOrSettledPixelsEnterTheBackground) {
  for (const int width : kWidths) {
    const ColourPlanes picture = RandomPlanes({width, 1}), background = RandomPlanes({width, 1});
    cv::Mat1b change = RandomPlane({width, 1}, 20), age = RandomPlane({width, 1});
    const cv::Mat1b old_age = age.clone(), old = background.planes[2].clone();
    BlendIntoBackground(picture.Rows(0), change[0], width, 9, 30, 150, background.Rows(0), age[0]);
    for (int x = 0; x < width; ++x) {
      const int value = picture.planes[2](0, x), aged = change(0, x) > 9 ? std::min(255, old_age(x) + 30) : 0;
      EXPECT_EQ(age(0, x), aged);
      EXPECT_EQ(background.planes[2](0, x), aged == 0 ? (value + old(x) + 1) / 2 : aged > 150 ? value : old(x));
    }
  }
}

TEST_P(BallKernels, ShiftingInterpolates) {
  for (const int width : kWidths) {
    const cv::Mat1b from = RandomPlane({width + 1, 4});
    cv::Mat1b to = PaddedPlane(from.size());
    ShiftTile(from[0], static_cast<ptrdiff_t>(from.step[0]), width, 3, 4, 10, to[0]);
    ForPixels({0, 0, width, 3}, 1, [&](cv::Point p) {
      const auto along = [&](int y) { return 0.75 * from(y, p.x) + 0.25 * from(y, p.x + 1); };
      EXPECT_NEAR(to(p), 0.375 * along(p.y) + 0.625 * along(p.y + 1), 0.5);
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, BallKernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()));

}  // namespace
}  // namespace fovea
