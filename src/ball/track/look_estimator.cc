#include "src/ball/track/look_estimator.h"

#include <vector>

#include <opencv2/imgproc.hpp>

#include "src/ball/track/colour_model.h"

namespace fovea {
namespace {

constexpr int kDiscRadius = 9;  // In samples.
constexpr float kDiscShare = 0.8F;

struct DiscSample {
  cv::Point at;  // From the middle.
  cv::Vec3f colour;
};

// Colours that shading hardly changes: chroma over brightness, and log brightness less its trend across the ball.
std::vector<cv::Vec3f> WithoutShading(const std::vector<DiscSample>& samples) {
  std::vector<cv::Vec3f> colours;
  for (const auto& [at, colour] : samples) {
    const float light = colour[0] + 10;
    colours.emplace_back(0.6F * std::log(light), (colour[1] - 128) / light, (colour[2] - 128) / light);
  }
  // These three trends are orthogonal over a disc, so each can be removed by itself.
  const auto remove = [&](const auto& trend) {
    float product = 0, squares = 0, mean = 0;
    for (const DiscSample& sample : samples) mean += trend(sample.at) / static_cast<float>(samples.size());
    for (size_t i = 0; i < samples.size(); ++i) {
      const float value = trend(samples[i].at) - mean;
      product += value * colours[i][0], squares += value * value;
    }
    for (size_t i = 0; i < samples.size(); ++i) colours[i][0] -= (trend(samples[i].at) - mean) * product / squares;
  };
  remove([](cv::Point2f at) { return at.x; });
  remove([](cv::Point2f at) { return at.y; });
  remove([](cv::Point2f at) { return at.dot(at); });
  return colours;
}

// The mean colour of one cluster's samples, without those that blur has mixed with the other cluster.
cv::Vec3f PureColour(const std::vector<DiscSample>& samples, const std::vector<cv::Vec3f>& unshaded,
                     const TwoColours& two, int side) {
  cv::Vec3f sum;
  float count = 0;
  const cv::Vec3f away = two.means[side] - two.means[1 - side];
  for (size_t i = 0; i < samples.size(); ++i) {
    if ((unshaded[i] - two.means[side]).dot(away) > -1e-4F) sum += samples[i].colour, ++count;
  }
  return sum / std::max(count, 1.F);
}

// A stripe crosses most of the ball's disc, and a dot does not. A single dot is a highlight.
BallPattern PatternOf(const cv::Mat1b& marks) {
  cv::Mat1i labels;
  std::vector<EllipseMoments> parts(cv::connectedComponents(marks, labels, 4));
  ForPixels({{}, marks.size()}, 1, [&](cv::Point p) { parts[labels(p)].Add(p, 1); });
  int dots = 0;
  for (const EllipseMoments& part : std::span(parts).subspan(1)) {
    if (part.Fit(1).length > 0.85F * kDiscRadius) return BallPattern::kStriped;
    dots += part.total() >= 3 ? 1 : 0;
  }
  return dots > 1 ? BallPattern::kDotted : BallPattern::kPlain;
}

float Colourfulness(cv::Vec3f colour) { return std::hypot(colour[1] - 128, colour[2] - 128); }

BallLook::Rgb ToRgb(cv::Vec3f colour) {
  const cv::Vec3b rgb = OpponentsToRgb(colour);
  return {rgb[0], rgb[1], rgb[2]};
}

}  // namespace

void LookEstimator::Add(const ColourPlanes& picture, const Ellipse& ball) {
  constexpr float kMinMarkContrast = 0.24F;
  constexpr float kMinMarkShare = 0.07F;  // Less is a highlight or a logo.
  constexpr float kMinPatternRadius = 4.5F;
  const Ellipse disc{ball.centre, kDiscShare * ball.radius, kDiscShare * ball.radius};
  const cv::Point middle(kDiscRadius, kDiscRadius);
  std::vector<DiscSample> samples;
  ForPixels({-middle, middle + cv::Point(1, 1)}, 1, [&](cv::Point at) {
    if (at.dot(at) > kDiscRadius * kDiscRadius) return;
    samples.push_back({at, picture.Interpolated(disc.At(cv::Point2f(at) / kDiscRadius))});
  });
  const std::vector<cv::Vec3f> unshaded = WithoutShading(samples);
  const TwoColours two = TwoColours::Of(unshaded);
  cv::Vec3f sum;
  std::array<float, 2> counts = {};
  for (size_t i = 0; i < samples.size(); ++i) sum += samples[i].colour, ++counts[two.Nearer(unshaded[i])];

  const float blur = std::max(0.F, ball.length / ball.radius - 1) / 0.1F, weight = 1 / (1 + blur * blur * blur);
  const auto total = static_cast<float>(samples.size());
  views_ += weight, overall_ += weight * sum / total;
  if (ball.radius < kMinPatternRadius || std::min(counts[0], counts[1]) < kMinMarkShare * total ||
      cv::norm(two.means[0] - two.means[1]) < kMinMarkContrast) {
    return;
  }

  const int fewer = counts[1] < counts[0] ? 1 : 0;
  cv::Mat1b marks = cv::Mat1b::zeros(2 * kDiscRadius + 1, 2 * kDiscRadius + 1);
  for (size_t i = 0; i < samples.size(); ++i) marks(samples[i].at + middle) = two.Nearer(unshaded[i]) == fewer ? 1 : 0;
  const BallPattern pattern = PatternOf(marks);
  if (pattern == BallPattern::kPlain) return;
  // As a ball turns, either colour may show more. Each is matched to the sum that it resembles.
  const std::array colours = {PureColour(samples, unshaded, two, 0), PureColour(samples, unshaded, two, 1)};
  const bool swapped = (colours[fewer] - colours[1 - fewer]).dot(marks_ - ground_) < 0;
  const int mark = swapped ? 1 - fewer : fewer;
  marked_ += weight;
  ground_ += weight * colours[1 - mark];
  marks_ += weight * colours[mark];
  share_ += weight * counts[mark] / total;
  striped_ += pattern == BallPattern::kStriped ? weight : 0;
}

std::optional<BallLook> LookEstimator::look() const {
  if (views_ == 0) return std::nullopt;
  if (marked_ < 0.4F * views_) return BallLook{ToRgb(overall_ / views_), ToRgb(overall_ / views_)};
  BallLook look{ToRgb(ground_ / marked_), ToRgb(marks_ / marked_),
                striped_ > marked_ / 2 ? BallPattern::kStriped : BallPattern::kDotted, share_ / marked_};
  // Where both colours cover about half, the more saturated is the main one, so that the ball's rotation does not
  // decide.
  const float bias = Colourfulness(marks_ / marked_) - Colourfulness(ground_ / marked_);
  if (look.pattern_share > 0.5F - std::clamp(bias / 100, -0.15F, 0.15F))
    std::swap(look.colour, look.second_colour), look.pattern_share = 1 - look.pattern_share;
  return look;
}

}  // namespace fovea
