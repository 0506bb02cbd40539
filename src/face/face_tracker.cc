#include "src/face/face_tracker.h"

#include <algorithm>
#include <tuple>

#include "src/face/face_geometry.h"

namespace fovea {
namespace {

constexpr float kSameFaceOverlap = 0.2F;
constexpr double kWeakSeconds = 1;         // How long weak detections alone keep a face.
constexpr double kReacquireSeconds = 0.6;  // How long a lost face may come back under its id.

// How far to move towards a detection: little if the difference may be the detector's noise, and all the way if not.
float DetectionGain(const cv::Rect2f& predicted, const cv::Rect2f& detected) {
  constexpr float kMinGain = 0.25F;
  constexpr float kNoiseOverlap = 0.75F, kWrongOverlap = 0.4F;
  const float disagreement = (kNoiseOverlap - BoxOverlap(predicted, detected)) / (kNoiseOverlap - kWrongOverlap);
  return kMinGain + (1 - kMinGain) * std::clamp(disagreement, 0.F, 1.F);
}

}  // namespace

std::vector<TrackedFace> FaceTracker::Update(const FrameWindow& window,
                                             const std::optional<std::vector<Face>>& detections, cv::Point2f turn) {
  if (window.earlier.empty()) tracks_.clear();
  for (Track& track : tracks_) {
    if (track.visible) Propagate(track, window, turn);
    if (!track.visible) track.tracked.face = MoveFace(track.tracked.face, {1, 1}, turn);
  }
  if (detections) Correct(*detections, Seconds(window.current->time()));
  std::vector<TrackedFace> faces;
  for (const Track& track : tracks_) {
    if (track.visible) faces.push_back(track.tracked);
  }
  std::ranges::stable_sort(faces, std::greater(), [](const TrackedFace& tracked) { return tracked.face.score; });
  return faces;
}

void FaceTracker::Propagate(Track& track, const FrameWindow& window, cv::Point2f turn) const {
  constexpr float kSteadySeconds = 0.2F;  // Over a longer gap, the speed before it says little.
  const Frame &before = *window.earlier.front(), &after = *window.current;
  const auto seconds = static_cast<float>(Seconds(after.time()) - Seconds(before.time()));
  Face& face = track.tracked.face;
  const cv::Point2f expected = seconds < kSteadySeconds ? track.velocity * seconds : cv::Point2f();
  std::optional<Face> predicted = TrackFace(face, turn + expected, before, after, detail_);
  if (!predicted && expected != cv::Point2f()) predicted = TrackFace(face, turn, before, after, detail_);
  track.visible = predicted && !(predicted->box & cv::Rect2f({}, cv::Size2f(after.display_size()))).empty();
  track.velocity = track.visible ? (MiddleOf(predicted->box) - MiddleOf(face.box) - turn) / seconds : cv::Point2f();
  if (track.visible) face = *predicted;
}

void FaceTracker::Correct(const std::vector<Face>& detections, double now) {
  BoxIndex index;
  for (size_t i = 0; i < tracks_.size(); ++i) index.Add(tracks_[i].tracked.face.box, i);
  // Greedy assignment: visible tracks first, and then the closest pairs.
  std::vector<std::tuple<bool, float, size_t, size_t>> pairs;
  for (size_t found = 0; found < detections.size(); ++found) {
    for (const size_t i : index.Near(detections[found].box)) {
      const Track& track = tracks_[i];
      const float overlap = BoxOverlap(track.tracked.face.box, detections[found].box);
      const bool counts = detections[found].score >= min_score_ || now - track.last_confident <= kWeakSeconds;
      if (counts && overlap >= kSameFaceOverlap) pairs.emplace_back(!track.visible, -overlap, i, found);
    }
  }
  std::ranges::sort(pairs);

  for (Track& track : tracks_) ++track.misses;
  std::vector<bool> used(detections.size());
  for (const auto& [hidden, closeness, i, found] : pairs) {
    if (used[found] || tracks_[i].misses == 0) continue;
    used[found] = true;
    ApplyDetection(tracks_[i], detections[found], now);
  }
  // A track that lost its detection to another would show that face twice.
  for (const auto& [hidden, closeness, i, found] : pairs) {
    if (tracks_[i].misses > 0 && -closeness > Suppression().max_overlap) tracks_[i].visible = false;
  }
  for (Track& track : tracks_) track.visible = track.visible && track.misses <= 1;
  std::erase_if(tracks_,
                [&](const Track& track) { return !track.visible && now - track.last_detected > kReacquireSeconds; });

  for (size_t found = 0; found < detections.size(); ++found) {
    if (!used[found] && detections[found].score >= min_score_)
      tracks_.push_back({.tracked = {++last_id_, detections[found]}, .last_confident = now, .last_detected = now});
  }
}

void FaceTracker::ApplyDetection(Track& track, const Face& detection, double now) const {
  Face& face = track.tracked.face;
  face = BlendFaces(face, detection, track.visible ? DetectionGain(face.box, detection.box) : 1);
  if (detection.score >= min_score_) {
    face.score = detection.score;
    track.last_confident = now;
  }
  track.last_detected = now;
  track.misses = 0;
  track.visible = true;
}

}  // namespace fovea
