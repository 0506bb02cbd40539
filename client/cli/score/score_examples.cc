#include "client/cli/score/score_examples.h"

#include <algorithm>

#include <opencv2/core.hpp>

#include "client/cli/drawing/overlay_painter.h"
#include "fovea/base/status.h"
#include "fovea/frame/render.h"
#include "fovea/wire/convert.h"
#include "src/media/still/png_writer.h"

namespace fovea {
namespace {

constexpr size_t kExamples = 4;
constexpr double kLongSide = 480;

absl::StatusOr<std::string> HeatMapPng(const Picture& picture, const Map& density) {
  const cv::Size shown = picture.geometry.DisplaySize();
  const double scale = kLongSide / std::max(shown.width, shown.height);
  cv::Mat3b painted = Render(picture, {cvCeil(shown.width * scale), cvCeil(shown.height * scale)});
  PaintStill({.density = density}, shown, painted);
  return EncodePng(painted);
}

}  // namespace

void ExamplePicker::Offer(const v1::FrameScores& frame) {
  if (!frame.scores(0).has_nss()) return;
  const auto merit = [this](const v1::FrameScores& scored) { return sign_ * scored.scores(0).nss(); };
  if (kept_.size() == kExamples && merit(frame) <= merit(kept_.back())) return;
  const auto is_near = [&](const v1::FrameScores& other) {
    return other.item() == frame.item() &&
           frame.frame().time_seconds() - other.frame().time_seconds() < spread_seconds_;
  };
  if (std::ranges::any_of(kept_, [&](const auto& other) { return is_near(other) && merit(other) >= merit(frame); }))
    return;
  std::erase_if(kept_, is_near);
  kept_.insert(std::ranges::upper_bound(kept_, merit(frame), std::greater(), merit), frame);
  if (kept_.size() > kExamples) kept_.pop_back();
}

absl::StatusOr<std::vector<DrawnExample>> ExamplePicker::Draw(const Dataset& dataset, const FrameLimits& limits) const {
  std::vector<DrawnExample> drawn;
  for (const v1::FrameScores& frame : kept_) {
    FOVEA_ASSIGN_OR_RETURN(const auto reader, dataset.Read(frame.item(), {.limits = limits}));
    std::optional<TimedPicture> timed;
    for (uint32_t index = 0; index <= frame.frame().index(); ++index) {
      FOVEA_ASSIGN_OR_RETURN(timed, reader->Next());
    }
    if (!timed) return InvalidArgument("{} changed while it was scored", dataset.items()[frame.item()].name);
    FOVEA_ASSIGN_OR_RETURN(std::string png, HeatMapPng(timed->picture, FromProto(frame.map()).value_or(Map())));
    drawn.push_back({frame.item(), frame.frame().index(), frame.scores(0).nss(), std::move(png),
                     timed->picture.geometry.DisplaySize(), reader->gaze()});
  }
  return drawn;
}

}  // namespace fovea
