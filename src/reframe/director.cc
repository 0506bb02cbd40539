#include "src/reframe/director.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/reframe/path_search.h"

namespace fovea {
namespace {

// A longer pause between frames counts as this, so that a time lapse costs no more than other video.
constexpr double kLongestPauseSeconds = 1;

// A shot's first frames count for less: viewers are still finding their way, and a pan straight after a cut jars.
constexpr float kOpeningSeconds = 1.0F;
constexpr double kOpeningWeight = 0.1;
constexpr double kFadeWeight = 0.01;

using Held = reframe::HeldFrame;

}  // namespace

Direction DirectStill(const CropScene& scene, Remit remit) {
  Director director(std::move(remit));
  director.Add(scene);
  return director.Finish().front();
}

int64_t Director::most_bytes() const {
  constexpr int64_t kSearchBytes = 16 << 20;  // A crop has one camera, and needs next to none.
  return static_cast<int64_t>(remit_.most_held_frames) * CropScene::kMaxBytes + (remit_.is_crop ? 0 : kSearchBytes);
}

std::vector<Direction> Director::Add(std::optional<CropScene> scene) {
  ++frames_;
  std::vector<Direction> settled;
  if (scene && scene->follows_cut && scene->change_seconds > 0 && StartShotWithin(*scene, settled))
    scene->follows_cut = false;
  Hold(std::move(scene), /*is_mixed=*/false, settled);
  return settled;
}

std::vector<Direction> Director::Finish() {
  if (frames_ == 1 && held_.size() == 1 && held_.front().scene && !start_) {
    remit_.is_still = true;
    held_.front().weight = 1;
  }
  return Settle(held_.size());
}

// A gradual change is marked late. The window jumps where that shows least: on a faint frame, or near the middle.
// False if that is the mark itself.
bool Director::StartShotWithin(const CropScene& mark, std::vector<Direction>& settled) {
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

void Director::Hold(std::optional<CropScene> scene, bool is_mixed, std::vector<Direction>& settled) {
  if (scene) {
    if (scene->follows_cut) start_.reset();
    const bool starts_shot = scene->follows_cut || scene->display_size != display_size_;
    if (fade_in_.Starts(*scene, starts_shot) || starts_shot) {
      StartShot(*scene, settled);
    } else {
      last_tick_ += std::clamp(scene->seconds - last_seconds_, 0.0, kLongestPauseSeconds) / reframe::kTickSeconds;
    }
    roll_.Recognise(*scene);
    last_seconds_ = scene->seconds;
    only_blank_ = only_blank_ && scene->blank();
  }
  const double age = (last_tick_ - shot_tick_) * reframe::kTickSeconds;
  const double weight =
      is_mixed || fade_in_.lasts() ? kFadeWeight : std::clamp(age / kOpeningSeconds, kOpeningWeight, 1.0);
  held_.push_back({std::move(scene), last_tick_, weight});
  const double held_ticks = last_tick_ - held_.front().tick;
  if (held_.size() >= remit_.most_held_frames || held_ticks * reframe::kTickSeconds >= remit_.most_held_seconds) {
    const auto older = [&](const Held& held) { return last_tick_ - held.tick >= held_ticks / 2; };
    const size_t count = std::min<size_t>(std::ranges::count_if(held_, older), (held_.size() + 1) / 2);
    std::ranges::copy(Settle(count), std::back_inserter(settled));
  }
}

void Director::StartShot(const CropScene& first, std::vector<Direction>& settled) {
  const bool same_size = first.display_size == display_size_;
  // Blank frames tell nothing of the bars or the subject, so they are framed with the shot that they lead into.
  if (!only_blank_ || !same_size) std::ranges::copy(Settle(held_.size()), std::back_inserter(settled));
  if (!same_size) bars_ = {};
  if (held_.empty()) last_tick_ = 0;
  shot_tick_ = last_tick_;
  shot_seconds_ = first.seconds;
  display_size_ = first.display_size;
  editor_.reset();
  roll_ = {};
  shot_is_told_ = false;
  only_blank_ = true;
}

std::vector<Direction> Director::Settle(size_t count) {
  std::vector<Direction> directions(count);
  if (count > 0 && !display_size_.empty()) {
    FindBars();
    directions = editor_->Direct(held_, count);
    const auto first = std::ranges::find_if(directions, &Direction::starts_segment);
    if (first != directions.end()) first->starts_shot = !std::exchange(shot_is_told_, true);
  }
  held_.erase(held_.begin(), held_.begin() + static_cast<ptrdiff_t>(count));
  return directions;
}

// Bars that come or go within a shot make a new picture, as a cut does.
void Director::FindBars() {
  std::vector<BarDetection> readings;
  for (const Held& held : held_) {
    if (held.scene && held.scene->bars) readings.push_back(*held.scene->bars);
  }
  const Bars bars = VoteOnBars(readings, bars_, display_size_);
  if (editor_ && bars == bars_) return;
  bars_ = bars;
  editor_.emplace(InsideBars(display_size_, bars_), remit_, std::exchange(start_, {}));
}

}  // namespace fovea
