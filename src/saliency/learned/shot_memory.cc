#include "src/saliency/learned/shot_memory.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <opencv2/core.hpp>

namespace fovea::saliency {
namespace {

// A cell's traces: moving averages, each with a time constant of its own.
enum Trace {
  kLogit,
  kSlowLogit,
  kFace,
  kSpeed,
  kSlowSpeed,
  kSlowestSpeed,
  kChange,
  kSlowChange,
  kSlowestChange,
  kMouth,
  kSubject,
  kStrain,
  kKeyframeLogit,  // These four hold the latest keyframe's values.
  kKeyframeFace,
  kKeyframeMouth,
  kKeyframeSubject,
  kHeld,  // These four are not warped.
  kScreenSpeed,
  kScreenLogit,
  kScreenSubject,
  kTraceCount,  // Whole SIMD vectors.
};
constexpr std::array<double, kTraceCount> kTraceSeconds = {0.1, 0.8, 0.1, 0.12, 0.5, 2, 0.12, 0.5, 2,   0.1,
                                                           0.1, 0.4, 0,   0,    0,   0, 0.3,  0.3, 0.6, 1};
constexpr double kExtentSeconds = 0.5;

// The cues are the traces up to kSlowestChange, and then these.
enum Cue {
  kJustAfterCut = kSlowestChange + 1,
  kSoonAfterCut,
  kFromCenter,
  kAheadOfPan,
  kMeanSpeed,
  kSalientChange,
  kPanSpeed,
  kMouthCue,  // And the two traces after kMouth.
  kFaceShare = kMouthCue + 3,
  kHeldCue,  // And the three after kHeld.
  kCueCount = kHeldCue + 4,
};
static_assert(kMouthCue == ShotMemory::kMotionCues);

// Speeds and changes go through x / (x + half), so that no burst drowns the rest.
constexpr float kHalfSpeed = 4;  // Cells a second.
constexpr float kHalfStrain = 3;
constexpr float kHalfScreenSpeed = 8;
constexpr float kHalfChange = 60;  // Gray levels a second.
constexpr float kHalfPan = 8;

constexpr float kLowestLogit = -7;
constexpr float kLevelsInLogit = 20;

// The flow is measured against the background, and falls short on what a fast camera follows. That stays in place.
float ShareInPlace(float held) { return std::clamp(2 * held - 0.3F, 0.F, 1.F); }

}  // namespace

ShotMemory::ShotMemory(Kind kind, const Appearance* first, cv::Rect cells, double shot_seconds)
    : kind_(kind),
      cells_(cells.size(), Cell()),
      corner_(cells.tl()),
      extent_(cells.size()),
      shot_seconds_(shot_seconds) {
  for (int i = 0; first != nullptr && i < cells.area(); ++i) {
    Cell& cell = cells_(i);
    cell[kLogit] = cell[kSlowLogit] = cell[kScreenLogit] = cell[kKeyframeLogit] = first->logits(i);
    cell[kFace] = cell[kKeyframeFace] = first->faces(i);
    cell[kMouth] = cell[kKeyframeMouth] = first->mouths(i);
    cell[kSubject] = cell[kScreenSubject] = cell[kKeyframeSubject] = first->subjects(i);
  }
}

ShotMemory ShotMemory::Within(cv::Rect cells) const {
  const cv::Rect before(corner_, cells_.size()), kept = before & cells;
  if (cells == before) return *this;
  double lowest = 0;
  cv::minMaxIdx(Logits(), &lowest);
  Cell blank;
  blank[kLogit] = blank[kSlowLogit] = blank[kScreenLogit] = blank[kKeyframeLogit] = static_cast<float>(lowest);
  ShotMemory other = *this;
  other.corner_ = cells.tl();
  other.cells_ = cv::Mat_<Cell>(cells.size());
  std::fill_n(other.cells_[0], cells.area(), blank);
  cells_(kept - corner_).copyTo(other.cells_(kept - cells.tl()));
  return other;
}

ShotMemory ShotMemory::After(double seconds, const LocalMotion& motion, const Appearance* fresh) const {
  ShotMemory next = *this;
  next.cells_ = cv::Mat_<Cell>(cells_.size());
  next.seconds_ += seconds;
  next.shot_seconds_ += seconds;
  // While a trace is younger than its time constant, it is the plain mean so far.
  const auto share = [&](double memory) {
    return static_cast<float>(std::max(1 - std::exp(-seconds / memory), seconds / next.seconds_));
  };
  Cell shares;
  for (int trace = 0; trace < kTraceCount; ++trace)
    shares[trace] = kTraceSeconds[trace] > 0 ? share(kTraceSeconds[trace]) : 1;
  const auto step = static_cast<float>(seconds);
  next.pan_ += share(kTraceSeconds[kSlowSpeed]) * (motion.pan / step - pan_);
  next.extent_ += (cv::Size2f(cells_.size()) - extent_) * share(kExtentSeconds);

  const cv::Point2f last(static_cast<float>(cells_.cols - 1), static_cast<float>(cells_.rows - 1));
  const int columns = cells_.cols;
  // A row takes three passes, since a SIMD vector that is read right after its lanes were written has to wait for them.
  std::vector<std::array<float, kTraceCount>> now(columns);
  for (int y = 0; y < cells_.rows; ++y) {
    Cell* const row = next.cells_[y];
    const cv::Point start = corner_ + cv::Point(0, y);
    const cv::Vec2f* origins = &motion.origin(start);
    for (int x = 0; x < columns; ++x) {
      const float* const here = cells_(y, x).val;
      cv::Point2f origin = cv::Point2f(origins[x]) - cv::Point2f(corner_);
      if (kind_ == Kind::kMotionAndSubjects)
        origin += (cv::Point2f(cv::Point(x, y)) - origin) * ShareInPlace(here[kHeld]);
      const float u = std::clamp(origin.x, 0.F, last.x), v = std::clamp(origin.y, 0.F, last.y);
      const int left = std::min(static_cast<int>(u), columns - 2), top = std::min(static_cast<int>(v), cells_.rows - 2);
      const float right = u - static_cast<float>(left), below = v - static_cast<float>(top);
      const float *upper = cells_(top, left).val, *lower = cells_(top + 1, left).val;
      float* const carried = row[x].val;
#pragma omp simd
      for (int i = 0; i < kHeld; ++i) {
        const float a = upper[i] + right * (upper[i + kTraceCount] - upper[i]);
        const float b = lower[i] + right * (lower[i + kTraceCount] - lower[i]);
        carried[i] = a + below * (b - a);
      }
      std::copy(here + kHeld, here + kTraceCount, carried + kHeld);
    }
    const float *speeds = &motion.speed(start), *changes = &motion.change(start), *strains = &motion.strain(start);
    const float *screen_speeds = &motion.screen_speed(start), *held = &motion.held(start);
    for (int x = 0; x < columns; ++x) {
      const float logit = fresh != nullptr ? fresh->logits(y, x) : row[x][kKeyframeLogit];
      const float face = fresh != nullptr ? fresh->faces(y, x) : row[x][kKeyframeFace];
      const float mouth = fresh != nullptr ? fresh->mouths(y, x) : row[x][kKeyframeMouth];
      const float subject = fresh != nullptr ? fresh->subjects(y, x) : row[x][kKeyframeSubject];
      const float speed = speeds[x] / (speeds[x] + kHalfSpeed * step);
      const float change = changes[x] / (changes[x] + kHalfChange * step);
      const float strain = strains[x] / (strains[x] + kHalfStrain * step);
      const float screen_speed = screen_speeds[x] / (screen_speeds[x] + kHalfScreenSpeed * step);
      now[x] = {logit,   logit,  face,  speed, speed, speed,   change,  change,       change, mouth,
                subject, strain, logit, face,  mouth, subject, held[x], screen_speed, logit,  subject};
    }
    for (int x = 0; x < columns; ++x) {
      float* const traces = row[x].val;
#pragma omp simd
      for (int i = 0; i < kTraceCount; ++i) traces[i] += shares.val[i] * (now[x][i] - traces[i]);
    }
  }
  return next;
}

Map ShotMemory::Plane(int trace) const {
  Map plane(cells_.size());
  std::ranges::transform(cells_[0], cells_[0] + cells_.total(), plane[0],
                         [=](const Cell& cell) { return cell[trace]; });
  return plane;
}

Map ShotMemory::Logits() const { return Plane(kLogit); }
Map ShotMemory::Faces() const { return Plane(kFace); }
Map ShotMemory::Mouths() const { return Plane(kMouth); }
Map ShotMemory::Speeds() const { return Plane(kSlowSpeed); }

cv::Mat ShotMemory::Cues() const {
  Map density;
  cv::exp(Logits(), density);
  float speed = 0, change = 0, faces = 0, mass = 0;
  const auto count = static_cast<int>(cells_.total());
  for (int i = 0; i < count; ++i) {
    const Cell& cell = cells_[0][i];
    speed += cell[kSlowSpeed];
    change += density[0][i] * cell[kSlowChange];
    faces += density[0][i] * cell[kFace];
    mass += density[0][i];
  }
  const auto pan_speed = static_cast<float>(cv::norm(pan_));
  const cv::Point2f ahead = -90 * pan_ / (pan_speed + kHalfPan);

  // Each cue is gain * trace + offset.
  std::array<float, kCueCount> gains{}, offsets{};
  std::fill_n(gains.begin(), kJustAfterCut, 255);
  std::fill(gains.begin() + kMouthCue, gains.end(), 255);
  gains[kFaceShare] = 0;
  for (const int logit : {int{kLogit}, int{kSlowLogit}, int{kHeldCue} + (kScreenLogit - kHeld)}) {
    gains[logit] = kLevelsInLogit;
    offsets[logit] = -kLowestLogit * kLevelsInLogit;
  }
  gains[kHeldCue] = offsets[kHeldCue] = 127.5F;
  offsets[kFaceShare] = 255 * faces / mass;
  offsets[kJustAfterCut] = static_cast<float>(255 * std::exp(-shot_seconds_ / 0.5));
  offsets[kSoonAfterCut] = static_cast<float>(255 * std::exp(-shot_seconds_ / 2));
  offsets[kMeanSpeed] = 255 * speed / static_cast<float>(count);
  offsets[kSalientChange] = 255 * change / mass;
  offsets[kPanSpeed] = 255 * pan_speed / (pan_speed + kHalfPan);

  constexpr int kStride = 8;
  const auto padded = [](int cells) { return cv::divUp(cells, kStride) * kStride; };
  const int cue_count = kind_ == Kind::kMotion ? kMotionCues : int{kCueCount};
  cv::Mat cues = cv::Mat::zeros(padded(cells_.rows), padded(cells_.cols), CV_8UC(cue_count));
  const cv::Point2f cell_size(2 / extent_.width, 2 / extent_.height);
  const cv::Point2f centre = cv::Point2f(cv::Point(cells_.cols - 1, cells_.rows - 1)) / 2;
  std::vector<float> row(static_cast<size_t>(cells_.cols) * cue_count);
  for (int y = 0; y < cells_.rows; ++y) {
    const Cell* cells = cells_[y];
    for (int x = 0, columns = cells_.cols; x < columns; ++x) {
      float* const levels = &row[static_cast<size_t>(x) * cue_count];
      // In whole SIMD vectors. A cue that is no trace has a gain of 0.
      const auto fill = [&](int cue, int trace, int length) {
#pragma omp simd
        for (int i = 0; i < length; ++i) levels[cue + i] = offsets[cue + i] + gains[cue + i] * cells[x].val[trace + i];
      };
      fill(0, kLogit, kMotionCues);
      if (cue_count > kMotionCues) {
        fill(kMouthCue, kMouth, 4);
        fill(kHeldCue, kHeld, 4);
      }
      const cv::Point2f place((static_cast<float>(x) - centre.x) * cell_size.x,
                              (static_cast<float>(y) - centre.y) * cell_size.y);
      levels[kFromCenter] = 127 * place.dot(place);
      levels[kAheadOfPan] = 128 + place.dot(ahead);
    }
    cv::Mat(1, cells_.cols, CV_32FC(cue_count), row.data()).convertTo(cues(cv::Rect(0, y, cells_.cols, 1)), CV_8U);
  }
  return cues;
}

}  // namespace fovea::saliency
