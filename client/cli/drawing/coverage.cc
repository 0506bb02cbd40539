#include "client/cli/drawing/coverage.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

// The whole numbers from `from` to `to`, within `limits`.
cv::Range WholeNumbers(float from, float to, cv::Range limits) {
  const auto inside = [&](float at) {
    return static_cast<int>(std::clamp(at, static_cast<float>(limits.start), static_cast<float>(limits.end)));
  };
  return {inside(from + 1), inside(to + 1)};
}

cv::Range RowsUnder(const Brush& brush, float from, float to) {
  return WholeNumbers(from, to, {brush.top, brush.top + brush.plane.rows});
}

// `weight` takes a column to how much of that pixel is covered, from 0 to 256.
template <typename Weight>
void BlendRow(const Brush& brush, int y, cv::Range columns, const Weight& weight) {
  uint8_t* const row = brush.plane.ptr(y - brush.top);
  const auto blend = [](uint8_t& value, int ink, int share) { value += (share * (ink - value) + 128) >> 8; };
  const cv::Vec3b ink = brush.ink;
  if (brush.plane.channels() == 1) {
    for (int x = columns.start; x < columns.end; ++x) blend(row[x], ink[0], weight(x));
    return;
  }
  for (int x = columns.start; x < columns.end; ++x) {
    for (int i = 0, share = weight(x); i < 3; ++i) blend(row[3 * x + i], ink[i], share);
  }
}

// `share` is clamped to the range from 0 to 1.
template <typename Share>
void CoverRow(const Brush& brush, int y, float from, float to, const Share& share) {
  BlendRow(brush, y, WholeNumbers(from, to, {0, brush.plane.cols}),
           [=](int x) { return std::clamp(static_cast<int>(256 * share(static_cast<float>(x))), 0, 256); });
}

struct Lettering {
  cv::Mat1b shares;
  cv::Point2d middle;  // Of the baseline.
};

// Drawing smooth letters is slow, and a video shows the same few on every frame.
const Lettering& LetteringOf(const std::string& text, double digit_height, int thickness) {
  constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
  constexpr double kDigitHeight = 21;  // At scale 1.
  constexpr size_t kMaxKept = 128;
  thread_local std::map<std::tuple<std::string, double, int>, Lettering> kept;
  if (kept.size() >= kMaxKept) kept.clear();
  Lettering& lettering = kept[{text, digit_height, thickness}];
  if (lettering.shares.empty()) {
    const double scale = digit_height / kDigitHeight;
    const cv::Size size = cv::getTextSize(text, kFont, scale, 0, nullptr);
    const int margin = thickness + 2 + cvCeil(digit_height / 2);
    const cv::Point start(margin, margin + size.height);
    lettering = {cv::Mat1b::zeros(size + cv::Size(margin, margin) * 2), {start.x + size.width / 2.0, 1.0 * start.y}};
    cv::putText(lettering.shares, text, start, kFont, scale, 255, thickness, cv::LINE_AA);
    const cv::Rect inked = cv::boundingRect(lettering.shares) | cv::Rect(start, cv::Size(1, 1));
    lettering = {lettering.shares(inked), lettering.middle - cv::Point2d(inked.tl())};
  }
  return lettering;
}

}  // namespace

void Brush::Ring(cv::Point2f centre, float inner, float outer) const {
  const float edge = outer + 0.5F, hole = inner - 0.5F;
  const cv::Range rows = RowsUnder(*this, centre.y - edge, centre.y + edge);
  for (int y = rows.start; y < rows.end; ++y) {
    const float down = static_cast<float>(y) - centre.y;
    const auto half_chord = [&](float radius) { return std::sqrt(std::max(0.F, radius * radius - down * down)); };
    const auto share = [=](float x) {
      const float distance = std::sqrt((x - centre.x) * (x - centre.x) + down * down);
      return std::min(edge - distance, distance - hole);
    };
    const float far = half_chord(edge), near = half_chord(std::max(hole, 0.F));
    CoverRow(*this, y, centre.x - far, centre.x - near, share);
    CoverRow(*this, y, centre.x + near, centre.x + far, share);
  }
}

void Brush::Stroke(cv::Point2f from, cv::Point2f to, float reach) const {
  if (from.y > to.y) std::swap(from, to);
  const float edge = reach + 0.5F;
  const cv::Point2f way = to - from, along = way / std::max(way.dot(way), 1e-6F);
  const cv::Range rows = RowsUnder(*this, from.y - edge, to.y + edge);
  for (int y = rows.start; y < rows.end; ++y) {
    const float down = static_cast<float>(y) - from.y;
    const auto column_at = [&](float row) {
      return from.x + way.x * std::clamp(row / std::max(way.y, 1e-6F), 0.F, 1.F);
    };
    const auto [left, right] = std::minmax({column_at(down - edge), column_at(down + edge)});
    CoverRow(*this, y, left - edge, right + edge, [=](float x) {
      const cv::Point2f at(x - from.x, down), off = at - way * std::clamp(at.dot(along), 0.F, 1.F);
      return edge - std::sqrt(off.dot(off));
    });
  }
}

void Brush::Text(cv::Point2d middle, const std::string& text, double digit_height, int thickness) const {
  const double reach = 2 * digit_height + thickness + 2;
  if (middle.y + reach < top || middle.y - reach > top + plane.rows) return;
  const Lettering& lettering = LetteringOf(text, digit_height, thickness);
  const cv::Rect place(cv::Point(middle - lettering.middle), lettering.shares.size());
  const cv::Rect seen = place & cv::Rect({0, top}, plane.size());
  for (int y = seen.y; y < seen.br().y; ++y) {
    BlendRow(*this, y, {seen.x, seen.br().x}, [shares = lettering.shares[y - place.y], left = place.x](int x) {
      return shares[x - left] + shares[x - left] / 128;
    });
  }
}

}  // namespace fovea
