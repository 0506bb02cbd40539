// Finding a known ball near where it is expected.
#pragma once

#include <optional>
#include <span>

#include "src/ball/detect/palette.h"

namespace fovea {

struct BallSearch {
  Oval expected;
  float sigma = 0;   // Of the expected centre, if the flight goes on.
  cv::Point2f last;  // After a bounce or a hit, the ball may be anywhere within `reach` of here.
  float reach = 0;
  std::span<const Oval> taken;  // By other balls.
};

struct BallMatch {
  Oval oval;
  float strength = 0;  // How much more the ball's colours cover the oval than its surroundings, up to 1.
  float support = 0;   // As in Rim.
  float contrast = 0;
  float crowding = 0;
  bool whole = false;  // Neither partly hidden, nor merged with something of its colour.
};

std::optional<BallMatch> SearchForBall(const BackgroundModel& backdrop, const BallPalette& palette,
                                       const BallSearch& search);

}  // namespace fovea
