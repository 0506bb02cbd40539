#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace fovea {

enum class BallPattern { kPlain, kDotted, kStriped };

// A ball's appearance, independent of its rotation.
struct BallLook {
  using Rgb = std::array<uint8_t, 3>;  // sRGB: red, green, blue.

  Rgb colour = {};         // The colour of most of the ball.
  Rgb second_colour = {};  // The colour of its marks; equals `colour` on a plain ball.
  BallPattern pattern = BallPattern::kPlain;
  float pattern_share = 0;  // The fraction of the ball that the marks cover, from 0 to 1.

  bool operator==(const BallLook&) const = default;
};

// A description for people, such as "red dotted".
std::string Describe(const BallLook& look);

// Below 1 for two views of the same kind of ball. Lighting counts for less than hue and pattern.
double LookDistance(const BallLook& a, const BallLook& b);

}  // namespace fovea
