#include <algorithm>
#include <cmath>

#include "client/cli/drawing/prediction_marks.h"

namespace fovea {
namespace {

cv::Point2f BallPoint(const v1::BallVector& vector) { return cv::Point2d(vector.x(), vector.y()); }

// A regular polygon, stretched to an ellipse.
std::vector<cv::Point2f> BallOutline(cv::Point2f centre, cv::Point2d radii, double angle = 0, int corners = 48) {
  const cv::Point2d first(std::cos(angle), std::sin(angle)), second(-first.y, first.x);
  std::vector<cv::Point2f> points;
  for (int i = 0; i <= corners; ++i) {
    const double turn = 2 * CV_PI * i / corners;
    points.push_back(centre + cv::Point2f(first * radii.x * std::cos(turn) + second * radii.y * std::sin(turn)));
  }
  return points;
}

// A line that leads away from the ball, without the part that would cover it.
std::vector<cv::Point2f> OutsideRing(std::vector<cv::Point2f> points, cv::Point2f centre, double ring) {
  points.erase(points.begin(),
               std::ranges::find_if(points, [&](cv::Point2f p) { return cv::norm(p - centre) > ring; }));
  if (!points.empty())
    points.insert(points.begin(), centre + (points[0] - centre) * (ring / cv::norm(points[0] - centre)));
  return points;
}

}  // namespace

void AddBallMarks(const v1::Ball& ball, cv::Size display_size, OverlayMarks& marks) {
  if (!ball.has_position()) return;
  const cv::Vec3f white(255, 255, 255), yellow(40, 220, 255), red(60, 60, 255), cyan(255, 230, 60);
  const double size = std::sqrt(1.0 * display_size.width * display_size.height) / 60;
  const cv::Point2f centre = BallPoint(ball.position());
  const double ring = ball.radius() + size / 2;

  std::vector<cv::Point2f> trail, path;
  for (const v1::BallVector& point : ball.trail()) trail.push_back(BallPoint(point));
  std::ranges::reverse(trail);
  for (const v1::BallForecast& forecast : ball.path()) path.push_back(BallPoint(forecast.position()));
  marks.strokes.push_back({OutsideRing(std::move(trail), centre, ring), white});
  marks.strokes.push_back({OutsideRing(std::move(path), centre, ring), yellow});
  const v1::BallForecast& ahead = ball.ahead();
  marks.strokes.push_back(
      {BallOutline(BallPoint(ahead.position()), BallPoint(ahead.radii()), ahead.angle_radians()), yellow});
  marks.strokes.push_back(
      {BallOutline(centre, {ring, ring}), ball.use() == v1::SAMPLE_USE_MISSING ? white / 2 : white});
  if (ball.has_bounce()) {
    const cv::Point2f at = BallPoint(ball.bounce().position());
    for (const cv::Point2f arm : {cv::Point2d(size, size), cv::Point2d(size, -size)})
      marks.strokes.push_back({{at - arm, at + arm}, red});
  }
  const double diamond = std::max(2.5 * size, 1.7 * ring);
  marks.strokes.push_back({BallOutline(BallPoint(ball.gaze()), {diamond, diamond}, 0, 4), cyan});
}

}  // namespace fovea
