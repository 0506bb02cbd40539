#include "fovea/gaze/pipeline.h"

namespace fovea {
namespace {

Reset BreakBetween(const Frame* previous, const Frame& frame) {
  if (previous == nullptr) return Reset::kFirstFrame;
  if (previous->display_size() != frame.display_size()) return Reset::kSizeChange;
  if (Seconds(previous->time()) >= Seconds(frame.time())) return Reset::kTimeWentBack;
  return Reset::kNone;
}

}  // namespace

Pipeline::Pipeline(DensityMaker densities, int fixations) : densities_(std::move(densities)), fixations_(fixations) {}

Pipeline::Work Pipeline::Plan(std::shared_ptr<const Frame> frame) {
  Work work{
      .prediction = {.display_size = frame->display_size(), .reset = BreakBetween(window_.current.get(), *frame)}};
  Reset& reset = work.prediction.reset;
  if (reset != Reset::kNone) cuts_ = {};
  if (cuts_.StartsShot(*frame)) reset = Reset::kCut;
  if (reset == Reset::kNone) {
    work.seconds = Seconds(frame->time()) - Seconds(window_.current->time());
  } else {
    window_ = {};
  }
  work.window = window_ = window_.Advance(std::move(frame));
  return work;
}

void Pipeline::Measure(Work& work) const { work.prediction.densities = densities_.Compute(work.window); }

Prediction Pipeline::Update(Work work) {
  Prediction& prediction = work.prediction;
  if (fixations_ > 0) {
    if (prediction.reset != Reset::kNone) tracker_.emplace(prediction.display_size);
    const Density& density = prediction.densities.front();
    prediction.gaze = density.nothing_salient
                          ? tracker_->Hold()
                          : tracker_->Look(Resample(density.map, work.window.current->size(View::k88)), work.seconds);
    prediction.fixations = tracker_->Fixations(fixations_);
  }
  return std::move(prediction);
}

Prediction Pipeline::Process(const Picture& picture, Timestamp time) {
  Work work = Plan(std::make_shared<const Frame>(picture, time));
  Measure(work);
  return Update(std::move(work));
}

}  // namespace fovea
