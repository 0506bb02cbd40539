#include "src/reframe/crop_score.h"

#include <algorithm>
#include <array>

namespace fovea::reframe {
namespace {

// This share of the score comes from the window's inner parts. It centres a subject when that loses no gaze.
constexpr float kCentring = 0.05F;
constexpr std::array kInnerParts = {0.8F, 0.55F, 0.3F};

// Cutting through a face costs this share of the gaze on it. A half face then scores nothing, while a bystander whom
// nobody looks at may cross the edge.
constexpr float kSlicedGaze = 0.5F;
// A face under this share of the window, as in a crowd, counts for less.
constexpr float kSmallFace = 0.15F;
// Cutting into the room around a face costs this share of the gaze on it.
constexpr float kCrampedGaze = 0.1F;
constexpr float kRoomAroundFace = 0.4F;  // Of its width, for ears, hair and a small margin.
// A box runs from brow to chin. This share of it adds the hair.
constexpr float kAboveFace = 0.35F;

// How much of a box may be cut off before the penalty starts, and where the penalty is full.
struct Tolerance {
  float free, full;
};
constexpr Tolerance kOfRoom = {0, 0.3F};
// An ear may be trimmed to fit two people in, but nothing of the subject, who has most of the gaze.
constexpr Tolerance kOfHead = {0.08F, 0.2F};
constexpr float kGazeOnOneOfSeveral = 0.4F, kGazeOnSubject = 0.6F;

void PenalizeCut(const cv::Rect2f& box, Tolerance tolerance, float cost, const Framing& framing,
                 std::vector<float>& scores) {
  const Framing::Span thing = framing.SpanOf(box & cv::Rect2f(framing.area()));
  if (!(thing.length > 0)) return;
  const float most_shown = std::min(thing.length, framing.SpanAt(0).length);
  for (int place = 0; place < framing.places(); ++place) {
    const Framing::Span window = framing.SpanAt(place);
    const float shown =
        std::min(thing.start + thing.length, window.start + window.length) - std::max(thing.start, window.start);
    const float cut = std::min(shown, most_shown - shown) / most_shown;
    scores[place] -= cost * std::clamp((cut - tolerance.free) / (tolerance.full - tolerance.free), 0.0F, 1.0F);
  }
}

void PenalizeCutFace(const cv::Rect2f& face, float gaze, float slice_cost, const Framing& framing,
                     std::vector<float>& scores) {
  const float window_length = framing.SpanAt(0).length;
  const auto head_with = [&](float margin) {
    const float beside = margin * face.width, above = (kAboveFace + margin) * face.height;
    return cv::Rect2f(face.x - beside, face.y - above, face.width + 2 * beside, face.height + above + beside);
  };
  // If the whole head cannot fit, only cutting the face counts.
  const cv::Rect2f head = framing.SpanOf(head_with(0)).length < window_length ? head_with(0) : face;
  const float size = std::min(framing.SpanOf(face).length / (kSmallFace * window_length), 1.0F);
  const float subject = std::clamp((gaze - kGazeOnOneOfSeveral) / (kGazeOnSubject - kGazeOnOneOfSeveral), 0.0F, 1.0F);
  const Tolerance tolerance{(1 - subject) * kOfHead.free, kOfHead.full};
  PenalizeCut(head, tolerance, slice_cost * size * size + kSlicedGaze * gaze, framing, scores);
  PenalizeCut(head_with(kRoomAroundFace), kOfRoom, kCrampedGaze * gaze, framing, scores);
}

}  // namespace

float GazeBetween(const std::vector<float>& running, float from, float to) {
  const int cells = static_cast<int>(running.size()) - 1;
  const auto before = [&](float share) {
    const float at = std::clamp(share, 0.0F, 1.0F) * static_cast<float>(cells);
    const int cell = std::min(static_cast<int>(at), cells - 1);
    return running[cell] + (at - static_cast<float>(cell)) * (running[cell + 1] - running[cell]);
  };
  return before(to) - before(from);
}

std::vector<float> ScorePlaces(const CropScene& scene, const Framing& framing, float slice_cost) {
  std::vector<float> scores(framing.places(), 0.0F);
  if (scene.blank()) return scores;
  const std::vector<float>& gaze = framing.slides_across() ? scene.gaze_across : scene.gaze_down;
  const float picture = framing.SpanOf(cv::Rect({}, scene.display_size)).length;
  for (int place = 0; place < framing.places(); ++place) {
    const Framing::Span window = framing.SpanAt(place);
    const float half = window.length / 2 / picture, centre = window.start / picture + half;
    float inner = 0;
    for (const float part : kInnerParts) inner += GazeBetween(gaze, centre - part * half, centre + part * half);
    scores[place] = (1 - kCentring) * GazeBetween(gaze, centre - half, centre + half) +
                    kCentring * inner / static_cast<float>(kInnerParts.size());
  }
  for (const cv::Rect2f& face : scene.faces) {
    const auto [start, length] = framing.SpanOf(face);
    PenalizeCutFace(face, GazeBetween(gaze, start / picture, (start + length) / picture), slice_cost, framing, scores);
  }
  return scores;
}

}  // namespace fovea::reframe
