#include "client/cli/drawing/coverage.h"

#include <numbers>

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include "client/cli/drawing/overlay_painter.h"

namespace fovea {
namespace {

double AreaCovered(const std::function<void(const Brush&)>& draw) {
  cv::Mat plane = cv::Mat1b::zeros(100, 100);
  draw({plane, 0, cv::Vec3b::all(255)});
  return cv::sum(plane)[0] / 255;
}

TEST(Brush, CoversTheAreaOfEachShape) {
  using std::numbers::pi;
  EXPECT_NEAR(AreaCovered([](const Brush& brush) { brush.Ring({50.3, 49}, -1, 20); }), pi * 400, 4);
  EXPECT_NEAR(AreaCovered([](const Brush& brush) { brush.Ring({50, 49.6}, 17, 20); }), pi * (400 - 289), 4);
  EXPECT_NEAR(AreaCovered([](const Brush& brush) { brush.Ring({-0.5, 99.5}, -1, 20); }), pi * 100, 2);
  for (const cv::Point2f way : {cv::Point2f(40, 0), {0, -40}, {-24, 32}, {-32, -24}, {0, 0}}) {
    const cv::Point2f start(50.2, 50.7);
    EXPECT_NEAR(AreaCovered([&](const Brush& brush) { brush.Stroke(start, start + way, 3); }),
                6 * cv::norm(way) + pi * 9, 2)
        << way;
  }
}

TEST(Brush, WritesOpenCvsLetters) {
  cv::Mat written = cv::Mat1b::zeros(60, 200), expected = written.clone();
  Brush{written, 0, cv::Vec3b::all(255)}.Text({100, 40}, "(jog) 12", 21, 3);
  const int width = cv::getTextSize("(jog) 12", cv::FONT_HERSHEY_SIMPLEX, 1, 0, nullptr).width;
  cv::putText(expected, "(jog) 12", cv::Point2d(100 - width / 2.0, 40), cv::FONT_HERSHEY_SIMPLEX, 1, 255, 3,
              cv::LINE_AA);
  EXPECT_NEAR(cv::sum(written)[0] / cv::sum(expected)[0], 1, 0.01);
  EXPECT_LE(cv::norm(cv::boundingRect(written).tl() - cv::boundingRect(expected).tl()), 1);
}

TEST(OverlayPainter, PaintsBandsAsItPaintsTheWhole) {
  OverlayMarks marks = {.density = Map::zeros(12, 16),
                        .gaze = cv::Point2f(100, 80),
                        .fixations = {{30, 20}, {319, 239}},
                        .strokes = {{{{5, 200}, {300, 10}}, {0, 255, 0}}},
                        .points = {{{200, 100}, "jug"}},
                        .faces = {{.box = {40, 90, 70, 90}, .left_eye = {60, 120}}}};
  marks.density(5, 7) = 1;
  cv::Mat3b whole(240, 320, cv::Vec3b(50, 100, 150)), banded = whole.clone();
  PaintStill(marks, whole.size(), whole);
  const auto paint = OverlayPainter(cv::Matx34f::eye()).ForBands(marks, whole.size(), whole.size());
  for (int top = 0; top < whole.rows; top += 5) {
    cv::Mat band = banded.rowRange(top, top + 5);
    paint(band, top);
  }
  EXPECT_EQ(cv::norm(whole, banded, cv::NORM_INF), 0);
}

}  // namespace
}  // namespace fovea
