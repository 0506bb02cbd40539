#include "fovea/trajectory/look.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string_view>

namespace fovea {
namespace {

struct Hsv {
  double hue;  // Degrees, from 0 at red.
  double saturation;
  double value;
};

Hsv ToHsv(const BallLook::Rgb& rgb) {
  const auto [least, most] = std::ranges::minmax(rgb);
  const double hue = std::atan2(std::numbers::sqrt3 * (rgb[1] - rgb[2]), 2.0 * rgb[0] - rgb[1] - rgb[2]);
  constexpr double kDarkest = 40;  // Below this, colour is mostly noise.
  return {std::fmod(hue * 180 / std::numbers::pi + 360, 360), (most - least) / std::max<double>(most, kDarkest),
          most / 255.0};
}

std::string_view ColourName(const Hsv& hsv) {
  if (hsv.value < 0.2) return "black";
  if (hsv.saturation < 0.22) return hsv.value > 0.7 ? "white" : "gray";
  constexpr std::pair<double, std::string_view> kHueEnds[] = {{15, "red"},     {42, "orange"}, {75, "yellow"},
                                                              {165, "green"},  {195, "cyan"},  {260, "blue"},
                                                              {300, "purple"}, {340, "pink"}};
  for (const auto& [end, name] : kHueEnds) {
    if (hsv.hue < end) return name;
  }
  return "red";
}

}  // namespace

std::string Describe(const BallLook& look) {
  constexpr std::array kPatternNames = {" plain", " dotted", " striped"};
  return std::string(ColourName(ToHsv(look.colour))) + kPatternNames.at(static_cast<size_t>(look.pattern));
}

double LookDistance(const BallLook& a, const BallLook& b) {
  const Hsv first = ToHsv(a.colour);
  const Hsv second = ToHsv(b.colour);
  const double turn = std::abs(std::remainder(first.hue - second.hue, 360));
  const double colourful = std::min(1.0, 2.5 * std::min(first.saturation, second.saturation));
  return std::hypot(colourful * turn / 25, (first.saturation - second.saturation) / 0.45,
                    (first.value - second.value) / 0.5) +
         (a.pattern == b.pattern ? 0 : 1);
}

}  // namespace fovea
