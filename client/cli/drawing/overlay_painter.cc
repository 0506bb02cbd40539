#include "client/cli/drawing/overlay_painter.h"

#include <algorithm>
#include <cmath>
#include <string>

#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

constexpr int kLevels = 256;
constexpr double kMaxOpacity = 0.5;
constexpr double kMinPeakDensity =
    2.5;                               // As a multiple of the uniform density. It keeps a flat map from showing peaks.
constexpr double kAdaptSeconds = 0.4;  // The colour scale follows the peak this slowly, so it does not flicker.
constexpr int kMaxHeatSide = 256;      // Colours are looked up at this size at most; the rest is interpolation.
constexpr int kPlainHeatPixels = 4;    // Map cells up to this size do not look blocky, even without smoothing.

// For each level, its colour and its opacity.
const cv::Mat4b& HeatColors() {
  static const cv::Mat4b table = [] {
    cv::Mat1b shades(1, kLevels), opacities(1, kLevels);
    for (int level = 0; level < kLevels; ++level) {
      const double heat = level / (kLevels - 1.0);
      shades(level) =
          cv::saturate_cast<uint8_t>(255 * std::lerp(0.3, 0.92, heat));  // The darkest colours would look like dirt.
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

void DrawMarks(const OverlayMarks& marks, Pen pen) {
  // White with a black edge shows on any background.
  constexpr float kBlack = 0;
  constexpr float kWhite = 255;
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

}  // namespace

OverlayPainter::OverlayPainter(const cv::Matx34f& from_bgr) : from_bgr_(from_bgr) {
  cv::Mat colors;
  cv::cvtColor(HeatColors(), colors, cv::COLOR_BGRA2BGR);
  cv::transform(colors, colors, from_bgr);
  cv::split(colors, colors_.data());
  cv::extractChannel(HeatColors(), opacities_, 3);
}

void OverlayPainter::Paint(const OverlayMarks& marks, cv::Size display_size, Timestamp time, OverlayPlanes& planes) {
  if (const std::optional<Tint> heat = HeatOf(marks.density, time, planes[0].size())) {
    if (planes[1].empty()) {
      heat->Apply(colors_, planes[0]);
    } else {
      for (size_t i = 0; i < planes.size(); ++i) heat->Apply({&colors_[i], 1}, planes[i]);
    }
  }
  DrawMarks(marks, Pen(planes, from_bgr_, display_size, planes[0].size()));
}

std::function<void(cv::Mat&, int)> OverlayPainter::ForBands(const OverlayMarks& marks, cv::Size display_size,
                                                            cv::Size size) {
  return [=, *this, &marks, heat = HeatOf(marks.density, {}, size)](cv::Mat& band, int top) {
    if (heat) heat->ApplyToBand(colors_, top, size.height, band);
    OverlayPlanes planes = {band};
    DrawMarks(marks, Pen(planes, from_bgr_, display_size, size, top));
  };
}

// Level 0 is the uniform density or less, and the top level is the recent peak.
std::optional<Tint> OverlayPainter::HeatOf(const Map& density, Timestamp time, cv::Size picture_size) {
  if (density.empty() || !cv::checkRange(density)) return std::nullopt;
  const Map relative = ToDensity(density) * static_cast<double>(density.total());
  double peak = 0;
  cv::minMaxIdx(relative, nullptr, &peak);
  peak = std::max(peak, kMinPeakDensity);
  const double kept = last_time_ ? std::exp(-std::abs(Seconds(time) - Seconds(*last_time_)) / kAdaptSeconds) : 0;
  hottest_ = std::pow(hottest_, kept) * std::pow(peak, 1 - kept);
  last_time_ = time;

  const int step = (std::max(picture_size.width, picture_size.height) + kMaxHeatSide - 1) / kMaxHeatSide;
  const cv::Size size((picture_size.width + step - 1) / step, (picture_size.height + step - 1) / step);
  cv::Mat smooth = relative;
  if (picture_size.width > kPlainHeatPixels * relative.cols || picture_size.height > kPlainHeatPixels * relative.rows) {
    cv::resize(relative, smooth, size, 0, 0, cv::INTER_CUBIC);
  }
  const double gain = (kLevels - 1) / (hottest_ - 1);
  cv::Mat1b levels;
  smooth.convertTo(levels, CV_8U, gain, -gain);
  return Tint(levels, opacities_);
}

void PaintStill(const OverlayMarks& marks, cv::Size display_size, cv::Mat3b& bgr) {
  OverlayPlanes planes = {bgr};
  OverlayPainter(cv::Matx34f::eye()).Paint(marks, display_size, {}, planes);
}

}  // namespace fovea
