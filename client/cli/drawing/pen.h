#pragma once

#include <array>
#include <string>
#include <vector>

#include "client/cli/drawing/coverage.h"
#include "fovea/face/face.h"

namespace fovea {

// Y, U and V, of which the last two may be smaller; or BGR in the first alone.
using OverlayPlanes = std::array<cv::Mat, 3>;

// Draws smooth shapes on all planes. Lengths are in thousandths of the picture's size.
class Pen {
 public:
  // The picture has `size`. A single plane may hold only some of its rows, from `top`.
  Pen(OverlayPlanes& planes, const cv::Matx34f& from_bgr, cv::Size display_size, cv::Size size, int top = 0)
      : planes_(planes),
        from_bgr_(from_bgr),
        display_size_(display_size),
        size_(size),
        top_(top),
        // Below this, numbers could not be read.
        unit_(std::max(std::sqrt(static_cast<float>(size.area())) / 1000, 0.55F)) {}

  void Disc(cv::Point2f centre, float radius, float grey) {
    OnEachPlane(centre, grey,
                [&](const Brush& brush, cv::Point2f at, float unit) { brush.Ring(at, -1, radius * unit + kSpread); });
  }

  void Ring(cv::Point2f centre, float radius, float width, float grey) {
    OnEachPlane(centre, grey, [&](const Brush& brush, cv::Point2f at, float unit) {
      const float reach = Reach(Thickness(width * unit));
      brush.Ring(at, radius * unit - reach, radius * unit + reach);
    });
  }

  // Segments that start or end far outside the picture are left out.
  void Line(const std::vector<cv::Point2f>& points, float width, cv::Vec3f bgr) {
    for (size_t i = 1; i < points.size(); ++i) {
      const cv::Point2f step = points[i] - points[i - 1];
      if (!IsModest(step)) continue;
      OnEachPlane(points[i - 1], bgr, [&](const Brush& brush, cv::Point2f at, float unit) {
        brush.Stroke(at, at + step * brush.plane.cols / display_size_.width, Reach(Thickness(width * unit)));
      });
    }
  }

  // Four strokes that point at the centre and leave it clear.
  void Crosshair(cv::Point2f centre, float radius, float width, float grey) {
    OnEachPlane(centre, grey, [&](const Brush& brush, cv::Point2f at, float unit) {
      for (const cv::Point2f way : {cv::Point2f(1, 1), {1, -1}, {-1, 1}, {-1, -1}}) {
        const cv::Point2f arm = way * radius * unit;
        brush.Stroke(at + arm * 0.4F, at + arm, Reach(Thickness(width * unit)));
      }
    });
  }

  // The box and the three landmarks, with a rim that is `bold` wider. A small face gets finer strokes.
  void Outline(const Face& face, float bold, float grey) {
    const cv::Point2f diagonal(face.box.width, face.box.height);
    if (!IsModest(diagonal)) return;
    for (const cv::Point2f point : {face.left_eye, face.right_eye, face.mouth}) {
      if ((diagonal * size_.width / display_size_.width).x > 40 * unit_) Disc(point, 2.5F + bold / 2, grey);
    }
    OnEachPlane(face.box.tl() - cv::Point2f(0.5, 0.5), grey, [&](const Brush& brush, cv::Point2f at, float unit) {
      const cv::Point2f size = diagonal * brush.plane.cols / display_size_.width;
      unit = std::min(unit, size.x / 60);
      const float reach = Reach(Thickness(2.5F * unit) + (bold > 0 ? Thickness(bold * unit) : 0));
      const std::array corners = {at, at + cv::Point2f(size.x, 0), at + size, at + cv::Point2f(0, size.y)};
      for (size_t i = 0; i < corners.size(); ++i) brush.Stroke(corners[i], corners[(i + 1) % corners.size()], reach);
    });
  }

  // It is centred `rise` above the point, and its strokes are `bold` wider than usual.
  void Text(cv::Point2f centre, const std::string& text, float height, float grey, float rise = 0, float bold = 0) {
    OnEachPlane(centre, grey, [&](const Brush& brush, cv::Point2f at, float unit) {
      brush.Text({at.x, at.y + (height / 2 - rise) * unit}, text, height * unit, Thickness((height / 9 + bold) * unit));
    });
  }

 private:
  static constexpr float kSpread = 0.65F;  // Shapes grow by this many pixels, to look as bold as text.

  static int Thickness(float pixels) { return std::max(1, cvRound(pixels)); }
  static float Reach(int thickness) { return static_cast<float>(thickness > 1 ? (thickness + 1) >> 1 : 0) + kSpread; }

  bool IsModest(cv::Point2f step) const { return cv::norm(step) < 4.0 * (display_size_.width + display_size_.height); }

  template <typename Draw>
  void OnEachPlane(cv::Point2f point, float grey, const Draw& draw) {
    OnEachPlane(point, cv::Vec3f::all(grey), draw);
  }

  template <typename Draw>
  void OnEachPlane(cv::Point2f point, cv::Vec3f bgr, const Draw& draw) {
    const cv::Point2d share((point.x + 0.5) / display_size_.width, (point.y + 0.5) / display_size_.height);
    if (!(std::abs(share.x) < 2 && std::abs(share.y) < 2)) return;  // Far outside, or not a number.
    const cv::Vec3b inks = from_bgr_ * cv::Vec4f(bgr[0], bgr[1], bgr[2], 1);
    for (int i = 0; i < std::ssize(planes_) && !planes_[i].empty(); ++i) {
      const cv::Size size = i == 0 ? size_ : planes_[i].size();
      const cv::Point2d at(share.x * size.width - 0.5, share.y * size.height - 0.5);
      draw(Brush{planes_[i], top_, {inks[i], inks[1], inks[2]}}, at,
           unit_ * static_cast<float>(size.width) / static_cast<float>(size_.width));
    }
  }

  OverlayPlanes& planes_;
  const cv::Matx34f from_bgr_;
  const cv::Size display_size_;
  const cv::Size size_;
  const int top_;
  const float unit_;  // In pixels of the first plane.
};

}  // namespace fovea
