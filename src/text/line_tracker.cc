#include "src/text/line_tracker.h"

#include <algorithm>
#include <cmath>

namespace fovea {
namespace {

cv::Rect2f BoxOf(const std::array<float, 4>& sides) {
  return {sides[0], sides[1], sides[2] - sides[0], sides[3] - sides[1]};
}

std::array<float, 4> SidesOf(const cv::Rect2f& box) { return {box.x, box.y, box.br().x, box.br().y}; }

// Whether a detection shows the line in `box`, or a part of it, or more of it. From 0 to 1, and 0 if not.
float Agreement(const cv::Rect2f& box, const cv::Rect2f& detection) {
  const cv::Rect2f shared = box & detection;
  const bool agrees = shared.height > 0.5F * std::max(box.height, detection.height) &&
                      shared.width > 0.5F * std::min(box.width, detection.width);
  return agrees ? shared.area() / (box | detection).area() : 0;
}

// The detection that agrees best, with any others that are pieces of the same line. They are marked as taken.
std::optional<TextLine> TakeDetection(const cv::Rect2f& box, const std::vector<TextLine>& detections,
                                      std::vector<bool>& taken) {
  std::vector<size_t> pieces;
  for (size_t i = 0; i < detections.size(); ++i) {
    if (!taken[i] && Agreement(box, detections[i].box) > 0) pieces.push_back(i);
  }
  if (pieces.empty()) return std::nullopt;
  std::ranges::stable_sort(pieces, std::greater(), [&](size_t i) { return Agreement(box, detections[i].box); });
  TextLine line = detections[pieces.front()];
  for (const size_t i : pieces) {
    const cv::Rect2f joined = line.box | detections[i].box;
    if (joined.width - line.box.width - detections[i].box.width > 2 * box.height) continue;
    line.box = joined;
    taken[i] = true;
  }
  return line;
}

}  // namespace

bool LineTracker::Move(Track& track, const cv::Mat1b& picture, double seconds) {
  constexpr double kFastestPicturesASecond = 0.6;
  constexpr int kMaxReach = 48;
  constexpr float kWornPattern = 0.8F;
  const double reach = kFastestPicturesASecond * seconds * std::max(picture.cols, picture.rows);
  const auto within_reach = [](double pixels) { return cvRound(std::clamp<double>(pixels, -kMaxReach, kMaxReach)); };
  const cv::Point expected(within_reach(track.velocity.x * seconds), within_reach(track.velocity.y * seconds));
  const auto sighting = track.pattern.Find(picture, track.shift + expected, within_reach(reach));
  if (!sighting) return false;

  const cv::Point step = sighting->shift - std::exchange(track.shift, sighting->shift);
  track.velocity = cv::Point2d(step) / std::max(seconds, 1e-3);
  track.seconds_at_rest = step == cv::Point() ? track.seconds_at_rest + static_cast<float>(seconds) : 0;
  for (size_t side = 0; side < 4; ++side) {
    const auto moved = static_cast<float>(track.pinned[side] ? 0 : side % 2 == 0 ? step.x : step.y);
    track.mean[side] += moved;
    track.shown[side] += moved;
  }
  const cv::Rect2f box = BoxOf(track.shown) & cv::Rect2f({}, cv::Size2f(picture.size()));
  if (sighting->likeness < kWornPattern) {
    track.pattern = {picture, box};
    track.shift = {};
  }
  return std::min(box.width, box.height) >= 2;
}

bool LineTracker::Follow(const cv::Mat1b& picture, double seconds) {
  constexpr float kStandingSeconds = 0.3F;
  bool caption_ended = false;
  std::vector<Track> kept;
  for (Track& track : tracks_) {
    if (Move(track, picture, seconds)) {
      kept.push_back(std::move(track));
    } else if (track.id != 0 && track.seconds_at_rest >= kStandingSeconds) {
      caption_ended = true;
    }
  }
  tracks_ = std::move(kept);
  return caption_ended;
}

void LineTracker::Fit(Track& track, const cv::Mat1b& picture, const TextLine& detection) {
  const Sides found = SidesOf(detection.box), edges = SidesOf({{}, cv::Size2f(picture.size())});
  const float height = detection.box.height;
  const bool scrolls_sideways = std::abs(track.velocity.x) > std::abs(track.velocity.y) + height;
  for (size_t side = 0; side < 4; ++side) {
    const bool is_end = side % 2 == 0;
    const float slack = std::max(1.5F, (is_end ? 0.3F : 0.12F) * height);
    const float outward = side < 2 ? track.mean[side] - found[side] : found[side] - track.mean[side];
    // Words that are added count at once. An end that is missed has to be missed again.
    const bool jumps = is_end && (outward > height || scrolls_sideways);
    track.mean[side] = std::lerp(track.mean[side], found[side], jumps ? 1 : 0.35F);
    if (std::abs(track.shown[side] - track.mean[side]) > slack) track.shown[side] = track.mean[side];
    const bool stayed = std::abs(found[side] - track.detected[side]) < height / 2;
    track.pinned[side] = is_end && (std::abs(found[side] - edges[side]) < slack || (scrolls_sideways && stayed));
  }
  track.detected = found;
  track.score = detection.score;
  ++track.found_in_a_row;
  track.pattern = {picture, BoxOf(track.shown)};
  track.shift = {};
}

void LineTracker::Correct(const cv::Mat1b& picture, const std::vector<TextLine>& detections, bool trusted) {
  const float sure_score = std::lerp(min_score_, 1.F, 0.6F);
  std::vector<bool> taken(detections.size());
  std::vector<Track> kept;
  const auto is_known = [&](const cv::Rect2f& box) {
    return std::ranges::any_of(kept, [&](const Track& track) { return ShareInside(box, BoxOf(track.shown)) > 0.5F; });
  };
  for (Track& track : tracks_) {
    const std::optional<TextLine> detection = TakeDetection(BoxOf(track.shown), detections, taken);
    track.belief = std::lerp(track.belief, detection ? detection->score : WeakestUsefulScore(min_score_), 0.25F);
    if (track.belief < 0.95F * min_score_) continue;
    if (detection) {
      Fit(track, picture, *detection);
    } else if (track.id == 0 || std::exchange(track.found_in_a_row, 0) == 0 || is_known(BoxOf(track.shown))) {
      continue;
    }
    const bool confirmed = track.score >= sure_score || (track.found_in_a_row >= 3 && track.belief >= min_score_);
    if (track.id == 0 && confirmed) track.id = ++last_id_;
    kept.push_back(std::move(track));
  }
  for (size_t i = 0; i < detections.size() && kept.size() < kMaxTextLines; ++i) {
    const TextLine& line = detections[i];
    if (taken[i] || line.score < min_score_ || is_known(line.box)) continue;
    const Sides sides = SidesOf(line.box);
    Track track = {.belief = line.score, .mean = sides, .shown = sides};
    Fit(track, picture, line);
    if (trusted || line.score >= sure_score) track.id = ++last_id_;
    kept.push_back(std::move(track));
  }
  tracks_ = std::move(kept);
}

std::vector<TextLine> LineTracker::Lines() const {
  std::vector<TextLine> lines;
  for (const Track& track : tracks_) {
    if (track.id != 0) lines.push_back({track.id, BoxOf(track.shown), track.score});
  }
  return lines;
}

}  // namespace fovea
