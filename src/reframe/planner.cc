#include "src/reframe/planner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/reframe/crop_score.h"
#include "src/reframe/path_search.h"

namespace fovea {
namespace {

// A longer pause between frames counts as this, so that a time lapse costs no more than other video.
constexpr double kLongestPauseSeconds = 1;

// A shot's first frames count for less: viewers are still finding their way, and a pan straight after a cut jars.
constexpr float kOpeningSeconds = 1.0F;
constexpr double kOpeningWeight = 0.1;
constexpr double kFadeWeight = 0.01;

constexpr float kPlannedSliceCost = 0.06F;

// The spline at a time needs the places from one tick before it to two after it.
int64_t FirstTickFor(double tick) { return static_cast<int64_t>(std::floor(tick)) - 1; }
int64_t LastTickFor(double tick) { return FirstTickFor(tick) + 3; }

}  // namespace

cv::Rect CropStill(CropScene scene, double aspect) {
  CropPlanner planner(aspect);
  planner.Add(std::move(scene));
  return planner.Finish().front();
}

std::vector<cv::Rect> CropPlanner::Add(std::optional<CropScene> scene) {
  std::vector<cv::Rect> settled;
  if (scene && scene->follows_cut && scene->change_seconds > 0 && StartShotWithin(*scene, settled))
    scene->follows_cut = false;
  Hold(std::move(scene), /*is_mixed=*/false, settled);
  return settled;
}

// A gradual change is marked late. The window jumps where that shows least: on a faint frame, or near the middle.
// False if that is the mark itself.
bool CropPlanner::StartShotWithin(const CropScene& mark, std::vector<cv::Rect>& settled) {
  constexpr double kShareBeforeJump = 0.67;  // Of the time up to the mark, which comes at about three quarters.
  const double began = mark.seconds - mark.change_seconds, middle = began + kShareBeforeJump * mark.change_seconds;
  const auto first_from = [&](double seconds) {
    return std::ranges::find_if(held_, [&](const Held& held) { return held.scene && held.scene->seconds >= seconds; });
  };
  const auto contrast = [](const Held& held) { return held.scene ? held.scene->contrast : 255; };
  const auto first = first_from(began);
  for (auto held = first; held != held_.end(); ++held) held->weight = kFadeWeight;
  // It may have jumped already, when the new picture came out of a blank one. `change_seconds` is only a float.
  constexpr double kRoundingSeconds = 1e-3;
  if (shot_seconds_ > began + kRoundingSeconds) return true;
  auto jump = std::ranges::min_element(first, held_.end(), {}, contrast);
  if (jump == held_.end() || 2 * contrast(*jump) > mark.contrast) jump = first_from(middle);
  if (jump == held_.end()) return false;
  std::vector<Held> moved(std::make_move_iterator(jump), std::make_move_iterator(held_.end()));
  held_.erase(jump, held_.end());
  moved.front().scene->follows_cut = true;
  for (Held& held : moved) Hold(std::move(held.scene), /*is_mixed=*/true, settled);
  return true;
}

void CropPlanner::Hold(std::optional<CropScene> scene, bool is_mixed, std::vector<cv::Rect>& settled) {
  if (scene) {
    if (scene->follows_cut) start_.reset();
    const bool starts_shot = scene->follows_cut || scene->display_size != display_size_;
    if (fade_in_.Starts(*scene, starts_shot) || starts_shot) {
      StartShot(*scene, settled);
    } else {
      last_tick_ += std::clamp(scene->seconds - last_seconds_, 0.0, kLongestPauseSeconds) / reframe::kTickSeconds;
    }
    last_seconds_ = scene->seconds;
    only_blank_ = only_blank_ && scene->blank();
  }
  const double age = (last_tick_ - shot_tick_) * reframe::kTickSeconds;
  const double weight =
      is_mixed || fade_in_.lasts() ? kFadeWeight : std::clamp(age / kOpeningSeconds, kOpeningWeight, 1.0);
  held_.push_back({std::move(scene), last_tick_, weight});
  const double held_ticks = last_tick_ - held_.front().tick;
  if (held_.size() >= kMaxHeldFrames || held_ticks * reframe::kTickSeconds >= kMaxHeldSeconds) {
    const auto older = [&](const Held& held) { return last_tick_ - held.tick >= held_ticks / 2; };
    const size_t count = std::min<size_t>(std::ranges::count_if(held_, older), (held_.size() + 1) / 2);
    std::ranges::copy(Settle(count), std::back_inserter(settled));
  }
}

void CropPlanner::StartShot(const CropScene& first, std::vector<cv::Rect>& settled) {
  const bool same_size = first.display_size == display_size_;
  // Blank frames tell nothing of the bars or the subject, so they are framed with the shot that they lead into.
  if (!only_blank_ || !same_size) std::ranges::copy(Finish(), std::back_inserter(settled));
  if (!same_size) bars_ = {};
  if (held_.empty()) last_tick_ = 0;
  shot_tick_ = last_tick_;
  shot_seconds_ = first.seconds;
  display_size_ = first.display_size;
  framing_.reset();
  only_blank_ = true;
}

std::vector<cv::Rect> CropPlanner::Settle(size_t count) {
  std::vector<cv::Rect> windows(count);
  if (count > 0 && !display_size_.empty()) {
    ChooseFraming();
    ExtendPath(LastTickFor(held_[count - 1].tick));
    for (size_t i = 0; i < count; ++i) {
      if (held_[i].scene) windows[i] = framing_->WindowAt(PlaceAt(held_[i].tick));
    }
    for (; path_begin_ < FirstTickFor(held_[count - 1].tick); ++path_begin_) path_.pop_front();
  }
  held_.erase(held_.begin(), held_.begin() + static_cast<ptrdiff_t>(count));
  return windows;
}

// Bars that come or go within a shot make a new picture, as a cut does.
void CropPlanner::ChooseFraming() {
  std::vector<BarDetection> readings;
  for (const Held& held : held_) {
    if (held.scene && held.scene->bars) readings.push_back(*held.scene->bars);
  }
  const Bars bars = VoteOnBars(readings, bars_, display_size_);
  if (framing_ && bars == bars_) return;
  bars_ = bars;
  framing_.emplace(display_size_, bars_, aspect_);
  path_.clear();
  path_begin_ = FirstTickFor(held_.front().tick);
  if (start_) path_.assign(4, static_cast<int>(std::lround(framing_->PlaceOf(*std::exchange(start_, {})))));
}

void CropPlanner::ExtendPath(int64_t last_kept) {
  const int64_t next = path_begin_ + std::ssize(path_);
  if (next > last_kept) return;
  std::optional<reframe::PathState> state;
  if (!path_.empty()) state = {path_.back(), path_.back() - path_[path_.size() - 2]};
  const std::vector<int> best = reframe::BestPath(GainsFrom(next), state);
  path_.insert(path_.end(), best.begin(), best.begin() + (last_kept - next + 1));
}

// Each frame adds its scores to the ticks during which it is shown, in proportion to the overlap.
cv::Mat1f CropPlanner::GainsFrom(int64_t first_tick) const {
  constexpr int kTicksToStop = reframe::kTopSpeed / reframe::kTopAcceleration;  // So no path runs into the edge.
  const auto ticks = static_cast<int>(LastTickFor(held_.back().tick) - first_tick) + 1;
  cv::Mat1f gains(ticks + kTicksToStop, framing_->places(), 0.0F);
  const double usual_length = (held_.back().tick - held_.front().tick + 1) / static_cast<double>(held_.size());
  for (size_t i = 0; i < held_.size(); ++i) {
    if (!held_[i].scene) continue;
    size_t next = i + 1;
    while (next < held_.size() && !held_[next].scene) ++next;
    const double length = next < held_.size() ? held_[next].tick - held_[i].tick : usual_length;
    const double from = held_[i].tick - static_cast<double>(first_tick) + 0.5, to = from + length;
    const std::vector<float> scores = reframe::ScorePlaces(*held_[i].scene, *framing_, kPlannedSliceCost);
    for (int row = std::max(static_cast<int>(from), 0); row < to && row < gains.rows; ++row) {
      const double overlap = std::min(to, row + 1.0) - std::max<double>(from, row);
      const auto seconds = static_cast<float>(held_[i].weight * overlap * reframe::kTickSeconds);
      for (int place = 0; place < gains.cols; ++place) gains(row, place) += seconds * scores[place];
    }
  }
  return gains;
}

// A uniform cubic B-spline. It is never faster than its control points, and it rests where they do.
double CropPlanner::PlaceAt(double tick) const {
  const auto guide = path_.begin() + (FirstTickFor(tick) - path_begin_);
  const double u = tick - std::floor(tick), v = 1 - u;
  return guide[1] + ((guide[0] - guide[1]) * v * v * v + (guide[2] - guide[1]) * (3 * v * v * v - 6 * v * v + 4) +
                     (guide[3] - guide[1]) * u * u * u) /
                        6;
}

}  // namespace fovea
