#pragma once

#include <array>
#include <string>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "fovea/face/face.h"

namespace fovea {

// Y, U and V, of which the last two may be smaller; or BGR in the first alone.
using OverlayPlanes = std::array<cv::Mat, 3>;

// Draws smooth shapes on all planes. Lengths are in thousandths of the picture's size.
class Pen {
 public:
  Pen(OverlayPlanes& planes, const cv::Matx34f& from_bgr, cv::Size display_size)
      : planes_(planes),
        from_bgr_(from_bgr),
        display_size_(display_size),
        // Below this, numbers could not be read.
        unit_(std::max(std::sqrt(static_cast<double>(planes[0].total())) / 1000, 0.55)) {}

  void Disc(cv::Point2f centre, double radius, float grey) { Ring(centre, radius, 0, grey); }

  // A width of zero fills it.
  void Ring(cv::Point2f centre, double radius, double width, float grey) {
    OnEachPlane(centre, grey, [&](cv::Mat& plane, cv::Point2d at, double unit, cv::Scalar ink) {
      cv::circle(plane, at * (1 << kFractionBits), cvRound(radius * unit * (1 << kFractionBits)), ink,
                 width == 0 ? cv::FILLED : Thickness(width * unit), cv::LINE_AA, kFractionBits);
    });
  }

  // Segments that start or end far outside the picture are left out.
  void Line(const std::vector<cv::Point2f>& points, double width, cv::Vec3f bgr) {
    for (size_t i = 1; i < points.size(); ++i) {
      const cv::Point2d step = points[i] - points[i - 1];
      if (!(cv::norm(step) < 4.0 * (display_size_.width + display_size_.height))) continue;
      OnEachPlane(points[i - 1], bgr, [&](cv::Mat& plane, cv::Point2d at, double unit, cv::Scalar ink) {
        cv::line(plane, at * (1 << kFractionBits),
                 (at + step * plane.cols / display_size_.width) * (1 << kFractionBits), ink, Thickness(width * unit),
                 cv::LINE_AA, kFractionBits);
      });
    }
  }

  // Four strokes that point at the centre and leave it clear.
  void Crosshair(cv::Point2f centre, double radius, double width, float grey) {
    OnEachPlane(centre, grey, [&](cv::Mat& plane, cv::Point2d at, double unit, cv::Scalar ink) {
      for (const cv::Point2d way : {cv::Point2d(1, 1), {1, -1}, {-1, 1}, {-1, -1}}) {
        const cv::Point2d arm = way * radius * unit;
        cv::line(plane, (at + arm * 0.4) * (1 << kFractionBits), (at + arm) * (1 << kFractionBits), ink,
                 Thickness(width * unit), cv::LINE_AA, kFractionBits);
      }
    });
  }

  // The box and the three landmarks, with a rim that is `bold` wider. A small face gets finer strokes.
  void Outline(const Face& face, double bold, float grey) {
    for (const cv::Point2f point : {face.left_eye, face.right_eye, face.mouth}) {
      if (face.box.width * planes_[0].cols / display_size_.width > 40 * unit_) Disc(point, 2.5 + bold / 2, grey);
    }
    OnEachPlane(
        face.box.tl() - cv::Point2f(0.5, 0.5), grey, [&](cv::Mat& plane, cv::Point2d at, double unit, cv::Scalar ink) {
          const cv::Point2d size = cv::Point2d(face.box.width, face.box.height) * plane.cols / display_size_.width;
          const double fineness = std::min(1.0, size.x / (60 * unit));
          cv::rectangle(plane, at * (1 << kFractionBits), (at + size) * (1 << kFractionBits), ink,
                        Thickness(2.5 * unit * fineness) + (bold > 0 ? Thickness(bold * unit * fineness) : 0),
                        cv::LINE_AA, kFractionBits);
        });
  }

  // It is centred `rise` above the point, and its strokes are `bold` wider than usual.
  void Text(cv::Point2f centre, const std::string& text, double height, float grey, double rise = 0, double bold = 0) {
    constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
    constexpr double kDigitHeight = 21;  // At scale 1.
    OnEachPlane(centre, grey, [&](cv::Mat& plane, cv::Point2d at, double unit, cv::Scalar ink) {
      const double scale = height * unit / kDigitHeight;
      const double width = cv::getTextSize(text, kFont, scale, 0, nullptr).width;
      cv::putText(plane, text, at + cv::Point2d(-width, (height - 2 * rise) * unit) / 2, kFont, scale, ink,
                  Thickness((height / 9 + bold) * unit), cv::LINE_AA);
    });
  }

 private:
  static constexpr int kFractionBits = 4;

  static int Thickness(double pixels) { return std::max(1, cvRound(pixels)); }

  template <typename Draw>
  void OnEachPlane(cv::Point2f point, float grey, const Draw& draw) {
    OnEachPlane(point, cv::Vec3f::all(grey), draw);
  }

  template <typename Draw>
  void OnEachPlane(cv::Point2f point, cv::Vec3f bgr, const Draw& draw) {
    const cv::Point2d share((point.x + 0.5) / display_size_.width, (point.y + 0.5) / display_size_.height);
    if (!(std::abs(share.x) < 2 && std::abs(share.y) < 2)) return;  // Far outside, or not a number.
    const cv::Vec3f inks = from_bgr_ * cv::Vec4f(bgr[0], bgr[1], bgr[2], 1);
    for (int i = 0; cv::Mat & plane : planes_) {
      if (plane.empty()) break;
      const cv::Point2d at(share.x * plane.cols - 0.5, share.y * plane.rows - 0.5);
      draw(plane, at, unit_ * plane.cols / planes_[0].cols, cv::Scalar(inks[i++], inks[1], inks[2]));
    }
  }

  OverlayPlanes& planes_;
  const cv::Matx34f from_bgr_;
  const cv::Size display_size_;
  const double unit_;  // In pixels of the first plane.
};

}  // namespace fovea
