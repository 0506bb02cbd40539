// Scenes with people at known places, and what a viewer would notice of a window's path.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include <gtest/gtest.h>
#include <opencv2/core.hpp>

#include "src/reframe/live_director.h"
#include "src/reframe/plan_maker.h"

namespace fovea {

inline const cv::Size kFullHd(1920, 1080);
inline constexpr double kPortraitAspect = 9.0 / 16;

struct Person {
  cv::Point2f centre;
  float gaze = 1;    // Their part of it.
  float side = 160;  // Of the face. 0 for a subject without one.
  float talking = 0;

  cv::Rect2f face() const { return {centre - cv::Point2f(side, side) / 2, cv::Size2f(side, side)}; }
};

inline Person At(double x, float gaze = 1) { return {{static_cast<float>(x), 400}, gaze}; }

inline CropScene SceneWith(const std::vector<Person>& people, double seconds = 0) {
  CropScene scene{.seconds = seconds, .display_size = kFullHd, .bars = BarDetection()};
  Map density(25, 44, 1e-6F);
  for (const Person& person : people) {
    const auto bump = [&](int cells, int pixels, float centre) {
      Map values(1, cells);
      for (int i = 0; i < cells; ++i)
        values(i) = static_cast<float>(std::exp(-std::pow(((i + 0.5) * pixels / cells - centre) / 70, 2)));
      return values;
    };
    density += person.gaze * bump(density.rows, kFullHd.height, person.centre.y).t() *
               bump(density.cols, kFullHd.width, person.centre.x);
    const auto id = static_cast<uint32_t>(&person - people.data()) + 1;
    if (person.side > 0) scene.faces.push_back({.id = id, .box = person.face(), .talking = person.talking});
  }
  scene.SetGaze(density);
  return scene;
}

using Scenes = std::vector<CropScene>;
using Windows = std::vector<cv::Rect>;

inline Scenes Film(double seconds, const std::function<std::vector<Person>(double)>& people, double rate = 25) {
  Scenes scenes;
  for (int i = 0; i < seconds * rate; ++i) scenes.push_back(SceneWith(people(i / rate), i / rate));
  return scenes;
}

inline Director Cropper(double aspect = kPortraitAspect) { return Director(Remit::OfCrop(aspect)); }

inline Windows Planned(const Scenes& scenes, Director director) {
  Windows windows;
  for (const CropScene& scene : scenes)
    std::ranges::transform(director.Add(scene), std::back_inserter(windows), WindowOf);
  std::ranges::transform(director.Finish(), std::back_inserter(windows), WindowOf);
  EXPECT_EQ(windows.size(), scenes.size());
  return windows;
}

inline Windows Followed(const Scenes& scenes, LiveDirector director) {
  Windows windows;
  for (const CropScene& scene : scenes) windows.push_back(WindowOf(director.Next(scene)));
  return windows;
}

inline bool Holds(const cv::Rect& window, const cv::Rect2f& box) {
  return (box & cv::Rect2f(window)).area() > 0.999 * box.area();
}

inline bool IsStill(const Windows& windows, size_t from, size_t to) {
  return std::all_of(&windows[from], &windows[to - 1] + 1,
                     [&](const cv::Rect& window) { return window == windows[from]; });
}

// At most half the picture's width a second, and that again each second. Even corners add 2 pixels to a difference.
inline void ExpectSmooth(const Windows& windows, double rate = 25) {
  constexpr size_t kApart = 4;
  const double seconds = kApart / rate, most = kFullHd.width * 0.51;
  for (size_t i = 2 * kApart; i < windows.size(); ++i) {
    ASSERT_LE(std::abs(windows[i].x - windows[i - 1].x), most / rate + 2) << i;
    ASSERT_LE(std::abs(windows[i].x - 2 * windows[i - kApart].x + windows[i - 2 * kApart].x),
              most * seconds * seconds + 4)
        << i;
  }
}

}  // namespace fovea
