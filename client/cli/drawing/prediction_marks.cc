#include "client/cli/drawing/prediction_marks.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include "src/payload/face.h"

namespace fovea {
namespace {

// Four green corners, with the reason and the head's move below them, or above where there is no room.
void AddDecisionMarks(const v1::GazeDecision& decision, cv::Size size, OverlayMarks& marks) {
  const cv::Vec3f green(90, 255, 90);
  const cv::Point2f at(decision.x(), decision.y());
  const float reach = std::sqrt(static_cast<float>(size.area())) / 18;
  for (const cv::Point2f way : {cv::Point2f(1, 1), {1, -1}, {-1, 1}, {-1, -1}}) {
    const cv::Point2f arm = way * reach, corner = at + arm;
    marks.strokes.push_back({{corner - cv::Point2f(arm.x / 2, 0), corner, corner - cv::Point2f(0, arm.y / 2)},
                             decision.waiting() ? green / 2 : green});
  }
  std::string words = ReasonName(decision.reason());
  if (decision.saccade().has_move()) {
    const v1::Motion& by = decision.saccade().move().by();
    words += fmt::format(": pan {:+.3g}, tilt {:+.3g}", by.pan(), by.tilt());
  }
  const bool below = at.y + 2 * reach < static_cast<float>(size.height);
  const float width = static_cast<float>(size.width);
  const float margin = std::min(0.2F * reach * static_cast<float>(words.size()), width / 2);
  marks.captions.push_back(
      {{std::clamp(at.x, margin, width - margin), at.y + (below ? 1.45F : -1.45F) * reach}, std::move(words)});
}

// A face that talks gets a green bar under its chin, which is as wide as its box when that is certain.
void AddFaceMarks(const v1::Face& face, cv::Size size, OverlayMarks& marks) {
  const cv::Rect2f box = marks.faces.emplace_back(FromProto(face)).box;
  if (face.talking() < 0.5) return;
  const float gap = static_cast<float>(size.height) / 72, bottom = static_cast<float>(size.height) - gap;
  const cv::Point2f middle(box.x + box.width / 2, std::min(box.br().y + gap, bottom));
  const cv::Point2f half(face.talking() * box.width / 2, 0);
  marks.strokes.push_back({{middle - half, middle + half}, {90, 255, 90}});
}

cv::Size SizeOf(const v1::Prediction& prediction) {
  return {static_cast<int>(prediction.frame().width()), static_cast<int>(prediction.frame().height())};
}

OverlayMarks::Stroke OutlineOf(const v1::TextLine& line) {
  const cv::Rect2f box = cv::Rect(line.x() - 1, line.y() - 1, line.w() + 1, line.h() + 1);
  const cv::Point2f across(box.width, 0);
  return {{box.tl(), box.tl() + across, box.br(), box.br() - across, box.tl()}, {255, 80, 255}};
}

// One for each value of v1::Analysis, so that a new analysis does not build until it is drawn.
constexpr auto kAnalysisPainters = std::to_array<void (*)(const v1::Prediction&, OverlayMarks&)>({
    [](const v1::Prediction& prediction, OverlayMarks& marks) {
      if (prediction.nothing_salient()) marks.density = {};  // The centre bias of a blank frame is no finding.
    },
    [](const v1::Prediction& prediction, OverlayMarks& marks) {
      if (prediction.has_gaze()) marks.gaze.emplace(prediction.gaze().x(), prediction.gaze().y());
      for (const v1::Fixation& fixation : prediction.fixations())
        marks.fixations.emplace_back(fixation.x(), fixation.y());
    },
    [](const v1::Prediction& prediction, OverlayMarks& marks) {
      for (const v1::Face& face : prediction.faces()) AddFaceMarks(face, SizeOf(prediction), marks);
    },
    [](const v1::Prediction& prediction, OverlayMarks& marks) {
      for (const v1::Ball& ball : prediction.balls()) AddBallMarks(ball, SizeOf(prediction), marks);
    },
    [](const v1::Prediction& prediction, OverlayMarks& marks) {
      for (const v1::TextLine& line : prediction.text()) marks.strokes.push_back(OutlineOf(line));
    },
    [](const v1::Prediction& /*prediction*/, OverlayMarks& /*marks*/) {},  // A scene is opaque to clients.
});
static_assert(kAnalysisPainters.size() == v1::Analysis_MAX, "each analysis needs its drawing");

}  // namespace

std::string ReasonName(v1::GazeReason reason) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::GazeReason_Name(reason), "GAZE_REASON_"));
}

OverlayMarks MarksOf(const v1::Prediction& prediction, const Map& density) {
  OverlayMarks marks{.density = density};
  for (const auto paint : kAnalysisPainters) paint(prediction, marks);
  for (const v1::LocatedPoint& point : prediction.points()) {
    if (point.found()) marks.points.push_back({{point.x(), point.y()}, point.label()});
  }
  if (prediction.has_decision() && prediction.decision().reason() != v1::GAZE_REASON_HOLD) {
    AddDecisionMarks(prediction.decision(), SizeOf(prediction), marks);
  }
  return marks;
}

}  // namespace fovea
