#include "src/table/track_unit_check.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace fovea {

void TrackUnitCheck::Add(const TrackRow& row) {
  constexpr size_t kMaxTracks = 4096;
  constexpr double kLongestStep = 0.9;      // Seconds. 1,000 samples a second, counted in milliseconds, give 1.
  constexpr double kShortestStep = 1.1e-4;  // 10 samples a second, read as milliseconds, give 1e-4.
  constexpr double kMaxMetresPerSecond = 150, kMaxPixelsPerSecond = 50'000;
  const Place place{row.seconds, {row.x, row.y, space_ == Space::kPixels ? 0 : row.z}};
  if (std::isnan(place.seconds + place.at[0] + place.at[1] + place.at[2])) return;
  for (const double value : place.at) farthest_ = std::max(farthest_, std::abs(value));
  if (tracks_.size() > kMaxTracks) tracks_.clear();
  Track& track = tracks_.try_emplace(row.track, Track{.last = place, .spaced = place}).first->second;
  const Place last = std::exchange(track.last, place);
  const double step = place.seconds - last.seconds;
  if (step < 0) track.spaced_before.reset(), track.spaced = place;
  if (step <= 0) return;
  const double distance = std::hypot(place.at[0] - last.at[0], place.at[1] - last.at[1], place.at[2] - last.at[2]);
  Note(track, kSparse, step >= kLongestStep);
  Note(track, kDense, step < kShortestStep);
  if (distance == 0) return;
  ++moves_;
  Note(track, kFast, distance > step * (space_ == Space::kPixels ? kMaxPixelsPerSecond : kMaxMetresPerSecond));
  if (falls_ && space_ == Space::kMetres) NoteAcceleration(track, place);
}

void TrackUnitCheck::NoteAcceleration(Track& track, const Place& place) {
  constexpr double kSpacing = 0.08;  // Seconds.
  constexpr double kStrongest = 150, kGravityInFeet = 32.2;
  constexpr double kStrongestFall = 26;  // With heavy topspin.
  const double step = place.seconds - track.spaced.seconds;
  if (step < kSpacing) return;
  const Place middle = std::exchange(track.spaced, place);
  const std::optional<Place> first = std::exchange(track.spaced_before, middle);
  if (!first) return;
  std::array<double, 3> acceleration{};
  for (size_t axis = 0; axis < acceleration.size(); ++axis) {
    const double speed_before = (middle.at[axis] - first->at[axis]) / (middle.seconds - first->seconds);
    acceleration[axis] =
        2 * ((place.at[axis] - middle.at[axis]) / step - speed_before) / (place.seconds - first->seconds);
  }
  const double strength = std::hypot(acceleration[0], acceleration[1], acceleration[2]);
  Note(track, kHighAcceleration, strength > kStrongest);
  Note(track, kGravityLikeFeet, std::abs(strength / kGravityInFeet - 1) < 0.06 || acceleration[2] < -kStrongestFall);
}

void TrackUnitCheck::Note(Track& track, Symptom symptom, bool shows) {
  constexpr int kLongRun = 10;
  Count& count = counts_[symptom];
  ++count.tests;
  count.hits += shows ? 1 : 0;
  track.runs[symptom] = shows ? track.runs[symptom] + 1 : 0;
  // A detector that hops between two balls also gives runs of high speeds, so those need longer runs than wrong times
  // do.
  count.long_run |= track.runs[symptom] >= (symptom == kSparse || symptom == kDense ? kLongRun : 4 * kLongRun);
}

bool TrackUnitCheck::Shows(Symptom symptom) const {
  constexpr int kMinHits = 3;
  const Count& count = counts_[symptom];
  return count.long_run || (count.hits >= kMinHits && 2 * count.hits > count.tests);
}

std::optional<std::string> TrackUnitCheck::Problem() const {
  const std::string_view time_remedy =
      by_frame_rate_ ? "check TrackTableOptions::frames_per_second"
                     : R"-(name the times' column after their unit, such as "time (s)" or "time (ms)", or name it )-"
                       R"-("frame" and give TrackTableOptions::frames_per_second if they are frame numbers)-";
  if (Shows(kSparse)) {
    return fmt::format("samples are a second or more apart, which is too far to follow a flight; {}", time_remedy);
  }
  if (Shows(kDense)) return fmt::format("samples are a tenth of a millisecond apart or less; {}", time_remedy);
  if (space_ == Space::kPixels && Shows(kFast)) {
    return fmt::format("the positions move by over 50,000 pixels a second; {}", time_remedy);
  }
  return ScaleProblem();
}

std::optional<std::string> TrackUnitCheck::ScaleProblem() const {
  constexpr int kMinMoves = 7;
  constexpr double kMinPixels = 25, kMinMetres = 0.1;
  if (space_ == Space::kPixels) {
    if (moves_ < kMinMoves || farthest_ >= kMinPixels) return std::nullopt;
    return fmt::format(
        "no position is more than {:.3g} from zero, so they are not pixels; multiply fractions by the picture's width "
        "and height, and give metres three axes, with the height in z",
        farthest_);
  }
  const bool tiny = moves_ >= kMinMoves && farthest_ < kMinMetres;
  if (!tiny && !Shows(kFast) && !Shows(kHighAcceleration) && !Shows(kGravityLikeFeet)) return std::nullopt;
  return fmt::format(
      R"-(the positions move too {} to be a ball's in metres; name their columns after their unit, such as "x (mm)", )-"
      R"-("x (cm)" or "x (ft)", or remove the column z if x and y are pixels)-",
      tiny ? "little" : "fast");
}

}  // namespace fovea
