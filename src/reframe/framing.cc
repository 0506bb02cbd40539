#include "src/reframe/framing.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr double kMinExactShare = 0.97;

int NearestEven(double value) { return 2 * static_cast<int>(std::lround(value / 2)); }
int EvenBelow(int value) { return value < 2 ? value : value / 2 * 2; }

int VoteOnSide(std::span<const BarDetection> readings, int Bars::* side, int cv::Size::* axis, int current,
               int tolerance) {
  constexpr int kReadingsPerFind = 4;  // Dark frames and subtitles hide bars, so a minority is enough to find them.
  const auto allowed = [&](int bar) {
    const auto allows = [&](const BarDetection& reading) { return reading.possible.*axis >= bar - tolerance; };
    return 2 * std::ranges::count_if(readings, allows) >= std::ssize(readings);
  };
  std::vector<int> finds;
  for (const BarDetection& reading : readings) {
    if (reading.found.*side > 0) finds.push_back(reading.found.*side);
  }
  int found = 0;
  if (!finds.empty()) {
    std::ranges::nth_element(finds, finds.begin() + std::ssize(finds) / 2);
    const int median = finds[finds.size() / 2];
    // An edge that moves is part of the picture.
    const auto agreeing = std::ranges::count_if(finds, [&](int find) { return std::abs(find - median) <= tolerance; });
    if (agreeing * kReadingsPerFind >= std::ssize(readings) && allowed(median)) found = median;
  }
  return found <= current + tolerance && allowed(current) ? current : found;
}

}  // namespace

absl::Status CheckAspect(double aspect) {
  if (aspect >= kNarrowestAspect && aspect <= kWidestAspect) return absl::OkStatus();
  return InvalidArgument("aspect is {}; it must be a width over a height from {} to {}, such as 0.5625 for 9:16",
                         aspect, kNarrowestAspect, kWidestAspect);
}

cv::Size CropSize(cv::Size room, double aspect) {
  const cv::Size most(EvenBelow(room.width), EvenBelow(room.height));
  const double tallest = std::min<double>(most.height, most.width / aspect);
  for (int height = most.height; height >= std::max(2.0, kMinExactShare * tallest); height -= 2) {
    const int width = NearestEven(height * aspect);
    // Loose enough for an aspect that has been a float, or written with six digits.
    if (width <= most.width && std::abs(width / aspect - height) < 2e-6 * height) return {width, height};
  }
  return {std::min(std::max(NearestEven(tallest * aspect), 2), most.width),
          std::min(std::max(NearestEven(tallest), 2), most.height)};
}

cv::Size LargestSize(cv::Size2d room, double aspect) {
  const double height = std::min(room.height, room.width / aspect);
  return {std::max(1, cvRound(height * aspect)), std::max(1, cvRound(height))};
}

cv::Rect InsideBars(cv::Size display_size, const Bars& bars) {
  const cv::Point corner((bars.left + 1) & ~1, (bars.top + 1) & ~1);
  const cv::Rect area(corner, display_size - cv::Size(bars.right, bars.bottom) - cv::Size(corner));
  return area.width < 2 || area.height < 2 ? cv::Rect({}, display_size) : area;
}

Framing::Framing(const cv::Rect& area, cv::Size size) : area_(area), size_(size) {
  slides_across_ = int64_t{size_.width} * area_.height <= int64_t{size_.height} * area_.width;
  const double length = SpanOf(area_).length;
  const double slack = length - SpanOf(cv::Rect({}, size_)).length;
  if (slack > (1 - kMinExactShare) * length) {
    // An odd count, so that one place is the middle.
    places_ = NearestEven(slack / length * kPlacesPerLength) + 1;
    step_ = slack / (places_ - 1);
  } else {
    first_ = slack / 2;
  }
}

cv::Rect2f Framing::RectAt(double place) const {
  const cv::Size slack = area_.size() - size_;
  const auto along = static_cast<float>(first_ + std::clamp(place, 0.0, places_ - 1.0) * step_);
  cv::Rect2f rect = cv::Rect(area_.tl() + cv::Point(slack.width / 2, slack.height / 2), size_);
  (slides_across_ ? rect.x : rect.y) = SpanOf(area_).start + along;
  return rect;
}

cv::Rect Framing::WindowAt(double place) const {
  const cv::Size slack = area_.size() - size_;
  // The nudge keeps a window that rests on an odd pixel from following the rounding errors of `place`.
  const double along = first_ + std::clamp(place, 0.0, places_ - 1.0) * step_ + 1e-6;
  const auto offset = [&](bool slides, int most) {
    return std::min(NearestEven(slides ? along : most / 2.0), most & ~1);
  };
  return {area_.tl() + cv::Point(offset(slides_across_, slack.width), offset(!slides_across_, slack.height)), size_};
}

double Framing::PlaceOf(const cv::Rect& window) const {
  const Span given = SpanOf(window), first = SpanOf(RectAt(0));
  return std::clamp((given.start + given.length / 2 - first.start - first.length / 2) / step_, 0.0, places_ - 1.0);
}

Bars VoteOnBars(std::span<const BarDetection> readings, const Bars& current, cv::Size display_size) {
  const int tolerance = 1 + std::max(display_size.width, display_size.height) / 250;
  const auto vote = [&](int Bars::* side, int cv::Size::* axis) {
    return VoteOnSide(readings, side, axis, current.*side, tolerance);
  };
  return {vote(&Bars::left, &cv::Size::width), vote(&Bars::top, &cv::Size::height),
          vote(&Bars::right, &cv::Size::width), vote(&Bars::bottom, &cv::Size::height)};
}

}  // namespace fovea
