// Pictures within a picture: the parts of a split screen, and insets such as a face camera over a game.
#pragma once

#include <opencv2/core/mat.hpp>

namespace fovea {

// Finds them by their edges, which are sharper and straighter than any in a filmed scene.
class PanelFinder {
 public:
  explicit PanelFinder(const cv::Mat1b& gray);

  // The small rectangle with room for this head whose sides are most clearly such edges, or the picture's own. It lies
  // just inside them. Empty if there is none but the picture.
  cv::Rect Around(const cv::Rect2f& face) const;

 private:
  // For each line between two columns, or two rows, how many of its first pixels are on an edge.
  cv::Mat1w between_columns_, between_rows_;
};

}  // namespace fovea
