#include <cmath>

#include <opencv2/imgproc.hpp>

#include "src/reframe/boxes.h"
#include "src/reframe/framing.h"
#include "src/reframe/worth.h"

namespace fovea::reframe {

// A person who is too large for the window is a close-up, which may be cropped. A car or an animal may not, unless the
// source has cut it off already.
void WeighFigures(const CropScene& scene, const cv::Rect2f& area, const Remit& remit, Moment& moment) {
  constexpr float kWorthOfPerson = 0.3F, kWorthOfOther = 1.4F, kShareIfCutAtEnd = 0.4F, kShareIfCutOtherwise = 0.7F;
  const cv::Size2f window = LargestSize(area.size(), remit.options.aspect);
  const cv::Rect2f inner = Grown(area, -0.03F);
  for (const SceneFigure& figure : scene.figures) {
    const cv::Rect2f box = figure.box & area;
    const auto is_its_head = [&](const Head& head) { return ShareIn(head.face.box, box) > 0; };
    const bool is_left_to_the_head =
        box.width > window.width || box.height > window.height || std::ranges::any_of(moment.heads, is_its_head);
    if (box.empty() || (figure.is_person && is_left_to_the_head)) continue;
    const auto cut = [](bool is_cut, float share) { return is_cut ? share : 1; };
    const float uncut = cut(box.x < inner.x, kShareIfCutAtEnd) * cut(box.br().x > inner.br().x, kShareIfCutAtEnd) *
                        cut(box.y < inner.y, kShareIfCutOtherwise) *
                        cut(box.br().y > inner.br().y, kShareIfCutOtherwise);
    const float worth = figure.is_person ? kWorthOfPerson : kWorthOfOther * uncut;
    moment.figures.push_back({box, worth * Ramp(figure.score, 0.6F, 0.72F) * std::pow(moment.gaze.Within(box), 2.0F)});
  }
}

// Where the gaze gathers in a small place there is a subject, which must not touch the edge. The further out it is, the
// more it has drawn the gaze against the pull of the centre.
void WeighPeaks(const Map& density, cv::Size picture, const cv::Rect2f& area, Moment& moment) {
  constexpr int kMaxPeaks = 3, kReach = 4;  // In cells.
  constexpr float kLeastGaze = 0.02F, kMostGaze = 0.15F, kWorthOfPeak = 11;
  // Beside other things that matter, it counts for less.
  float others = moment.page.worth;
  for (const Head& head : moment.heads) others += head.worth;
  for (const Thing& figure : moment.figures) others += figure.worth;
  for (const Words& line : moment.lines) others += line.worth;
  const cv::Size narrow(3, 3), wide(2 * kReach + 1, 2 * kReach + 1);
  Map near, around;
  cv::blur(density, near, narrow);
  cv::blur(density, around, wide);
  Map excess = narrow.area() * (near - around);
  const cv::Size2f cell(cv::Size2d(1.0 * picture.width / density.cols, 1.0 * picture.height / density.rows));
  for (int found = 0; found < kMaxPeaks; ++found) {
    cv::Point peak;
    cv::minMaxLoc(excess, nullptr, nullptr, nullptr, &peak);
    const float gaze = excess(peak);
    if (gaze < kLeastGaze) return;
    excess(cv::Rect(peak - cv::Point(kReach, kReach), wide) & cv::Rect({}, density.size())) = 0;

    const cv::Rect2f middle({static_cast<float>(peak.x) * cell.width, static_cast<float>(peak.y) * cell.height}, cell);
    const cv::Rect2f box = Grown(middle, 2 * cell.width, cell.height, cell.height) & area;
    const cv::Point2f out = OutFromCentre(box, area);
    const bool is_logo = out.x > 0.7F && out.y > 0.7F;
    const auto is_on = [&](const Head& head) {
      return head.face.box.width > 2 * cell.width && ShareIn(middle, head.box) > 0;
    };
    if (box.empty() || is_logo || std::ranges::any_of(moment.heads, is_on)) continue;
    moment.targets.push_back(
        {box, kWorthOfPeak * (std::min(gaze, kMostGaze) - kLeastGaze) * (1 + 2 * out.x) / (1 + 4 * others * others)});
  }
}

void WeighBallsAndFollowed(const CropScene& scene, Moment& moment) {
  constexpr float kWorthOfBalls = 1, kSpeedInPlay = 0.15F;
  for (const SceneBall& ball : scene.balls) {
    const float worth = kWorthOfBalls * Ramp(ball.speed, 0, kSpeedInPlay) / static_cast<float>(scene.balls.size());
    moment.targets.push_back({ball.box, worth});
    moment.targets.push_back({ball.bounce, ball.bounce.empty() ? 0 : worth / 2});
  }
  const cv::Rect2f picture({}, cv::Size2f(scene.display_size));
  for (const cv::Rect2f& box : scene.followed)
    moment.targets.push_back({Grown(box, box.width / 2, 0, 0) & picture, kFollowedWorth});
}

}  // namespace fovea::reframe
