#include "fovea/gaze/pipeline.h"

#include "src/base/parallel.h"
#include "src/gaze/gaze_analysis.h"
#include "src/motion/shot_detector.h"

namespace fovea {
namespace {

Reset BreakBetween(const Frame* previous, const Frame& frame) {
  if (previous == nullptr) return Reset::kFirstFrame;
  if (previous->display_size() != frame.display_size()) return Reset::kSizeChange;
  if (Seconds(previous->time()) >= Seconds(frame.time())) return Reset::kTimeWentBack;
  return Reset::kNone;
}

}  // namespace

// It belongs to Plan().
struct Pipeline::Shots {
  FrameWindow window;
  ShotDetector changes;
  TurnDetector turns;
};

Pipeline::Pipeline(uint32_t last_track_id) : shots_(std::make_unique<Shots>()), track_offset_(last_track_id) {
  state_bytes_ += ShotDetector::kMaxBytes;
}

Pipeline::Pipeline(const DensityMaker& densities, int fixations) : Pipeline() {
  Add(densities.NewAnalysis());
  if (fixations > 0) Add(std::make_unique<GazeAnalysis>(fixations));
}

Pipeline::Pipeline(Pipeline&&) noexcept = default;
Pipeline::~Pipeline() = default;

void Pipeline::Add(std::unique_ptr<Analysis> analysis) {
  const AnalysisNeeds needs = analysis->needs();
  detail_ = std::max(detail_, needs.detail);
  state_bytes_ += needs.state_bytes;
  if (needs.settle_seconds > 0) shots_->turns = TurnDetector(needs.settle_seconds);
  analyses_.push_back(std::move(analysis));
}

FrameWork Pipeline::Plan(std::shared_ptr<const Frame> frame, uint32_t dropped, const std::optional<HeadState>& head) {
  auto& [window, changes, turns] = *shots_;
  FrameWork work{.exact_time = Seconds(frame->time()),
                 .dropped = dropped,
                 .head = head,
                 .track_offset = track_offset_,
                 .prediction = {.time = frame->time(), .display_size = frame->display_size()}};
  Reset& reset = work.prediction.reset = BreakBetween(window.current.get(), *frame);
  work.turn = turns.Since(reset == Reset::kNone ? window.current.get() : nullptr, *frame, head);
  if (reset != Reset::kNone || work.turn.abrupt) changes = {};
  if (const std::optional<ShotSighting> change = changes.Next(*frame)) {
    work.prediction.shot_change = {change->first, change->last};
    if (change->is_new) reset = Reset::kCut;
  }
  if (reset == Reset::kNone) {
    work.seconds = Seconds(frame->time()) - Seconds(window.current->time());
  } else {
    window = {};
  }
  work.window = window = window.Advance(std::move(frame));
  if (work.turn.abrupt) window.earlier.clear();  // Later frames are not compared with those before the turn.
  for (const auto& analysis : analyses_) work.own.push_back(analysis->Plan(work));
  return work;
}

void Pipeline::Gather(const FrameWork& work) const {
  for (size_t i = 0; i < analyses_.size(); ++i) analyses_[i]->Gather(work.own[i]);
}

void Pipeline::Measure(FrameWork& work) const {
  ParallelFor(static_cast<int>(analyses_.size()), [&](int i) { analyses_[i]->Measure(work, work.own[i]); });
}

Prediction Pipeline::Update(FrameWork work) {
  for (size_t i = 0; i < analyses_.size(); ++i) analyses_[i]->Update(work, work.own[i]);
  return std::move(work.prediction);
}

void Pipeline::ForgetFrames() {
  shots_->window = {};
  for (const auto& analysis : analyses_) analysis->ForgetFrames();
}

Prediction Pipeline::Process(const Picture& picture, Timestamp time, const std::optional<HeadState>& head) {
  FrameWork work = Plan(std::make_shared<const Frame>(picture, time, detail()), /*dropped=*/0, head);
  Measure(work);
  return Update(std::move(work));
}

}  // namespace fovea
