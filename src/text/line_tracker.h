// Keeps lines of text, their boxes and their ids steady from frame to frame.
#pragma once

#include <array>
#include <vector>

#include "src/text/stroke_pattern.h"
#include "src/text/text_detector.h"

namespace fovea {

// Each frame is given to Follow(), and then to Correct() if the detector has searched it. The pictures of a shot have
// one size, and boxes are in their pixels.
class LineTracker {
 public:
  explicit LineTracker(float min_score) : min_score_(min_score) {}

  // Weaker detections than the threshold keep a line for a while, down to this.
  static float WeakestUsefulScore(float min_score) { return 0.7F * min_score; }

  bool empty() const { return tracks_.empty(); }
  void StartShot() { tracks_.clear(); }

  // Moves each line with its pixels, and ends those that are gone. Returns whether one ended that had stood in its
  // place for a while, as a caption does before the next.
  bool Follow(const cv::Mat1b& picture, double seconds);

  // A new line is listed once it is found three times. It is listed at once if it is sure, or if `trusted`.
  void Correct(const cv::Mat1b& picture, const std::vector<TextLine>& detections, bool trusted);

  std::vector<TextLine> Lines() const;

 private:
  using Sides = std::array<float, 4>;  // Left, top, right and bottom.

  struct Track {
    uint32_t id = 0;  // 0 until it is listed.
    float score = 0;
    float belief = 0;  // A running mean of the scores, in which a miss is the weakest.
    Sides mean{};      // A running mean of the detections.
    Sides shown{};     // It stays until `mean` is well away.
    Sides detected{};  // The last detection, where it was then.
    // The sides that stay while the words move: the picture's edge, or that of a ticker's window.
    std::array<bool, 4> pinned{};
    StrokePattern pattern;
    cv::Point shift;       // Since the pattern was taken.
    cv::Point2d velocity;  // In pixels a second.
    float seconds_at_rest = 0;
    int found_in_a_row = 0;
  };

  static bool Move(Track& track, const cv::Mat1b& picture, double seconds);
  static void Fit(Track& track, const cv::Mat1b& picture, const TextLine& detection);

  float min_score_;
  uint32_t last_id_ = 0;
  std::vector<Track> tracks_;  // The oldest first, and at most kMaxTextLines.
};

}  // namespace fovea
