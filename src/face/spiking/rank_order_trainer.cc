#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "fovea/base/status.h"
#include "src/face/rank_order.h"
#include "src/face/spiking/layers.h"

namespace fovea {
namespace {

constexpr int kPatternSide = RankOrderModel::kFieldSide;

cv::Point2f MiddleOfFeatures(const Face& face) { return (face.left_eye + face.right_eye + face.mouth) / 3; }

absl::Status CheckTrainingFace(const Face& face, cv::Size2f picture) {
  constexpr float kMinSpan = 6;
  for (const cv::Point2f point : rank_order::FeaturesOf(face)) {
    if (!cv::Rect2f({-0.5F, -0.5F}, picture).contains(point))
      return InvalidArgument("an eye or the mouth lies off the picture; give them in its pixels");
  }
  const cv::Point2f across = face.right_eye - face.left_eye;
  const cv::Point2f down = face.mouth - (face.left_eye + face.right_eye) / 2;
  if (across.x < 0) return InvalidArgument("the left eye lies right of the right eye; left means left in the picture");
  if (across.x < std::abs(across.y) || down.y < std::abs(down.x)) return InvalidArgument("the face is not upright");
  const float span = rank_order::SpanOf(face);
  if (span < kMinSpan) return InvalidArgument("the eyes and the mouth are less than {} pixels apart", kMinSpan);
  const auto fits = [span](float side) { return side >= span && side <= 10 * span; };
  if (fits(face.box.width) && fits(face.box.height) && face.box.contains(MiddleOfFeatures(face) + cv::Point2f(.5, .5)))
    return absl::OkStatus();
  return InvalidArgument("the box does not fit the eyes and the mouth; give its left, top, width and height in pixels");
}

Face MirrorImage(const Face& face, float width) {
  const auto mirror = [width](cv::Point2f point) { return cv::Point2f(width - 1 - point.x, point.y); };
  return {.box = {{width - face.box.br().x, face.box.y}, face.box.size()},
          .left_eye = mirror(face.right_eye),
          .right_eye = mirror(face.left_eye),
          .mouth = mirror(face.mouth)};
}

// Walls and horizons are full of long vertical and horizontal edges, so these get half the weight.
void DiscountLongEdges(int orientation, cv::Mat& map) {
  if (orientation % 2 == 1) return;
  for (int i = 0; i < kPatternSide; ++i) {
    cv::Mat line = orientation % 4 == 0 ? map.col(i) : map.row(i);
    line -= cv::mean(line) / 2;
  }
}

// A weight is the logarithm of the average pattern, less its map's mean. An edge where faces have none then inhibits,
// and stripes of one orientation excite nothing. Empty if the pattern has no structure.
std::vector<int16_t> WeightsOfPattern(const cv::Mat1d& pattern) {
  constexpr double kSmoothing = 0.65;
  constexpr double kRarest = 0.06;  // Of the pattern's mean. It bounds the inhibition.
  const double mean = cv::mean(pattern)[0];
  if (mean == 0) return {};
  cv::Mat1d weights(pattern.size());
  for (int top = 0; top < pattern.rows; top += kPatternSide) {
    cv::Mat map = weights.rowRange(top, top + kPatternSide);
    cv::GaussianBlur(pattern.rowRange(top, top + kPatternSide), map, {5, 5}, kSmoothing, kSmoothing,
                     cv::BORDER_REFLECT | cv::BORDER_ISOLATED);
    cv::log(map / mean + kRarest, map);
    map -= cv::mean(map);
    DiscountLongEdges(top / kPatternSide, map);
  }
  // With a fixed length, clutter excites every model about equally, so one threshold serves them all.
  constexpr double kLength = 0.72;
  const double length = cv::norm(weights);
  if (length < 1) return {};
  cv::Mat1s whole;
  weights.convertTo(whole, CV_16S, RankOrderModel::kUnitPotential * kLength / length);
  return {whole.begin(), whole.end()};
}

}  // namespace

absl::Status RankOrderTrainer::Add(const cv::Mat1b& picture, const Face& face) {
  FOVEA_RETURN_IF_ERROR(CheckTrainingFace(face, picture.size()));
  constexpr float kReach = 30;  // In neurons: as far as anything affects a feature.
  const float scale = rank_order::kFaceSpan / rank_order::SpanOf(face);
  const cv::Point2f middle = MiddleOfFeatures(face), reach(kReach / scale, kReach / scale);
  const cv::Rect around = cv::Rect(cv::Point(middle - reach), cv::Point(middle + reach)) & cv::Rect({}, picture.size());
  const cv::Mat1b view = rank_order::AtScale(picture(around), {scale, scale});
  const cv::Size2f from = around.size(), to = view.size();
  const Face seen = MoveFace(MoveFace(face, {1, 1}, -around.tl()), {to.width / from.width, to.height / from.height});
  AddView(view, seen);
  cv::Mat1b mirrored;
  cv::flip(view, mirrored, 1);
  AddView(mirrored, MirrorImage(seen, to.width));
  ++faces_;
  return absl::OkStatus();
}

void RankOrderTrainer::AddView(const cv::Mat1b& view, const Face& face) {
  const rank_order::Spikes spikes =
      rank_order::FireOrientations(rank_order::FireRetina(view, RankOrderDetector::kDefaultLastLatency), view.size());
  const cv::Point2f middle = MiddleOfFeatures(face);
  for (int feature = 0; const cv::Point2f place : rank_order::FeaturesOf(face)) {
    const cv::Rect field(cv::Point(place) - cv::Point(kPatternSide / 2, kPatternSide / 2),
                         cv::Size(kPatternSide, kPatternSide));
    std::vector<double>& pattern = patterns_[feature];
    pattern.resize(RankOrderModel::kWeights);
    double sensitivity = 1;
    for (const rank_order::Spike& spike : spikes) {
      if (!field.contains({spike.x, spike.y})) continue;
      pattern[(spike.map * kPatternSide + spike.y - field.y) * kPatternSide + spike.x - field.x] += sensitivity;
      sensitivity *= rank_order::kFeatureModulation;
    }
    offsets_[feature++] += cv::Point2d(place - middle);
  }
  box_ += cv::Vec4d(face.box.x - middle.x - 0.5, face.box.y - middle.y - 0.5, face.box.width, face.box.height);
}

void RankOrderTrainer::Merge(const RankOrderTrainer& other) {
  if (other.faces_ == 0) return;
  for (int i = 0; i < RankOrderModel::kFeatures; ++i) {
    patterns_[i].resize(RankOrderModel::kWeights);
    std::ranges::transform(patterns_[i], other.patterns_[i], patterns_[i].begin(), std::plus());
    offsets_[i] += other.offsets_[i];
  }
  box_ += other.box_;
  faces_ += other.faces_;
}

absl::StatusOr<RankOrderModel> RankOrderTrainer::Finish() const {
  constexpr auto kCode = absl::StatusCode::kFailedPrecondition;
  if (faces_ == 0) return Error(kCode, "there is no face to learn from; each needs its box, both eyes and the mouth");
  const double views = 2 * static_cast<double>(faces_);
  const cv::Vec4f box = box_ / views;
  RankOrderModel model{.box = {box[0], box[1], box[2], box[3]}};
  for (int i = 0; i < RankOrderModel::kFeatures; ++i) {
    const cv::Mat sums = cv::Mat(patterns_[i]).reshape(1, RankOrderModel::kOrientations * kPatternSide);
    model.features[i] = {offsets_[i] / views, WeightsOfPattern(sums / views)};
    if (model.features[i].weights.empty())
      return Error(kCode, "the pictures show no pattern at the eyes or the mouth; check that the labels fit them");
  }
  FOVEA_RETURN_IF_ERROR(model.Validate());
  return model;
}

}  // namespace fovea
