// Labelled tracks as they would be in a scene that has changed since training.
#pragma once

#include <array>
#include <string_view>

#include "bench/programs/trajectory_windows.h"
#include "src/trajectory/scene/surfaces.h"

namespace fovea {

struct SceneChange {
  std::string_view name;
  double space = 1;  // About the origin, so in a picture this moves the floor too.
  double time = 1;
  double lift = 0;  // A fraction of the height that the tracks span.
};

inline constexpr std::array<SceneChange, 7> kSceneChanges = {{{"unchanged"},
                                                              {.name = "10% smaller", .space = 0.9},
                                                              {.name = "10% larger", .space = 1.1},
                                                              {.name = "10% less time", .time = 0.9},
                                                              {.name = "10% more time", .time = 1.1},
                                                              {.name = "floor lower", .lift = -0.1},
                                                              {.name = "floor higher", .lift = 0.1}}};

inline double HeightSpanned(const LabelledTracks& data) {
  std::vector<double> heights;
  for (const LabelledTrack& track : data.tracks) {
    for (const BallSample& sample : track.samples) heights.push_back(UpIn(data.space).Of(sample.position));
  }
  return std::ranges::max(heights) - std::ranges::min(heights);
}

inline LabelledTracks Changed(LabelledTracks data, const SceneChange& change) {
  const Facing up = UpIn(data.space);
  const double lift = change.lift * HeightSpanned(data);
  data.step_seconds *= change.time;
  for (LabelledTrack& track : data.tracks) {
    for (BallSample& sample : track.samples) {
      sample.seconds *= change.time;
      sample.position = sample.position * change.space;
      sample.position[up.axis] += up.sign * lift;
    }
  }
  return data;
}

}  // namespace fovea
