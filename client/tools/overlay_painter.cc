#include "client/tools/overlay_painter.h"

#include <algorithm>
#include <cmath>
#include <string>

#include <opencv2/imgproc.hpp>

#include "client/tools/tint.h"

namespace fovea {
namespace {

constexpr int kLevels = 256;
constexpr double kMaxOpacity = 0.5;
constexpr double kLeastHottest = 2.5;  // Times the uniform density, so that a flat map is not blown up into peaks.
constexpr double kAdaptSeconds = 0.4;  // The colour scale follows the peak this slowly, so it does not flicker.
constexpr int kMaxHeatSide = 256;      // Colours are looked up at this size at most; the rest is interpolation.

// For each level, its colour and its opacity.
const cv::Mat4b& HeatColors() {
  static const cv::Mat4b table = [] {
    cv::Mat1b shades(1, kLevels), opacities(1, kLevels);
    for (int level = 0; level < kLevels; ++level) {
      const double heat = level / (kLevels - 1.0);
      shades(level) = cv::saturate_cast<uint8_t>(255 * std::lerp(0.3, 0.92, heat));  // Its dark end looks like dirt.
      const double fade = std::clamp((heat - 0.03) / 0.5, 0.0, 1.0);
      opacities(level) = cv::saturate_cast<uint8_t>(255 * kMaxOpacity * fade * fade * (3 - 2 * fade));
    }
    cv::Mat colors, both;
    cv::applyColorMap(shades, colors, cv::COLORMAP_INFERNO);
    cv::merge(std::vector<cv::Mat>{colors, opacities}, both);
    return both;
  }();
  return table;
}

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

}  // namespace

OverlayPainter::OverlayPainter(const cv::Matx34f& from_bgr) : from_bgr_(from_bgr) {
  cv::Mat colors;
  cv::cvtColor(HeatColors(), colors, cv::COLOR_BGRA2BGR);
  cv::transform(colors, colors, from_bgr);
  cv::split(colors, colors_.data());
  cv::extractChannel(HeatColors(), opacities_, 3);
}

void OverlayPainter::Paint(const OverlayMarks& marks, cv::Size display_size, Timestamp time, OverlayPlanes& planes) {
  if (!marks.density.empty() && cv::checkRange(marks.density)) {
    PaintHeat(HeatLevels(marks.density, time, planes[0].size()), planes);
  }
  // White with a black edge shows on any ground.
  constexpr float kBlack = 0;
  constexpr float kWhite = 255;
  Pen pen(planes, from_bgr_, display_size);
  for (const Face& face : marks.faces) {
    pen.Outline(face, 3, kBlack);
    pen.Outline(face, 0, kWhite);
  }
  for (size_t rank = marks.fixations.size(); rank > 0; --rank) {  // The first lies on top.
    const cv::Point2f at = marks.fixations[rank - 1];
    pen.Disc(at, 16, kWhite);
    pen.Disc(at, 14, kBlack);
    pen.Text(at, std::to_string(rank), rank < 10 ? 16 : 11, kWhite);
  }
  for (const auto& [at, label] : marks.points) {
    pen.Crosshair(at, 16, 7, kBlack);
    pen.Crosshair(at, 16, 2.5, kWhite);
    pen.Text(at, label, 17, kBlack, 34, 4.5);
    pen.Text(at, label, 17, kWhite, 34);
  }
  for (const auto& [points, bgr] : marks.strokes) {
    pen.Line(points, 5.5, cv::Vec3f::all(kBlack));
    pen.Line(points, 3, bgr);
  }
  for (const auto& [at, label] : marks.captions) {
    pen.Text(at, label, 17, kBlack, 0, 4.5);
    pen.Text(at, label, 17, kWhite);
  }
  if (marks.gaze) {
    pen.Ring(*marks.gaze, 36, 8, kBlack);
    pen.Ring(*marks.gaze, 36, 4, kWhite);
  }
}

// Level 0 is the uniform density or less, and the top level is the recent peak.
cv::Mat1b OverlayPainter::HeatLevels(const Map& density, Timestamp time, cv::Size picture_size) {
  const Map relative = ToDensity(density) * static_cast<double>(density.total());
  double peak = 0;
  cv::minMaxIdx(relative, nullptr, &peak);
  peak = std::max(peak, kLeastHottest);
  const double kept = last_time_ ? std::exp(-std::abs(Seconds(time) - Seconds(*last_time_)) / kAdaptSeconds) : 0;
  hottest_ = std::pow(hottest_, kept) * std::pow(peak, 1 - kept);
  last_time_ = time;

  const int step = (std::max(picture_size.width, picture_size.height) + kMaxHeatSide - 1) / kMaxHeatSide;
  const cv::Size size((picture_size.width + step - 1) / step, (picture_size.height + step - 1) / step);
  cv::Mat smooth;
  cv::resize(relative, smooth, size, 0, 0, cv::INTER_CUBIC);
  const double gain = (kLevels - 1) / (hottest_ - 1);
  cv::Mat1b levels;
  smooth.convertTo(levels, CV_8U, gain, -gain);
  return levels;
}

void OverlayPainter::PaintHeat(const cv::Mat1b& levels, OverlayPlanes& planes) const {
  const Tint tint(levels, opacities_);
  if (planes[1].empty()) return tint.Apply(colors_, planes[0]);
  for (size_t i = 0; i < planes.size(); ++i) tint.Apply({&colors_[i], 1}, planes[i]);
}

void PaintStill(const OverlayMarks& marks, cv::Size display_size, cv::Mat3b& bgr) {
  OverlayPlanes planes = {bgr};
  OverlayPainter(cv::Matx34f::eye()).Paint(marks, display_size, {}, planes);
}

}  // namespace fovea
