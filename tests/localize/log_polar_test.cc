#include "fovea/localize/log_polar.h"

#include <gmock/gmock.h>

#include "fovea/localize/locate.h"
#include "tests/support/warps.h"

namespace fovea {
namespace {

TEST(LogPolarSensor, RingsAreEvenInTheMiddleAndLogarithmicBeyond) {
  const LogPolarSensor sensor({257, 193}, 32.F / 257);
  const cv::Point2f centre(128, 96);
  const cv::Mat1b receptors = sensor.Sample(cv::Mat1b::zeros(sensor.size()));
  EXPECT_EQ(receptors.cols, 201);
  EXPECT_LT(cv::norm(sensor.ToReceptor(centre + cv::Point2f(0, 20)) - cv::Point2f(201 / 4.F, 20)), 1e-3);
  EXPECT_LT(cv::norm(sensor.ToReceptor(centre - cv::Point2f(32 * std::exp(1.F), 0)) - cv::Point2f(100.5, 64)), 1e-3);
  EXPECT_FLOAT_EQ(sensor.Spacing(centre + cv::Point2f(96, 0)), 3);
  for (const cv::Point2f pixel : {cv::Point2f(0, 0), {256, 10}, {130, 95}, {40, 192}}) {
    EXPECT_LT(cv::norm(sensor.ToPixel(sensor.ToReceptor(pixel)) - pixel), 1e-3);
    EXPECT_LE(sensor.ToReceptor(pixel).y, receptors.rows - 1);
  }
}

TEST(LogPolarSensor, KeepsARampEverywhereAndFineStripesOnlyInTheMiddle) {
  const LogPolarSensor sensor({256, 256});
  cv::Mat1b ramp(256, 256), stripes(256, 256);
  for (int x = 0; x < 256; ++x) {
    ramp.col(x) = x;
    stripes.col(x) = 128 + 100 * std::sin(x * 1.1);
  }
  const cv::Mat1b receptors = sensor.Sample(ramp);
  EXPECT_NEAR(receptors(60, 30), sensor.ToPixel({30, 60}).x, 1);
  const cv::Rect inner(12, 12, 232, 232), middle(112, 112, 32, 32), rim(4, 4, 32, 32);
  EXPECT_LE(cv::norm(sensor.Reconstruct(receptors)(inner), ramp(inner), cv::NORM_INF), 2);
  const cv::Mat1b seen = sensor.Reconstruct(sensor.Sample(stripes));
  EXPECT_GT(Correlation(seen(middle), stripes(middle)), 0.98);
  EXPECT_LT(cv::norm(seen(rim), cv::Mat1b(rim.size(), 128), cv::NORM_INF), 12);
}

TEST(LogPolarSensor, BothMethodsFindAFoveatedPointInThePeriphery) {
  const auto sensor = std::make_shared<const LogPolarSensor>(cv::Size(256, 256));
  const auto view = [&](cv::Point corner) { return Scene(Astronaut()(cv::Rect(corner, sensor->size())), sensor); };
  const cv::Point first(75, 100);
  const cv::Point2f centre(128, 128);
  const RememberedPoint point = Memorize(view(first), centre).value();
  for (const cv::Point move : {cv::Point(20, 0), {-70, 10}, {60, -75}, {90, 40}}) {
    const cv::Point2f truth = centre - cv::Point2f(move);
    for (const LocateMethod method : {LocateMethod::kVerified, LocateMethod::kPaper}) {
      const Match match = Locate(point, view(first + move), {.method = method});
      EXPECT_TRUE(match.found) << move << match.confidence;
      EXPECT_LT(cv::norm(match.position - truth), sensor->Spacing(truth)) << move;
    }
  }
}

}  // namespace
}  // namespace fovea
