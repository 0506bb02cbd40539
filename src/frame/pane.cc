#include "fovea/frame/pane.h"

#include <algorithm>
#include <cmath>

namespace fovea {

cv::Rect OutputPixels(const cv::Rect2d& shares, cv::Size output) {
  // The slack makes two panes agree on their common edge, however its share was rounded.
  const auto edge = [](double share, int length) {
    return std::clamp(2 * static_cast<int>(std::lround(share * length / 2 + 0.01)), 0, length);
  };
  return {cv::Point(edge(shares.x, output.width), edge(shares.y, output.height)),
          cv::Point(edge(shares.br().x, output.width), edge(shares.br().y, output.height))};
}

}  // namespace fovea
