// The search for a tracked ball near its predicted position.
#pragma once

#include <optional>
#include <span>

#include "src/ball/track/colour_model.h"

namespace fovea {

struct BallSearch {
  Ellipse expected;
  float sigma = 0;   // Of the expected centre, if the flight goes on.
  cv::Point2f last;  // After a bounce or a hit, the ball may be anywhere within `reach` of here.
  float reach = 0;
  std::span<const Ellipse> taken;  // By other balls.
};

struct BallMatch {
  Ellipse ellipse;
  float strength = 0;  // How much more the ball's colours cover the ellipse than its surroundings, up to 1.
  float support = 0;   // As in Rim.
  float contrast = 0;
  float crowding = 0;
  bool whole = false;  // Neither partly hidden, nor merged with something of its colour.
};

std::optional<BallMatch> SearchForBall(const BackgroundModel& background, const BallColourModel& colours,
                                       const BallSearch& search);

}  // namespace fovea
