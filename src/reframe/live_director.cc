#include "src/reframe/live_director.h"

#include <algorithm>
#include <utility>

#include "src/reframe/captions.h"
#include "src/reframe/shot_editor.h"
#include "src/reframe/text_roles.h"

namespace fovea {
namespace {

constexpr size_t kWindowTake = 0, kFitTake = 1;

}  // namespace

Direction LiveDirector::Next(CropScene scene) {
  if (scene.follows_cut) start_.reset();
  const bool new_size = std::exchange(display_size_, scene.display_size) != scene.display_size;
  if (new_size) bars_ = {};
  if (new_size || scene.follows_cut) roll_ = {};
  roll_.Recognise(scene);
  reframe::AssignTextRoles(scene);
  // Nobody sees a jump that comes out of blank frames.
  const bool opens = new_size || scene.follows_cut || only_blank_;
  const double seconds = std::clamp(scene.seconds - std::exchange(last_seconds_, scene.seconds), 0.0, 1.0);
  fade_in_.Starts(scene, opens);
  // Bars show only some way into a fade, and a new size must not wait until the picture is clear.
  const bool starts_afresh = UpdateBars(scene, opens || fade_in_.lasts()) || opens;
  const cv::Rect area = InsideBars(display_size_, bars_);
  reframe::Moment moment = reframe::Weigh(scene, scene.blank() ? Map() : DensityOf(scene.gaze), area, remit_);
  // It cannot foresee where a face will go.
  for (reframe::Head& head : moment.heads) head.slice_cost *= 1.3F;

  const std::vector<DirectedPane> before = std::move(last_panes_);
  bool jumps = starts_afresh;
  if (starts_afresh) {
    only_blank_ = opens && scene.blank();
    Open(moment, area);
  } else if (fade_in_.lasts()) {
    // The subject shows only some way into a fade, and the window jumps there while the picture is still dim.
    jumps = operator_->JumpIfFarBetter(window().ScorePlaces(moment, remit_));
  } else {
    jumps = operator_->Follow(scene.blank() ? std::vector<float>() : window().ScorePlaces(moment, remit_), seconds);
  }
  jumps = jumps && take_ == kWindowTake;
  if (!scene.blank() && ChooseLayout(moment, starts_afresh, seconds)) jumps = true;

  const auto place = [&](const reframe::Camera& /*camera*/) { return operator_->place(); };
  Direction direction = reframe::DirectionOf(rushes_.takes[take_], rushes_, place, remit_);
  const reframe::Viewport shown = rushes_.cameras[take_].ViewportAt(operator_->place());
  direction.confidence = reframe::ConfidenceIn(moment, {shown}, remit_);
  direction.seconds = scene.seconds;
  direction.display_size = scene.display_size;
  direction.starts_shot = new_size || scene.follows_cut;
  const auto same = [](const Pane& a, const Pane& b) { return a == b; };
  direction.starts_segment =
      direction.starts_shot || ((jumps || starts_afresh) && !std::ranges::equal(before, direction.panes, same));
  last_panes_ = direction.panes;
  const reframe::CaptionedFrame captions = {reframe::CaptionsLeftOut(moment, {&shown, 1}, display_size_), scene.lines};
  reframe::AddCaptionPanes({&captions, 1}, remit_, {&direction, 1});
  return direction;
}

// True if they changed.
bool LiveDirector::UpdateBars(const CropScene& scene, bool at_once) {
  constexpr double kSecondsBetweenVotes = 2;
  constexpr size_t kMaxReadings = 240;
  if (at_once) readings_.clear();
  if (scene.bars) readings_.push_back(*scene.bars);
  if (!at_once && scene.seconds - last_vote_ < kSecondsBetweenVotes && readings_.size() < kMaxReadings) return false;
  last_vote_ = scene.seconds;
  const Bars before = std::exchange(bars_, VoteOnBars(readings_, bars_, display_size_));
  readings_.clear();
  return bars_ != before;
}

void LiveDirector::Open(const reframe::Moment& moment, const cv::Rect& area) {
  rushes_ = {{reframe::FreeWindow(area, remit_), reframe::WholePicture(area, remit_)},
             {{Layout::kWindow, {kWindowTake}, 0, "follows the gaze"},
              {Layout::kFit, {kFitTake}, 0, "shows the whole picture"}}};
  const Framing& framing = window().framing();
  const float length = framing.SpanOf(framing.RectAt(0)).length / framing.SpanOf(area).length;
  const int least_cut = cvRound(0.6F * length * Framing::kPlacesPerLength);
  operator_.emplace(window().ScorePlaces(moment, remit_),
                    start_ ? std::optional(framing.PlaceOf(*start_)) : std::nullopt,
                    remit_.is_crop ? std::nullopt : std::optional(least_cut));
  start_.reset();
  take_ = remit_.Allows(Layout::kFit) && !remit_.Allows(Layout::kWindow) ? kFitTake : kWindowTake;
  missed_gain_ = 0;
}

float LiveDirector::ScoreOf(size_t take, const reframe::Moment& moment) const {
  const reframe::Viewport viewport = rushes_.cameras[take].ViewportAt(operator_->place());
  return reframe::Assess(moment, {&viewport, 1}, remit_).score();
}

// A CUSUM test of the other layout. Captions come and go, so it is slow to go back to the window. True if it changes.
bool LiveDirector::ChooseLayout(const reframe::Moment& moment, bool at_once, double seconds) {
  constexpr float kGainToFit = 0.15F, kGainToWindow = 1, kDeadBand = 0.05F;
  if (!remit_.Allows(Layout::kFit) || !remit_.Allows(Layout::kWindow)) return false;
  const size_t other = take_ == kFitTake ? kWindowTake : kFitTake;
  // A window that is on its way to a better place is no reason to leave it.
  const float window_score = std::max(ScoreOf(kWindowTake, moment), operator_->best_recent_score());
  const float lead_of_fit = ScoreOf(kFitTake, moment) - window_score;
  const float gain = (other == kFitTake ? lead_of_fit : -lead_of_fit) - kDeadBand;
  missed_gain_ = std::max(missed_gain_ + gain * static_cast<float>(seconds), 0.0F);
  if (at_once ? gain <= 0 : missed_gain_ < (other == kFitTake ? kGainToFit : kGainToWindow)) return false;
  take_ = other;
  missed_gain_ = 0;
  return true;
}

}  // namespace fovea
