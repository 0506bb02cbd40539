#include "server/services/crop_notes.h"

#include <algorithm>
#include <cmath>

#include "fovea/base/status.h"

namespace fovea {
namespace {

// Past any picture's, and far from overflowing.
constexpr int kLongestNotedSide = 1 << 25;

bool AreAllWithin(const auto& values, double least, double most) {
  return std::ranges::all_of(values, [&](double value) { return value >= least && value <= most; });
}

bool AreNotesSound(const v1::CropNotes& notes) {
  constexpr int kMaxShares = 89;
  const auto are_shares = [&](const auto& shares) {
    const bool sized = notes.gaze_across().empty() ? shares.empty() : shares.size() >= 2 && shares.size() <= kMaxShares;
    return sized && AreAllWithin(shares, 0, 1.001) && std::ranges::is_sorted(shares);
  };
  const v1::FrameStatus& frame = notes.crop().frame();
  if (frame.skipped() || frame.has_error() || notes.contrast() < 0 || notes.contrast() > 255) return false;
  const auto& faces = notes.faces();
  if (faces.size() % 4 != 0 || faces.size() / 4 > static_cast<int>(CropScene::kMaxFaces)) return false;
  for (int i = 0; i < faces.size(); i += 4) {
    if (std::min(faces[i + 2], faces[i + 3]) < 1e-6F) return false;
  }
  return AreAllWithin(faces, -kLongestNotedSide, kLongestNotedSide) &&
         AreAllWithin(std::array{frame.width(), frame.height()}, 1, kLongestNotedSide) &&
         std::isfinite(frame.time_seconds()) && are_shares(notes.gaze_across()) && are_shares(notes.gaze_down()) &&
         (notes.bars().empty() || notes.bars_size() == 6) &&
         AreAllWithin(notes.bars(), 0, std::max(frame.width(), frame.height())) && !notes.crop().has_window();
}

}  // namespace

std::optional<v1::CropNotes> NotesOn(const CropScene& scene, const v1::FrameCrop& crop) {
  // Naming all makes a new member a compiler's error here. The first three are in the frame's status.
  const auto& [seconds, display_size, follows_cut, bars, contrast, gaze_across, gaze_down, faces] = scene;
  v1::CropNotes notes;
  *notes.mutable_crop() = crop;
  notes.mutable_gaze_across()->Add(gaze_across.begin(), gaze_across.end());
  notes.mutable_gaze_down()->Add(gaze_down.begin(), gaze_down.end());
  for (const cv::Rect2f& face : faces) {
    for (const float value : {face.x, face.y, face.width, face.height}) notes.add_faces(value);
  }
  if (bars) {
    const auto& [left, top, right, bottom] = bars->found;
    for (const int bar : {left, top, right, bottom, bars->possible.width, bars->possible.height}) notes.add_bars(bar);
  }
  notes.set_contrast(contrast);
  return AreNotesSound(notes) ? std::optional(std::move(notes)) : std::nullopt;
}

absl::StatusOr<CropScene> SceneInNotes(const v1::CropNotes& notes) {
  if (!AreNotesSound(notes)) return InvalidArgument("notes must be as an earlier stream gave them");
  const v1::FrameStatus& frame = notes.crop().frame();
  CropScene scene{.seconds = frame.time_seconds(),
                  .display_size = {static_cast<int>(frame.width()), static_cast<int>(frame.height())},
                  .follows_cut = frame.reset() != v1::RESET_UNSPECIFIED && frame.reset() != v1::RESET_FIRST_FRAME,
                  .contrast = notes.contrast(),
                  .gaze_across = {notes.gaze_across().begin(), notes.gaze_across().end()},
                  .gaze_down = {notes.gaze_down().begin(), notes.gaze_down().end()}};
  if (const auto& bars = notes.bars(); !bars.empty()) {
    scene.bars = {{bars[0], bars[1], bars[2], bars[3]}, {bars[4], bars[5]}};
  }
  const auto& faces = notes.faces();
  for (int i = 0; i < faces.size(); i += 4)
    scene.faces.emplace_back(faces[i], faces[i + 1], faces[i + 2], faces[i + 3]);
  return scene;
}

}  // namespace fovea
