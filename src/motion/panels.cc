#include "src/motion/panels.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include <opencv2/core.hpp>

namespace fovea {
namespace {

// An edge vanishes where both of its sides happen to be alike.
constexpr float kLeastEdgeShare = 0.65F;

constexpr float kLikingForSmall = 0.08F;

// Row n is for the line above row n of the picture, so the first and the last are its own edges.
cv::Mat1w CountEdgePixels(const cv::Mat1b& gray) {
  constexpr int kLeastStep = 3;
  cv::Mat1b steps;
  cv::absdiff(gray.rowRange(1, gray.rows), gray.rowRange(0, gray.rows - 1), steps);
  cv::Mat1w counts = cv::Mat1w::zeros(gray.rows + 1, gray.cols + 1);
  for (int line = 0; line <= gray.rows; ++line) {
    const bool is_border = line == 0 || line == gray.rows;
    if (!is_border && (line < 3 || line > gray.rows - 3)) continue;
    for (int x = 0; x < gray.cols; ++x) {
      // A thin frame has a second edge on one side, so the calmer side counts.
      const bool on_edge =
          is_border || steps(line - 1, x) >= kLeastStep + 3 * std::min(steps(line - 3, x), steps(line + 1, x));
      counts(line, x + 1) = static_cast<uint16_t>(counts(line, x) + (on_edge ? 1 : 0));
    }
  }
  return counts;
}

float EdgeShare(const cv::Mat1w& counts, int line, int from, int to) {
  return static_cast<float>(counts(line, to) - counts(line, from)) / static_cast<float>(std::max(to - from, 1));
}

// How clearly the edge on this line goes on past either end of a stretch, from 0 to 1.
float Overrun(const cv::Mat1w& counts, int line, int from, int to) {
  constexpr int kReach = 16;
  if (line == 0 || line == counts.rows - 1) return 0;
  const float before = from < kReach ? 0 : EdgeShare(counts, line, from - kReach, from);
  return std::max(before, to + kReach >= counts.cols ? 0 : EdgeShare(counts, line, to, to + kReach));
}

// The nearest lines from `first` on, in steps of `step`, that are edges beside the face. The border is the last.
std::vector<int> SidesFrom(const cv::Mat1w& counts, int first, int step, int from, int to) {
  constexpr size_t kMaxSides = 6;
  std::vector<int> sides;
  for (int line = first; line > 0 && line < counts.rows - 1 && sides.size() < kMaxSides; line += step) {
    if (EdgeShare(counts, line, from, to) >= 0.5F) sides.push_back(line);
  }
  sides.push_back(step < 0 ? 0 : counts.rows - 1);
  return sides;
}

}  // namespace

PanelFinder::PanelFinder(const cv::Mat1b& gray)
    : between_columns_(CountEdgePixels(gray.t())), between_rows_(CountEdgePixels(gray)) {}

cv::Rect PanelFinder::Around(const cv::Rect2f& face) const {
  const cv::Rect picture(0, 0, between_rows_.cols - 1, between_columns_.cols - 1);
  const cv::Point2f margin(0.3F * face.width, 0.2F * face.height);
  const cv::Rect head = cv::Rect(cv::Rect2f(face.tl() - margin, face.br() + margin)) & picture;
  if (head.empty()) return {};
  const auto [x0, y0] = head.tl();
  const auto [x1, y1] = head.br();
  const std::vector<int> lefts = SidesFrom(between_columns_, x0, -1, y0, y1);
  const std::vector<int> rights = SidesFrom(between_columns_, x1, 1, y0, y1);
  const std::vector<int> tops = SidesFrom(between_rows_, y0, -1, x0, x1);
  const std::vector<int> bottoms = SidesFrom(between_rows_, y1, 1, x0, x1);
  cv::Rect best = picture;
  float best_merit = -1;
  for (const int top : tops) {
    for (const int bottom : bottoms) {
      for (const int left : lefts) {
        for (const int right : rights) {
          const cv::Rect panel(left, top, right - left, bottom - top);
          const float weakest =
              std::min({EdgeShare(between_columns_, left, top, bottom), EdgeShare(between_columns_, right, top, bottom),
                        EdgeShare(between_rows_, top, left, right), EdgeShare(between_rows_, bottom, left, right)});
          // At a door within the panel, its top or bottom runs on. Of a frame's two edges, the inner one counts.
          const float merit =
              weakest -
              std::max(Overrun(between_rows_, top, left, right), Overrun(between_rows_, bottom, left, right)) / 3 -
              kLikingForSmall * std::log(static_cast<float>(panel.area()) / static_cast<float>(picture.area()));
          // A wider one is the scene itself, up to a pillar, a horizon or a banner.
          if (5 * panel.width > 3 * picture.width || weakest < kLeastEdgeShare || merit <= best_merit) continue;
          std::tie(best, best_merit) = std::pair(panel, merit);
        }
      }
    }
  }
  if (best == picture) return {};
  // The pixel inside an edge is partly the other side's.
  return {best.tl() + cv::Point(best.x > 0, best.y > 0),
          best.br() - cv::Point(best.br().x < picture.width, best.br().y < picture.height)};
}

}  // namespace fovea
