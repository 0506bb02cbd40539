// The usual ways to find a point again, from OpenCV.
#pragma once

#include <algorithm>
#include <complex>
#include <numeric>
#include <optional>
#include <vector>

#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

namespace fovea {

struct SiftFeatures {
  explicit SiftFeatures(const cv::Mat1b& gray) {
    cv::SIFT::create()->detectAndCompute(gray, {}, keypoints, descriptors);
  }

  std::vector<cv::KeyPoint> keypoints;
  cv::Mat descriptors;
};

// Each of a point's 16 nearest keypoints is matched, and predicts the point's place from its own place, size and
// angle. The prediction that most others support wins. A keypoint that serves several points is matched once.
class SiftVoting {
 public:
  SiftVoting(const cv::Mat1b& reference, const std::vector<cv::Point2f>& points) : points_(points) {
    const SiftFeatures all(reference);
    std::vector<int> order(all.keypoints.size()), slots(order.size(), -1);
    std::iota(order.begin(), order.end(), 0);
    for (const cv::Point2f point : points) {
      std::ranges::sort(order, {}, [&](int i) { return cv::norm(all.keypoints[i].pt - point); });
      voters_.emplace_back();
      for (size_t rank = 0; rank < std::min<size_t>(16, order.size()); ++rank) {
        int& slot = slots[order[rank]];
        if (slot < 0) {
          slot = descriptors_.rows;
          keypoints_.push_back(all.keypoints[order[rank]]);
          descriptors_.push_back(all.descriptors.row(order[rank]));
        }
        voters_.back().push_back(slot);
      }
    }
  }

  std::vector<cv::Point2f> Locate(const cv::Mat1b& target) const {
    const SiftFeatures seen(target);
    std::vector<cv::Point2f> places(points_.size(), {-1e3, -1e3});
    if (seen.keypoints.size() < 2 || keypoints_.empty()) return places;
    std::vector<std::vector<cv::DMatch>> matches;
    cv::BFMatcher().knnMatch(descriptors_, seen.descriptors, matches, 2);
    for (size_t i = 0; i < points_.size(); ++i) {
      std::vector<Vote> votes;
      for (const int voter : voters_[i]) {
        const cv::KeyPoint &from = keypoints_[voter], &to = seen.keypoints[matches[voter][0].trainIdx];
        const cv::Point2f offset = points_[i] - from.pt;
        const std::complex<float> moved = std::complex(offset.x, offset.y) *
                                          std::polar<float>(to.size / from.size, (to.angle - from.angle) * CV_PI / 180);
        votes.push_back({to.pt + cv::Point2f(moved.real(), moved.imag()),
                         1.001F - matches[voter][0].distance / (matches[voter][1].distance + 1e-6F)});
      }
      places[i] = Winner(votes);
    }
    return places;
  }

 private:
  struct Vote {
    cv::Point2f place;
    float weight;  // By Lowe's ratio.
  };

  static cv::Point2f Winner(const std::vector<Vote>& votes) {
    Vote best{};
    for (const Vote& centre : votes) {
      Vote sum{};
      for (const Vote& vote : votes) {
        if (cv::norm(vote.place - centre.place) < 8)
          sum = {sum.place + vote.place * vote.weight, sum.weight + vote.weight};
      }
      if (sum.weight > best.weight) best = sum;
    }
    return best.place / best.weight;
  }

  std::vector<cv::Point2f> points_;
  std::vector<cv::KeyPoint> keypoints_;
  cv::Mat descriptors_;
  std::vector<std::vector<int>> voters_;
};

inline cv::Point2f MatchPatch(const cv::Mat1b& patch, const cv::Mat1b& target) {
  cv::Mat1f scores;
  cv::matchTemplate(target, patch, scores, cv::TM_CCOEFF_NORMED);
  cv::Point best;
  cv::minMaxLoc(scores, nullptr, nullptr, nullptr, &best);
  return best + cv::Point(patch.size() / 2);
}

}  // namespace fovea
