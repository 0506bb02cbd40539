#include "src/reframe/plan_builder.h"

#include <algorithm>
#include <numeric>

#include "src/reframe/keyframes.h"

namespace fovea {

namespace {

// People read a plan.
double Rounded(double number, double steps) { return std::round(number * steps) / steps; }

}  // namespace

void PlanBuilder::Add(const Direction& given) {
  const bool has_picture = !given.display_size.empty();
  if (has_picture && frames() > 0) last_step_ = std::max(given.seconds - last_.seconds, 0.0);
  if (has_picture) last_ = given;
  const int frame = plan_.source.frames++;
  if (frame == 0) {
    plan_.source.size = last_.display_size;
    first_seconds_ = last_.seconds;
  }
  if (frame == 0 || given.starts_segment) {
    CloseSegment();
    shot_ += frame == 0 || given.starts_shot ? 1 : 0;
    plan_.segments.push_back({.frames = {frame, frame},
                              .first_seconds = last_.seconds,
                              .shot = shot_,
                              .picture = last_.display_size,
                              .layout = last_.layout,
                              .reason = std::string(last_.reason)});
  }
  const auto goes_on = [](const OpenPane& open, const DirectedPane& pane) {
    return open.pane.output == pane.output && (!pane.is_caption || cv::Rect2d(open.sources.back()) == pane.source);
  };
  ClosePanes(std::ranges::mismatch(open_, last_.panes, goes_on).in1 - open_.begin());
  for (size_t i = 0; i < last_.panes.size(); ++i) {
    const DirectedPane& pane = last_.panes[i];
    if (i == open_.size()) open_.push_back({{pane.output, pane.subject}, frame});
    if (pane.is_caption) open_[i].pane.frames = {open_[i].first_frame, frame};
    open_[i].sources.emplace_back(pane.source);
  }
  plan_.segments.back().frames.last = frame;
  plan_.segments.back().last_seconds = last_.seconds;
  confidences_.push_back(last_.confidence);
}

void PlanBuilder::ClosePanes(size_t kept) {
  for (OpenPane& open : std::span(open_).subspan(kept)) {
    cv::Rect2d& output = open.pane.output;
    for (double* share : {&output.x, &output.y, &output.width, &output.height}) *share = Rounded(*share, 1e5);
    open.pane.keyframes = reframe::FitKeyframes(open.sources, open.first_frame);
    closed_bytes_ += static_cast<int64_t>(2 * sizeof(PlannedPane) + 2 * open.pane.keyframes.size() * sizeof(Keyframe));
    closed_panes_.push_back(std::move(open.pane));
  }
  open_.resize(kept);
}

void PlanBuilder::CloseSegment() {
  if (plan_.segments.empty()) return;
  Segment& segment = plan_.segments.back();
  ClosePanes(0);
  segment.panes = std::exchange(closed_panes_, {});
  std::ranges::stable_partition(segment.panes, [](const PlannedPane& pane) { return !pane.frames; });
  // A segment is as good as its worse half.
  const auto half = confidences_.begin() + (std::ssize(confidences_) + 1) / 2;
  std::ranges::nth_element(confidences_, half - 1);
  const double sum = std::accumulate(confidences_.begin(), half, 0.0);
  segment.confidence = Rounded(sum / static_cast<double>(half - confidences_.begin()), 100);
  confidences_.clear();
  closed_bytes_ += 2 * sizeof(Segment);
}

int64_t PlanBuilder::bytes() const {
  const size_t frame_bytes = sizeof(float) + open_.size() * sizeof(cv::Rect2f);
  return closed_bytes_ + static_cast<int64_t>(2 * confidences_.size() * frame_bytes);
}

EditPlan PlanBuilder::Finish() {
  CloseSegment();
  plan_.source.seconds = std::max(last_.seconds - first_seconds_, 0.0) + last_step_;
  return std::move(plan_);
}

}  // namespace fovea
