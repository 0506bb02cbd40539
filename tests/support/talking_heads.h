// The sample's astronaut with a mouth that moves, and a voice to go with it.
#pragma once

#include <cmath>
#include <functional>
#include <numbers>

#include "fovea/frame/sound.h"
#include "tests/support/portraits.h"

namespace fovea {

// How far a mouth is open at each time in seconds, from 0 to 1.
using Opening = std::function<double(double)>;

// Syllables of random heights and lengths, about four a second, for 20 seconds.
inline Opening Syllables(int seed) {
  cv::RNG random(1'000 + 7'919 * seed);
  std::vector<cv::Point2d> turns = {{-1, 0}};
  while (turns.back().x < 20) {
    turns.emplace_back(turns.back().x + random.uniform(0.07, 0.2), turns.size() % 2 ? random.uniform(0.4, 1.0) : 0);
  }
  return [turns](double seconds) {
    const auto next = std::ranges::upper_bound(turns, seconds, {}, &cv::Point2d::x);
    const double share = (seconds - next[-1].x) / (next->x - next[-1].x);
    return std::lerp(next[-1].y, next->y, std::pow(std::sin(share * std::numbers::pi / 2), 2));
  };
}

// In pixels of Portrait().
struct HeadPose {
  double gap = 0;    // Between the lips. The jaw drops with it.
  double jaw = 0;    // A further drop, with the lips shut.
  double smile = 0;  // How far the mouth's corners go out.
  cv::Point2d shift;
};

// Draws Portrait() in a pose with its corner at `left`, and gives its face.
inline Face DrawHead(cv::Mat3b& picture, int left, const HeadPose& pose) {
  const cv::Point2d mouth = kPortraitFace.mouth;
  cv::Mat2f sources(Portrait().size());
  for (int y = 0; y < sources.rows; ++y) {
    for (int x = 0; x < sources.cols; ++x) {
      const cv::Point2d at = cv::Point2d(x, y) - pose.shift, from = at - mouth;
      const double near = std::exp(-from.x * from.x / 900), lips = near * std::exp(-from.y * from.y / 300);
      const double drop = near * std::clamp(from.y / 10 + 0.3, 0.0, 1.0) * (pose.gap + pose.jaw);
      sources(y, x) = cv::Vec2d(at.x - pose.smile * lips * from.x / 12, at.y - drop);
    }
  }
  cv::Mat head = picture(cv::Rect({left, 0}, sources.size()));
  cv::remap(Portrait(), head, sources, cv::noArray(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  const cv::Point2d gap = mouth + pose.shift + cv::Point2d(0, pose.gap / 2);
  if (pose.gap > 0.5) {
    cv::ellipse(head, {gap, cv::Size2d(30, pose.gap), 0}, {30, 30, 50}, cv::FILLED, cv::LINE_AA);
  }
  return MoveFace(kPortraitFace, {1, 1}, pose.shift + cv::Point2d(left, 0));
}

// A buzz that gets louder and brighter as the mouth opens, at kSoundRate from `start` seconds on.
inline std::vector<float> Voice(const Opening& opening, double start, int samples) {
  std::vector<float> sound(samples);
  for (int i = 0; i < samples; ++i) {
    const double seconds = start + 1.0 * i / kSoundRate, open = opening(seconds);
    const double phase = std::remainder(2 * std::numbers::pi * 125 * seconds, 2 * std::numbers::pi);
    // The Poisson kernel is a sum of overtones, each `ratio` times the one before.
    const double ratio = 0.5 + 0.35 * open,
                 buzz = (1 - ratio * ratio) / (1 - 2 * ratio * std::cos(phase) + ratio * ratio);
    sound[i] = static_cast<float>(0.04 * (0.1 + open) * (buzz - 1));
  }
  return sound;
}

}  // namespace fovea
