#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <opencv2/imgproc.hpp>

#include "src/frame/pixel_ops.h"

namespace fovea {
namespace {

class LabOnTarget : public testing::TestWithParam<int64_t> {
 protected:
  LabOnTarget() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~LabOnTarget() override { hwy::SetSupportedTargetsForTest(0); }

  static cv::Mat3b Convert(const cv::Mat3b& bgr) {
    cv::Mat3b lab(bgr.size());
    BgrToLab(bgr.data, bgr.size().area(), lab.data);
    return lab;
  }

  static cv::Mat3b RandomColours(int count) {
    cv::Mat3b bgr(1, count);
    cv::RNG(1).fill(bgr, cv::RNG::UNIFORM, 0, 256);
    return bgr;
  }
};

TEST_P(LabOnTarget, GivesOpenCvsBytesButForRareRounding) {
  const cv::Mat3b bgr = RandomColours(100'000);
  cv::Mat3b expected;
  cv::cvtColor(bgr, expected, cv::COLOR_BGR2Lab);
  const cv::Mat3b lab = Convert(bgr);
  EXPECT_LE(cv::norm(lab, expected, cv::NORM_INF), 2);
  EXPECT_LT(cv::norm(lab, expected, cv::NORM_L1) / (3 * bgr.cols), 0.01);
}

TEST_P(LabOnTarget, GreysHaveNoChromaAndSpanAllLightness) {
  cv::Mat3b greys(1, 256);
  for (int level = 0; level < greys.cols; ++level) greys(level) = cv::Vec3b::all(level);
  const cv::Mat3b lab = Convert(greys);
  for (const cv::Vec3b& pixel : lab) EXPECT_EQ(pixel, cv::Vec3b(pixel[0], 128, 128));
  EXPECT_EQ(lab(0)[0], 0);
  EXPECT_EQ(lab(255)[0], 255);
}

TEST_P(LabOnTarget, ConvertsExactlyThePixelsAskedFor) {
  const cv::Mat3b bgr = RandomColours(300);
  for (const int count : {0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 255, 256, 257}) {
    cv::Mat3b expected;
    cv::cvtColor(bgr, expected, cv::COLOR_BGR2Lab);
    expected.colRange(count, bgr.cols).setTo(0);
    cv::Mat3b lab = cv::Mat3b::zeros(bgr.size());
    BgrToLab(bgr.data, count, lab.data);
    EXPECT_LE(cv::norm(lab, expected, cv::NORM_INF), 2) << count;
  }
}

INSTANTIATE_TEST_SUITE_P(, LabOnTarget, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& test) { return hwy::TargetName(test.param); });

}  // namespace
}  // namespace fovea
