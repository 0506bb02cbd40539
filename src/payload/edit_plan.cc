#include "src/payload/edit_plan.h"

#include <cmath>

#include "src/wire/enums.h"

namespace fovea {
namespace {

static_assert(InStep(Layout::kFit, v1::Layout_MAX) && InStep(Easing::kHold, v1::Easing_MAX) &&
              InStep(Backdrop::kBlack, v1::Backdrop_MAX));

double ToThousandths(double value) { return std::round(value * 1000) / 1000 + 0.0; }  // The sum turns -0 into 0.

template <typename Rect, typename Message>
void PutPlanRect(const Rect& rect, Message& message) {
  message.set_x(rect.x);
  message.set_y(rect.y);
  message.set_w(rect.width);
  message.set_h(rect.height);
}

void PutPlanSize(cv::Size size, v1::PictureSize& message) {
  message.set_width(size.width);
  message.set_height(size.height);
}

void PutPlanRange(FrameRange frames, v1::FrameRange& message) {
  message.set_first(frames.first);
  message.set_last(frames.last);
}

void PutPlannedPane(const PlannedPane& pane, v1::PlannedPane& message) {
  PutPlanRect(pane.output, *message.mutable_output());
  message.set_subject(pane.subject);
  if (pane.frames) PutPlanRange(*pane.frames, *message.mutable_frames());
  for (const Keyframe& keyframe : pane.keyframes) {
    v1::Keyframe& added = *message.add_keyframes();
    added.set_frame(keyframe.frame);
    PutPlanRect(keyframe.source, *added.mutable_source());
    added.set_easing(ToWire<v1::Easing>(keyframe.easing));
  }
}

void PutSegment(const Segment& segment, cv::Size usual_picture, v1::Segment& message) {
  PutPlanRange(segment.frames, *message.mutable_frames());
  message.set_first_seconds(ToThousandths(segment.first_seconds));
  message.set_last_seconds(ToThousandths(segment.last_seconds));
  message.set_shot(segment.shot);
  if (segment.picture != usual_picture) PutPlanSize(segment.picture, *message.mutable_picture());
  message.set_layout(ToWire<v1::Layout>(segment.layout));
  message.set_reason(segment.reason);
  message.set_confidence(ToThousandths(segment.confidence));
  for (const PlannedPane& pane : segment.panes) PutPlannedPane(pane, *message.add_panes());
}

absl::StatusOr<PlannedPane> PlannedPaneOf(const v1::PlannedPane& message) {
  PlannedPane pane{.subject = message.subject()};
  if (const v1::OutputRect& output = message.output(); message.has_output()) {
    pane.output = {output.x(), output.y(), output.w(), output.h()};
  }
  if (message.has_frames()) pane.frames = {message.frames().first(), message.frames().last()};
  for (const v1::Keyframe& keyframe : message.keyframes()) {
    const v1::SourceRect& source = keyframe.source();
    pane.keyframes.push_back({keyframe.frame(), {source.x(), source.y(), source.w(), source.h()}});
    FOVEA_RETURN_IF_ERROR(OverrideEnum(pane.keyframes.back().easing, keyframe.easing(), v1::Easing_MAX, "easing"));
  }
  return pane;
}

absl::StatusOr<Segment> SegmentOf(const v1::Segment& message, cv::Size usual_picture) {
  const v1::PictureSize& picture = message.picture();
  Segment segment{.frames = {message.frames().first(), message.frames().last()},
                  .first_seconds = message.first_seconds(),
                  .last_seconds = message.last_seconds(),
                  .shot = message.shot(),
                  .picture = message.has_picture() ? cv::Size(picture.width(), picture.height()) : usual_picture,
                  .reason = message.reason(),
                  .confidence = message.confidence()};
  FOVEA_RETURN_IF_ERROR(OverrideEnum(segment.layout, message.layout(), v1::Layout_MAX, "layout"));
  for (const v1::PlannedPane& pane : message.panes()) {
    FOVEA_ASSIGN_OR_RETURN(segment.panes.emplace_back(), PlannedPaneOf(pane));
  }
  return segment;
}

}  // namespace

v1::EditPlan ToProto(const EditPlan& plan) {
  v1::EditPlan message;
  message.set_version(kEditPlanVersion);
  v1::PlanSource& source = *message.mutable_source();
  PutPlanSize(plan.source.size, *source.mutable_size());
  source.set_frames(plan.source.frames);
  source.set_seconds(ToThousandths(plan.source.seconds));
  source.set_fingerprint(plan.source.fingerprint);
  message.set_aspect(plan.aspect);
  message.set_backdrop(ToWire<v1::Backdrop>(plan.backdrop));
  message.set_poster_frame(plan.poster_frame);
  for (const Segment& segment : plan.segments) PutSegment(segment, plan.source.size, *message.add_segments());
  return message;
}

absl::StatusOr<EditPlan> FromProto(const v1::EditPlan& message) {
  FOVEA_RETURN_IF_ERROR(CheckEditPlanVersion(message.version()));
  const v1::PlanSource& source = message.source();
  EditPlan plan{.source = {.size = {source.size().width(), source.size().height()},
                           .frames = source.frames(),
                           .seconds = source.seconds(),
                           .fingerprint = source.fingerprint()},
                .aspect = message.aspect(),
                .poster_frame = message.poster_frame()};
  FOVEA_RETURN_IF_ERROR(OverrideEnum(plan.backdrop, message.backdrop(), v1::Backdrop_MAX, "backdrop"));
  for (const v1::Segment& segment : message.segments()) {
    FOVEA_ASSIGN_OR_RETURN(plan.segments.emplace_back(), SegmentOf(segment, plan.source.size));
  }
  FOVEA_RETURN_IF_ERROR(plan.Validate());
  return plan;
}

absl::StatusOr<DirectorOptions> FromProto(const v1::DirectorOptions& message) {
  const v1::Margins& margins = message.margins();
  DirectorOptions options{.aspect = message.aspect(),
                          .margins = {margins.top(), margins.right(), margins.bottom(), margins.left()}};
  if (!message.layouts().empty()) options.layouts.clear();
  for (const int number : message.layouts()) {
    if (number == v1::LAYOUT_UNSPECIFIED || !v1::Layout_IsValid(number)) {
      return InvalidArgument("layouts has {}, which is not a layout", number);
    }
    const auto layout = static_cast<Layout>(number - 1);
    if (std::ranges::count(options.layouts, layout) == 0) options.layouts.push_back(layout);
  }
  FOVEA_RETURN_IF_ERROR(OverrideEnum(options.backdrop, message.backdrop(), v1::Backdrop_MAX, "backdrop"));
  FOVEA_RETURN_IF_ERROR(options.Validate());
  return options;
}

absl::Status CheckEditPlanVersion(int64_t version) {
  if (version < 1) return InvalidArgument("version: it has none, so it is not an edit plan; those have \"version\": 1");
  if (version <= kEditPlanVersion) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition,
               "version: the plan has format {}, and this fovea reads up to {}; upgrade fovea, or make the plan again",
               version, kEditPlanVersion);
}

}  // namespace fovea
