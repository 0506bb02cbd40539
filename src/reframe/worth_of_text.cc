#include <opencv2/core.hpp>

#include "src/reframe/boxes.h"
#include "src/reframe/worth.h"

namespace fovea::reframe {
namespace {

// `others` is the worth of the gaze and the people, which a title must outweigh. The lines of a role share its worth.
Thing ThingOfLine(TextRole role, const cv::Rect2f& box, float share, float others, const GazeField& gaze) {
  switch (role) {
    case TextRole::kSign:
      return {box, 0, 0.3F * gaze.Within(box)};
    case TextRole::kLogo:
      return {box, 0, 0.02F * share};
    case TextRole::kTicker:
      return {box, 0, 0.12F * share};
    case TextRole::kCaption:
      return {box, 0.1F * share, share};
    case TextRole::kTitle:
    case TextRole::kSlide:
      break;
  }
  return {box, 2 * others * share, 0.6F * share};
}

}  // namespace

void WeighLines(const CropScene& scene, const cv::Rect2f& area, const Remit& remit, Moment& moment) {
  const cv::Rect2f picture({}, cv::Size2f(scene.display_size));
  float others = 1;
  for (const Head& head : moment.heads) others += head.face.followed ? 0 : head.worth;
  for (const SceneLine& line : scene.lines) {
    const float beside = std::min(0.8F * line.box.height, 0.03F * picture.width), above = 0.2F * line.box.height;
    // Subtitles in a black bar can still be shown in a pane of their own.
    const cv::Rect2f box = Grown(line.box, beside, above, above) & (line.role == TextRole::kCaption ? picture : area);
    if (box.width < 1 || box.height < 1) continue;
    // A window alone cannot show a slide, and then does best to follow the gaze over it.
    if (line.role == TextRole::kSlide && !remit.Allows(Layout::kFit) && !remit.Allows(Layout::kStack)) continue;
    const float share = 1 / static_cast<float>(std::ranges::count(scene.lines, line.role, &SceneLine::role));
    moment.lines.push_back({ThingOfLine(line.role, box, share, others, moment.gaze), line.role});
    if (line.role == TextRole::kSlide) moment.page.box |= box;
  }
  if (moment.page.box.empty()) return;
  // Its pictures and diagrams matter too, unless a speaker stands beside it.
  const auto is_speaker = [&](const Head& head) { return head.face.talking > 0.3F && !IsInset(head.face.panel, area); };
  if (std::ranges::none_of(moment.heads, is_speaker)) moment.page.box = area;
  moment.page.worth = 1;
}

void DisregardOverlays(const CropScene& scene, Map& density) {
  constexpr float kCellsAround = 1.5F;
  constexpr double kShareKept = 0.1;
  const cv::Point2f cells(
      cv::Point2d(1.0 * density.cols / scene.display_size.width, 1.0 * density.rows / scene.display_size.height));
  Map kept = Map::ones(density.size());
  for (const auto& line : scene.lines) {
    if (line.role != TextRole::kCaption && line.role != TextRole::kLogo && line.role != TextRole::kTicker) continue;
    const cv::Rect2f covered(line.box.x * cells.x, line.box.y * cells.y, line.box.width * cells.x,
                             line.box.height * cells.y);
    kept(cv::Rect(Grown(covered, kCellsAround, kCellsAround, kCellsAround)) & cv::Rect({}, density.size())) =
        kShareKept;
  }
  cv::multiply(density, kept, density);
}

}  // namespace fovea::reframe
