#include "src/talk/mouth_meter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/talk/face_patch.h"

namespace fovea {
namespace talk {
namespace {

// Gaussian weights on a patch, which sum to 1.
class Window {
 public:
  Window(cv::Point2f middle, float sigma_across, float sigma_down)
      : across_(Bell<kPatchColumns>(middle.x, sigma_across)), down_(Bell<kPatchRows>(middle.y, sigma_down)) {}

  float Mean(const Patch& cells) const { return down_.dot(cells.matrix().lazyProduct(across_)); }

  // The centre of mass of cells that are above 0.
  cv::Point2f Centroid(const Patch& cells) const {
    const Weights<kPatchColumns> columns = cells.matrix().transpose().lazyProduct(down_).cwiseProduct(across_);
    const Weights<kPatchRows> rows = cells.matrix().lazyProduct(across_).cwiseProduct(down_);
    return cv::Point2f(columns.dot(Places<kPatchColumns>()), rows.dot(Places<kPatchRows>())) / rows.sum();
  }

 private:
  template <int Cells>
  using Weights = Eigen::Matrix<float, Cells, 1>;

  template <int Cells>
  static Weights<Cells> Places() {
    return Weights<Cells>::LinSpaced(0, Cells - 1);
  }

  template <int Cells>
  static Weights<Cells> Bell(float middle, float sigma) {
    constexpr float kLeastExponent = -20;  // Products of smaller weights would be subnormal, and slow.
    const Weights<Cells> bell = (((Places<Cells>().array() - middle) / sigma).square() / -2).max(kLeastExponent).exp();
    return bell / bell.sum();
  }

  Weights<kPatchColumns> across_;
  Weights<kPatchRows> down_;
};

const cv::Point2f kLandmark(kMouthColumn, kMouthRow);

// Gives both a mean of 0, and divides them by the face's contrast.
void Standardize(Patch& before, Patch& after) {
  static const Window face(kLandmark - cv::Point2f(0, 5), 9, 10);
  const float mean = face.Mean(after);
  before -= face.Mean(before);
  after -= mean;
  const float gain = 1 / (0.5F * std::sqrt(face.Mean(after.square())) + 0.12F * mean + 2);
  before *= gain;
  after *= gain;
}

// Dense optical flow, by one step of Lucas and Kanade.
struct Flow {
  Flow(const Patch& mean, const Patch& change) {
    constexpr float kDamping = 0.002F;
    constexpr std::array kTaps = {1 / 15.F, 2 / 15.F, 3 / 15.F, 3 / 15.F, 3 / 15.F, 2 / 15.F, 1 / 15.F};
    const auto around = [&](const Patch& cells) { return Smoothed(cells, kTaps); };
    const Patch x = SlopeAcross(mean), y = SlopeDown(mean);
    const Patch xx = around(x * x) + kDamping, xy = around(x * y), yy = around(y * y) + kDamping;
    const Patch xt = around(x * change), yt = around(y * change), scale = (xy * xy - xx * yy).inverse();
    right = (yy * xt - xy * yt) * scale;
    down = (xx * yt - xy * xt) * scale;
    unexplained = (change + x * right + y * down).abs();
  }

  Patch right, down;
  Patch unexplained;  // The change that is no movement: teeth and the gap between the lips come and go.
};

// A landmark can be a lip's height off, and more on a profile. The lips are where the face keeps changing.
cv::Point2f FindLips(const Patch& unexplained, std::vector<float>& state) {
  constexpr float kRate = 0.05F, kNoise = 0.001F, kFloor = 0.3F, kFarthest = 4;
  const cv::Point2f usual = kLandmark + cv::Point2f(0, 1.5F);
  static const Window face(kLandmark - cv::Point2f(0, 3), 9, 10), near(usual, 6, 5);
  state.resize(Patch::SizeAtCompileTime);
  Eigen::Map<Patch> activity(state.data());
  const Patch energy = unexplained.square() + kNoise / 100;
  activity += kRate * (energy / (face.Mean(energy) + kNoise) - activity);
  const cv::Point2f off = near.Centroid(activity.square() + kFloor) - usual;
  return usual + cv::Point2f(std::clamp(off.x, -kFarthest, kFarthest), std::clamp(off.y, -kFarthest, kFarthest));
}

MouthCues CuesBetween(const Patch& before, const Patch& after, float head_shift, std::vector<float>& activity) {
  const Patch mean = (before + after) / 2, change = after - before;
  const Flow flow(mean, change);
  const cv::Point2f middle = FindLips(flow.unexplained, activity);
  const auto at = [&](float x, float y, float across, float down) {
    return Window(middle + cv::Point2f(x, y), across, down);
  };
  const Window lips = at(0, 0, 4, 3.5F), mouth = at(0, 0, 6, 4.5F), left = at(-7, 0, 3, 3), right = at(7, 0, 3, 3);
  static const Window nose(kLandmark - cv::Point2f(0, 10), 8, 3.5F);

  std::array<float, 11> box;
  box.fill(1.F / box.size());
  const Patch skin = Smoothed(mean, box);
  const auto darker = [&](const Patch& cells, float by) { return lips.Mean((skin - cells - by).max(0)); };
  const auto edges = [&](const Patch& cells) { return lips.Mean(SlopeDown(cells).abs()); };
  const auto black = [&](const Patch& cells) { return lips.Mean((-1 - cells).max(0)); };
  const auto drop = [&](float y) { return at(0, y, 5, 1.8F).Mean(flow.down); };
  const Patch opening = SlopeDown(flow.down), stretch = opening.abs(), changed = change.abs();
  const Patch rising = flow.down.abs();

  const std::array cues = {
      drop(-3), drop(2), drop(5), drop(9), 10 * mouth.Mean(opening),
      right.Mean(flow.right) - left.Mean(flow.right),  // The mouth widens.
      (right.Mean(flow.down) + left.Mean(flow.down)) / 2, at(0, 4, 6, 4).Mean(flow.right), 2 * lips.Mean(change),
      4 * (darker(after, 0.2F) - darker(before, 0.2F)), 4 * (darker(after, 0.6F) - darker(before, 0.6F)),
      4 * (darker(after, -0.1F) - darker(before, -0.1F) + lips.Mean(change)),  // What is brighter than skin: teeth.
      4 * (edges(after) - edges(before)), 4 * (black(after) - black(before)),
      // The amounts.
      lips.Mean(changed), mouth.Mean(changed), nose.Mean(changed),
      (at(-13, 0, 2.5F, 5).Mean(changed) + at(13, 0, 2.5F, 5).Mean(changed)) / 2, lips.Mean(flow.unexplained),
      mouth.Mean(flow.unexplained), nose.Mean(flow.unexplained), 3 * mouth.Mean(stretch), 3 * nose.Mean(stretch),
      3 * mouth.Mean(SlopeAcross(flow.right).abs()), mouth.Mean(rising), nose.Mean(rising), head_shift / 5};
  static_assert(cues.size() == kMouthCues);
  return MouthCues(cues.data());
}

}  // namespace
}  // namespace talk

std::optional<MouthCues> MouthMeter::Measure(const Frame& frame, Detail detail, const Face& face) {
  constexpr float kMargin = 4;  // Cells, for the detector's corrections.
  const cv::Rect2f cells(-kMargin, -kMargin, talk::kPatchColumns + 2 * kMargin, talk::kPatchRows + 2 * kMargin);
  const cv::Matx33f placement = talk::PlacePatch(face);
  const cv::Point2f middle = (face.box.tl() + face.box.br()) / 2, back = earlier_middle_ - middle;
  const Cutout cutout(frame, detail, placement, cells, earlier_ ? &*earlier_ : nullptr);
  const std::optional<Cutout> earlier = std::exchange(earlier_, cutout);
  earlier_middle_ = middle;
  if (!earlier) return std::nullopt;

  talk::Patch after = talk::SamplePatch(cutout, placement);
  const cv::Matx33f aligned =
      talk::AlignHead(after, *earlier, cv::Matx33f(1, 0, back.x, 0, 1, back.y, 0, 0, 1) * placement);
  talk::Patch before = talk::SamplePatch(*earlier, aligned);
  talk::Standardize(before, after);
  const cv::Vec3f nose(talk::kMouthColumn, talk::kMouthRow - 10, 1);
  const double head_shift = cv::norm((aligned - placement) * nose) / std::hypot(placement(0, 0), placement(1, 0));
  return talk::CuesBetween(before, after, static_cast<float>(head_shift), activity_);
}

}  // namespace fovea
