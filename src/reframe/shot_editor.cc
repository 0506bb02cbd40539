#include "src/reframe/shot_editor.h"

#include <fmt/ranges.h>

#include "src/reframe/captions.h"
#include "src/reframe/path_search.h"

namespace fovea::reframe {

Direction DirectionOf(const Take& take, const Rushes& rushes, const std::function<double(const Camera&)>& place_of,
                      const Remit& remit) {
  Direction direction = {.layout = take.layout, .reason = take.reason};
  for (const size_t index : take.cameras) {
    const Camera& camera = rushes.cameras[index];
    const double place = place_of(camera);
    const cv::Rect2d source =
        remit.is_crop ? cv::Rect2d(camera.framing().WindowAt(place)) : cv::Rect2d(camera.framing().RectAt(place));
    const std::vector<uint32_t>& people = camera.people();
    direction.panes.push_back(
        {{source, camera.output()},
         people.empty() ? "" : fmt::format("face{} {}", people.size() > 1 ? "s" : "", fmt::join(people, ", "))});
  }
  return direction;
}

Rushes ShotEditor::Film(std::span<const Moment> moments, int64_t first_tick) {
  Rushes rushes = on_screen_;
  if (!remit_.is_crop) {
    ProposeTakes(moments, area_, remit_, rushes);
  } else if (rushes.takes.empty()) {
    rushes.takes.push_back({.cameras = {rushes.Add(FreeWindow(area_, remit_))}});
    if (start_) rushes.cameras.front().StartFrom(*start_, first_tick);
  }
  for (Camera& camera : rushes.cameras) camera.Operate(moments, first_tick, remit_);
  return rushes;
}

std::vector<Direction> ShotEditor::Direct(const std::deque<HeldFrame>& frames, size_t count) {
  // A cut that comes sooner after the shot's start, or before its end, looks like a flash.
  constexpr int kTicksWithoutCut = 6;
  const int64_t first_tick = FirstTickFor(frames.front().tick);
  const std::vector<Moment> moments = MomentsOf(frames, first_tick, LastTickFor(frames.back().tick), area_, remit_);
  const Rushes rushes = Film(moments, first_tick);
  const bool goes_on = !on_screen_.takes.empty();
  const auto row_of = [&](const HeldFrame& frame) { return static_cast<int>(std::llround(frame.tick) - first_tick); };
  const cv::Range may_cut(row_of(frames.front()) + (goes_on ? 1 : kTicksWithoutCut),
                          row_of(frames.back()) + 1 - kTicksWithoutCut);
  const std::vector<size_t> edit = BestEdit(moments, first_tick, rushes, remit_, goes_on, may_cut);

  std::vector<Direction> directions(count);
  std::vector<CaptionedFrame> captions(count);
  std::optional<size_t> last_take = goes_on ? std::optional<size_t>(0) : std::nullopt;
  for (size_t i = 0; i < count; ++i) {
    const std::optional<CropScene>& scene = frames[i].scene;
    if (!scene) continue;
    const int row = row_of(frames[i]);
    const Take& take = rushes.takes[edit[row]];
    const auto place = [&](const Camera& camera) { return camera.PlaceAt(frames[i].tick); };
    const std::vector<Viewport> panes = ViewportsOf(take, rushes, first_tick + row);
    Direction& direction = directions[i] = DirectionOf(take, rushes, place, remit_);
    if (!remit_.is_crop) direction.confidence = ConfidenceIn(moments[row], panes, remit_);
    if (moments[row].has_followed) direction.reason = "keeps the named subject in view";
    direction.seconds = scene->seconds;
    direction.display_size = scene->display_size;
    direction.starts_segment = std::exchange(last_take, edit[row]) != edit[row];
    captions[i] = {CaptionsLeftOut(moments[row], panes, scene->display_size), scene->lines};
  }
  AddCaptionPanes(captions, remit_, directions);

  if (!last_take) return directions;
  on_screen_ = {.takes = {rushes.takes[*last_take]}};
  for (size_t& camera : on_screen_.takes.front().cameras) {
    camera = on_screen_.Add(rushes.cameras[camera]);
    on_screen_.cameras.back().Commit(frames[count - 1].tick);
  }
  return directions;
}

}  // namespace fovea::reframe
