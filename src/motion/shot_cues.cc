#include "src/motion/shot_cues.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include <opencv2/core.hpp>

#include "src/motion/patch_flow.h"

namespace fovea::shots {
namespace {

// Appends cues as bytes. An amount of `scale` comes out halfway to the largest.
class CueWriter {
 public:
  explicit CueWriter(uint8_t* first) : next_(first) {}

  void Share(float share) { *next_++ = static_cast<uint8_t>(255 * std::min(std::max(share, 0.0F), 1.0F)); }
  void Cosine(float cosine) { Share(0.5F + 0.5F * cosine); }
  void Amount(float amount, float scale) { Share(std::abs(amount) / (std::abs(amount) + scale)); }
  void Signed(float amount, float scale) { Cosine(amount / (std::abs(amount) + scale)); }

 private:
  uint8_t* next_;
};

constexpr int kArea = kSide * kSide;
using Samples = std::array<int16_t, kArea>;

inline Samples SamplesAt(const cv::Mat1b& luma, cv::Point corner) {
  const auto bytes = BlockAt<kSide, kSide>(luma, corner);
  Samples samples;
  for (int i = 0; i < kArea; ++i) samples[i] = bytes[i];
  return samples;
}

inline Samples Minus(Samples a, const Samples& b) {
  for (int i = 0; i < kArea; ++i) a[i] = static_cast<int16_t>(a[i] - b[i]);
  return a;
}

struct Signal {
  explicit Signal(const Samples& values = {}) : samples(values) {
    int16_t sum = 0;
    for (const int16_t value : samples) sum = static_cast<int16_t>(sum + value);
    mean = static_cast<float>(sum) / kArea;
  }

  Samples samples;
  float mean;
};

inline float Covariance(const Signal& a, const Signal& b) {
  int sum = 0;
  for (int i = 0; i < kArea; ++i) sum += a.samples[i] * b.samples[i];
  return static_cast<float>(sum) / kArea - a.mean * b.mean;
}

float RootOf(float square) { return std::sqrt(std::max(square, 0.0F)); }
float LengthOf(cv::Point2f vector) { return RootOf(vector.dot(vector)); }

cv::Point2f ColorAt(const Thumbnail& thumbnail, cv::Point corner) {
  constexpr int kCells = kSide / 2;
  cv::Point sum;
  for (int y = 0; y < kCells; ++y) {
    const cv::Vec2b* const row = &thumbnail.chroma(corner.y / 2 + y, corner.x / 2);
    for (int x = 0; x < kCells; ++x) sum += cv::Point(row[x][0], row[x][1]);
  }
  return cv::Point2f(sum) / (kCells * kCells) - cv::Point2f(128, 128);
}

// Compares one block with its matches in ever older pictures.
class BlockHistory {
 public:
  BlockHistory(const Thumbnail& now, cv::Point corner)
      : corner_(corner),
        block_(SamplesAt(now.luma, corner)),
        across_(Slope(now.luma, {1, 0})),
        down_(Slope(now.luma, {0, 1})),
        variance_(Covariance(block_, block_)),
        color_(ColorAt(now, corner)) {
    constexpr float kNoise = 4;
    const float both = Covariance(across_, down_);
    inverse_ = cv::Matx22f(Covariance(across_, across_) + kNoise, both, both, Covariance(down_, down_) + kNoise).inv();
  }

  float contrast() const { return RootOf(variance_); }

  // Three cues.
  void Describe(CueWriter& cues) const {
    cues.Share(block_.mean / 255);
    cues.Amount(contrast(), 12);
    cues.Amount(LengthOf(color_), 15);
  }

  // Nine cues. Returns the shift, to a fraction of a pixel.
  cv::Point2f Compare(const Thumbnail& earlier, const BlockMatch& match, CueWriter& cues) {
    const Signal old(SamplesAt(earlier.luma, corner_ + match.shift));
    const Signal change(Minus(block_.samples, old.samples));
    const float old_variance = Covariance(old, old), old_contrast = RootOf(old_variance);
    const float change_variance = Covariance(change, change);
    // Motion by a fraction of a pixel explains the part of the change that is like the slopes.
    const cv::Vec2f along(Covariance(change, across_), Covariance(change, down_));
    const cv::Vec2f fraction = inverse_ * along;
    const float unexplained = change_variance - along.dot(fraction);
    const cv::Point2f tint = color_ - ColorAt(earlier, corner_ + match.shift);
    const cv::Point3f drift(change.mean, 2 * tint.x, 2 * tint.y);
    const cv::Point2f shift = cv::Point2f(match.shift) + cv::Point2f(std::clamp(2 * fraction[0], -1.0F, 1.0F),
                                                                     std::clamp(2 * fraction[1], -1.0F, 1.0F));
    cues.Share(match.mismatch);
    cues.Amount(1 - ((variance_ + old_variance - change_variance) / 2 + 1) / (contrast() * old_contrast + 1), 0.3F);
    cues.Signed((contrast() - old_contrast) / (contrast() + old_contrast + 2), 0.15F);
    cues.Signed(change.mean, 12);
    cues.Amount(LengthOf(tint), 4);
    cues.Amount(LengthOf(shift), 3);
    cues.Amount(RootOf(unexplained), 8);
    if (std::exchange(first_, false)) {
      const Signal in_place(Minus(block_.samples, SamplesAt(earlier.luma, corner_)));
      cues.Amount(RootOf(Covariance(in_place, in_place)), 6);
      cues.Amount(RootOf(unexplained) / (contrast() + old_contrast + 2), 0.15F);
    } else {
      // In a dissolve, the change up to the later of two pictures goes on in the same direction after it.
      const float shared = Covariance(change, later_.change) - fraction.dot(later_.along);
      const float before = unexplained - 2 * shared + later_.unexplained;
      cues.Cosine((shared - later_.unexplained) / (RootOf(before * later_.unexplained) + 0.5F));
      const cv::Point3f early = drift - later_.drift;
      cues.Cosine(early.dot(later_.drift) / (RootOf(early.dot(early) * later_.drift.dot(later_.drift)) + 2));
    }
    later_ = {change, along, unexplained, drift};
    return shift;
  }

 private:
  struct Comparison {
    Signal change{};
    cv::Vec2f along;
    float unexplained = 0;
    cv::Point3f drift;
  };

  // Twice the gradient.
  Signal Slope(const cv::Mat1b& luma, cv::Point way) const {
    return Signal(Minus(SamplesAt(luma, corner_ + way), SamplesAt(luma, corner_ - way)));
  }

  const cv::Point corner_;
  const Signal block_, across_, down_;
  const float variance_;
  const cv::Point2f color_;
  cv::Matx22f inverse_;
  bool first_ = true;
  Comparison later_;
};

// The shifts of the blocks that have something to follow.
class ShiftVotes {
 public:
  void Add(cv::Point2f shift) {
    x_[count_] = shift.x;
    y_[count_++] = shift.y;
  }

  cv::Point2f Median() { return {MedianOf(x_), MedianOf(y_)}; }

 private:
  float MedianOf(std::array<float, kBlocks>& values) const {
    std::nth_element(values.begin(), values.begin() + count_ / 2, values.begin() + count_);
    return values[count_ / 2];
  }

  std::array<float, kBlocks> x_{}, y_{};
  int count_ = 0;
};

// Five cues on the line at the peak of a profile. `camera` is the picture's shift across it.
void FollowLine(std::span<const float> profile, float camera, CueMeter::Line& line, CueWriter& cues) {
  const auto size = static_cast<float>(profile.size());
  const float peak = std::ranges::max(profile), mean = std::reduce(profile.begin(), profile.end()) / size;
  float weights = 1e-6F, moment = 0;
  for (size_t i = 0; i < profile.size(); ++i) {
    const float weight = std::max(profile[i] - (0.7F * peak + 0.3F * mean), 0.0F);
    weights += weight;
    moment += weight * (static_cast<float>(i) - (size - 1) / 2);
  }
  const float place = moment / weights, step = place - line.place;
  cues.Share(peak - mean);
  cues.Share(2 * std::abs(place) / size);
  cues.Amount(step, 3);
  cues.Amount(step - line.step, 2);
  cues.Amount(step + camera, 2);
  line = {place, step};
}

// Twenty cues: on straight edges that were not there in `recent`, and on lines whose pixels have just changed.
void FollowLines(const Thumbnail& now, const Thumbnail& previous, const Thumbnail& recent, cv::Point2f camera,
                 std::array<CueMeter::Line, 4>& lines, CueWriter& cues) {
  constexpr int kClearChange = 20;
  std::array<float, kWidth> columns{};
  std::array<float, kHeight> rows{};
  std::ranges::transform(now.column_edges, recent.column_edges, columns.begin(), std::minus());
  std::ranges::transform(now.row_edges, recent.row_edges, rows.begin(), std::minus());
  FollowLine(columns, camera.x, lines[0], cues);
  FollowLine(rows, camera.y, lines[1], cues);
  columns = {};
  for (int y = 0; y < kHeight; ++y) {
    const cv::Point start(Thumbnail::kMargin, Thumbnail::kMargin + y);
    const uint8_t *const after = &now.luma(start), *const before = &previous.luma(start);
    int sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int x = 0; x < kWidth; ++x) {
      const int change = std::abs(after[x] - before[x]), counted = change < kClearChange ? change : kClearChange;
      columns[x] += static_cast<float>(counted) * (1.0F / (kClearChange * kHeight));
      sum += counted;
    }
    rows[y] = static_cast<float>(sum) / (kClearChange * kWidth);
  }
  FollowLine(columns, camera.x, lines[2], cues);
  FollowLine(rows, camera.y, lines[3], cues);
}

float HistogramDistance(const Thumbnail& a, const Thumbnail& b) {
  int sum = 0;
  for (size_t i = 0; i < a.histogram.size(); ++i) sum += std::abs(a.histogram[i] - b.histogram[i]);
  return 2 * static_cast<float>(sum) / (kWidth * kHeight);
}

}  // namespace

Cues CueMeter::Measure(const cv::Mat3b& view, double seconds) {
  constexpr float kContrastToFollow = 3;
  Thumbnail now(view, seconds);
  if (past_.empty()) past_.push_back(now);
  const Thumbnail& previous = past_.back();
  std::array<const Thumbnail*, kLags.size()> earlier{};
  std::array<BlockMatches, kLags.size()> matches;
  for (size_t lag = 0; lag < kLags.size(); ++lag) {
    earlier[lag] = &Aged(kLags[lag], seconds);
    const cv::Point2f camera = previous.camera + shift_ - earlier[lag]->camera;
    matches[lag] = MatchBlocks(now, *earlier[lag], camera, matches[std::max<size_t>(lag, 1) - 1]);
  }

  Cues cues{};
  std::array<ShiftVotes, kLags.size()> votes;
  for (int block = 0; block < kBlocks; ++block) {
    CueWriter writer(cues.blocks[block].data());
    BlockHistory history(now, CornerOf(block));
    history.Describe(writer);
    for (size_t lag = 0; lag < kLags.size(); ++lag) {
      const cv::Point2f shift = history.Compare(*earlier[lag], matches[lag][block], writer);
      if (history.contrast() > kContrastToFollow) votes[lag].Add(shift);
    }
  }

  CueWriter writer(cues.picture.data());
  const cv::Point2f last_shift = std::exchange(shift_, votes[0].Median());
  now.camera = previous.camera + shift_;
  for (size_t lag = 0; lag < kLags.size(); ++lag) {
    const cv::Point2f path = now.camera - earlier[lag]->camera;
    const float usual_age = std::max(static_cast<float>(kLags[lag]), 0.04F);
    writer.Amount(static_cast<float>(seconds - earlier[lag]->seconds), usual_age);
    writer.Amount(path.x, 50 * usual_age);
    writer.Amount(path.y, 30 * usual_age);
    writer.Amount(LengthOf(votes[lag].Median()), 3);
    writer.Share(HistogramDistance(now, *earlier[lag]));
    writer.Amount(static_cast<float>(cv::norm(now.luma, earlier[lag]->luma, cv::NORM_L1)) / (kWidth * kHeight), 20);
  }
  FollowLines(now, previous, *earlier[1], shift_, lines_, writer);
  cv::Scalar mean, deviation;
  cv::meanStdDev(now.Inside(), mean, deviation);
  const auto contrast = static_cast<float>(deviation[0]);
  most_contrast_ = std::max(most_contrast_, contrast);
  writer.Share(static_cast<float>(mean[0]) / 255);
  writer.Share(contrast / 100);
  writer.Amount(contrast, 5);
  writer.Share(most_contrast_ / 20);  // A stream that opens with a fade has no shot before it.
  writer.Amount(LengthOf(shift_ - last_shift), 1);
  writer.Amount(std::min(std::abs(shift_.x), std::abs(shift_.y)), 0.3F);  // A slide keeps to one axis.
  Remember(std::move(now));
  return cues;
}

// But for the lag 0, it is older than the frame before if there is such a one.
const Thumbnail& CueMeter::Aged(double lag, double now) const {
  if (lag == 0 || past_.size() == 1) return past_.back();
  return *std::ranges::min_element(past_.begin(), past_.end() - 1, {},
                                   [&](const Thumbnail& past) { return std::abs(now - past.seconds - lag); });
}

void CueMeter::Remember(Thumbnail thumbnail) {
  constexpr double kGapSeconds = 0.04, kGapPerAge = 0.35;
  const double now = thumbnail.seconds;
  past_.push_back(std::move(thumbnail));
  for (size_t i = past_.size() - 2; i > 0; --i) {
    if (past_[i + 1].seconds - past_[i - 1].seconds < kGapSeconds + kGapPerAge * (now - past_[i].seconds)) {
      past_.erase(past_.begin() + static_cast<ptrdiff_t>(i));
    }
  }
  while (past_.size() > kMaxThumbnails || (past_.size() > 2 && now - past_[1].seconds > kLags.back())) {
    past_.erase(past_.begin());
  }
  // Only differences count, and a float would lose them in a pan that lasts for days.
  const cv::Point2f origin = past_.back().camera;
  for (Thumbnail& past : past_) past.camera -= origin;
}

}  // namespace fovea::shots
