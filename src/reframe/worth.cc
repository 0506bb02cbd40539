#include "src/reframe/worth.h"

#include <algorithm>
#include <array>

namespace fovea::reframe {
namespace {

// The share of a window's worth that comes from its inner parts, which keeps a subject off its edges.
constexpr float kCentring = 0.2F;
constexpr std::array kInnerParts = {0.8F, 0.55F, 0.3F};

// What cutting through a face costs, if it is at least kPlainFace of the window. Faces in a crowd count for less.
constexpr float kSlicedFace = 0.25F;
constexpr float kPlainFace = 0.15F;
// A box runs from brow to chin. This share of it adds the hair.
constexpr float kAboveFace = 0.35F;
// The cost is full once this share of a head is on the wrong side of the edge.
constexpr float kWholeSlice = 0.3F;

// The gaze between two shares of the picture's length.
float GazeBetween(const std::vector<float>& running, float from, float to) {
  const int cells = static_cast<int>(running.size()) - 1;
  const auto before = [&](float share) {
    const float at = std::clamp(share, 0.0F, 1.0F) * static_cast<float>(cells);
    const int cell = std::min(static_cast<int>(at), cells - 1);
    return running[cell] + (at - static_cast<float>(cell)) * (running[cell + 1] - running[cell]);
  };
  return before(to) - before(from);
}

void ChargeForSlicing(const cv::Rect2f& face, float room, const Framing& framing, std::vector<float>& worth) {
  const float beside = room * face.width, above = std::max(room, kAboveFace) * face.height;
  const cv::Rect2f box(face.x - beside, face.y - above, face.width + 2 * beside, face.height + above + beside);
  const float window_length = framing.SpanAt(0).length;
  // Of a head that cannot fit, the face is what must stay.
  const bool fits = framing.SpanOf(box).length < window_length;
  const Framing::Span head = framing.SpanOf((fits ? box : face) & cv::Rect2f(framing.area()));
  if (!(head.length > 0)) return;
  const float size = std::min(framing.SpanOf(face).length / (kPlainFace * window_length), 1.0F);
  const float most_shown = std::min(head.length, window_length);
  for (int place = 0; place < framing.places(); ++place) {
    const Framing::Span window = framing.SpanAt(place);
    const float shown =
        std::min(head.start + head.length, window.start + window.length) - std::max(head.start, window.start);
    const float slice = std::min(shown, most_shown - shown) / (kWholeSlice * most_shown);
    worth[place] -= kSlicedFace * size * size * std::clamp(slice, 0.0F, 1.0F);
  }
}

}  // namespace

std::vector<float> WorthOfPlaces(const CropScene& scene, const Framing& framing, float room) {
  std::vector<float> worth(framing.places(), 0.0F);
  if (scene.blank()) return worth;
  const std::vector<float>& gaze = framing.slides_across() ? scene.gaze_across : scene.gaze_down;
  const float picture = framing.SpanOf(cv::Rect({}, scene.display_size)).length;
  for (int place = 0; place < framing.places(); ++place) {
    const Framing::Span window = framing.SpanAt(place);
    const float half = window.length / 2 / picture, centre = window.start / picture + half;
    float inner = 0;
    for (const float part : kInnerParts) inner += GazeBetween(gaze, centre - part * half, centre + part * half);
    worth[place] = (1 - kCentring) * GazeBetween(gaze, centre - half, centre + half) +
                   kCentring * inner / static_cast<float>(kInnerParts.size());
  }
  for (const cv::Rect2f& face : scene.faces) ChargeForSlicing(face, room, framing, worth);
  return worth;
}

}  // namespace fovea::reframe
