#pragma once

#include <cmath>

namespace fovea {

// Where positions are measured.
enum class Space {
  kPixels,  // x to the right and y down; z is 0.
  kMetres,  // Three axes, with z up.
};

inline constexpr int AxesOf(Space space) { return space == Space::kPixels ? 2 : 3; }

struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  bool operator==(const Vec3&) const = default;
};

inline Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(const Vec3& a, double scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
inline double Dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double Length(const Vec3& a) { return std::sqrt(Dot(a, a)); }
inline bool IsFinite(const Vec3& a) { return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z); }
inline Vec3 Lerp(const Vec3& from, const Vec3& to, double share) { return from + (to - from) * share; }

// The 90% confidence region of a forecast. With three axes it is an ellipsoid.
struct ForecastEllipse {
  Vec3 radii;        // Half-axes. In pixels z is 0.
  double angle = 0;  // Of the first half-axis, in radians from x towards y. The third lies along z.

  // The length of an offset from the forecast, in units in which the ellipse's outline is at 1.
  double NormalizedDistance(const Vec3& offset) const {
    const double along = (offset.x * std::cos(angle) + offset.y * std::sin(angle)) / radii.x;
    const double across = (offset.y * std::cos(angle) - offset.x * std::sin(angle)) / radii.y;
    return Length({along, across, radii.z > 0 ? offset.z / radii.z : 0});
  }
};

}  // namespace fovea
