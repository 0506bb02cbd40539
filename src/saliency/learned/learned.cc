#include "src/saliency/learned/learned.h"

#include <atomic>
#include <cmath>
#include <mutex>
#include <optional>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "src/motion/black_bars.h"
#include "src/saliency/learned/shot_memory.h"

namespace fovea {
namespace {

using MemoryKind = saliency::ShotMemory::Kind;

// The mean of the datasets' centre biases, as in training/gaze/viewing.py.
constexpr float kCenterBias = 1.5;
constexpr double kGazeScatter = 0.011;  // A share of the square root of the area.

// The video network has learned its datasets' centre bias. On an unseen dataset, this much more does best.
constexpr float kExtraCenterBiasOnVideo = 0.7F;

// In video, some viewers rest their eyes near the middle whatever it shows, and the others follow it more closely than
// they would a still. As in training/gaze/video.py. The first version has neither.
constexpr double kRestingShare = 0.25;
constexpr double kScatterOnVideo = 0.7;

constexpr double kUniformShare = 0.004;  // The share of gaze that is uniform.

float SquaredFromCenter(int cell, int cells, float extent) {
  const float distance = static_cast<float>(2 * cell + 1 - cells) / extent;
  return distance * distance;
}

// The logits with the video network's output blended in, by a `share` from 0 to 1. The output has half their
// resolution. It holds a gain and an offset, and after the first version also weights for faces and for mouths.
Map ApplyVideoOutput(const saliency::ShotMemory& memory, const cv::Mat& output, double share) {
  constexpr float kPartGain = 2;
  cv::Mat fine;
  cv::resize(output, fine, output.size() * 2);
  Map logits = memory.Logits();
  const Map faces = memory.Faces(), mouths = memory.Mouths();
  const int channels = fine.channels();
  for (int y = 0; y < logits.rows; ++y) {
    const auto* cell = fine.ptr<float>(y);
    for (int x = 0; x < logits.cols; ++x, cell += channels) {
      const float parts = channels > 2 ? cell[2] * faces(y, x) + cell[3] * mouths(y, x) : 0;
      logits(y, x) += static_cast<float>(share) * (cell[0] * logits(y, x) + cell[1] + kPartGain * parts);
    }
  }
  return logits;
}

// A Gaussian along one side, with a sum of 1.
std::vector<float> RestingGaze(int cells, float extent) {
  constexpr float kSigmaOverSide = 0.16F;
  std::vector<float> shares(cells);
  float sum = 0;
  for (int i = 0; i < cells; ++i) {
    shares[i] = std::exp(-SquaredFromCenter(i, cells, extent) / (8 * kSigmaOverSide * kSigmaOverSide));
    sum += shares[i];
  }
  for (float& share : shares) share /= sum;
  return shares;
}

void AddRestingGaze(float mass, cv::Size2f extent, Map map) {
  const std::vector<float> across = RestingGaze(map.cols, extent.width), down = RestingGaze(map.rows, extent.height);
  for (int y = 0; y < map.rows; ++y) {
    float* const row = map[y];
    const float row_mass = mass * down[y];
    const int columns = map.cols;
#pragma omp simd
    for (int x = 0; x < columns; ++x) row[x] += row_mass * across[x];
  }
}

// The saliency on a grid of `size`, with a peak of 1, from the logits of the cells `inside`. The centre bias is that of
// a picture of `extent` cells.
Map LearnedSaliency(const Map& logits, double video_share, MemoryKind kind, cv::Rect inside, cv::Size2f extent,
                    cv::Size size) {
  const float center_bias = kCenterBias + kExtraCenterBiasOnVideo * static_cast<float>(video_share);
  Map biased(logits.size());
  for (int y = 0; y < logits.rows; ++y) {
    const float down = SquaredFromCenter(y, logits.rows, extent.height);
    const float* from = logits[y];
    float* to = biased[y];
    for (int x = 0, columns = logits.cols; x < columns; ++x)
      to[x] = from[x] - center_bias * (down + SquaredFromCenter(x, columns, extent.width));
  }
  double peak = 0;
  cv::minMaxIdx(biased, nullptr, &peak);
  cv::exp(biased - peak, biased);

  Map map = Map::zeros(size);
  const double settled = kind == MemoryKind::kMotion ? 0 : video_share;
  const double scatter = kGazeScatter * std::lerp(1.0, kScatterOnVideo, settled);
  cv::GaussianBlur(biased, map(inside), {5, 5}, scatter * std::sqrt(extent.area()));
  if (const double resting = kRestingShare * settled; resting > 0)
    AddRestingGaze(static_cast<float>(cv::sum(biased)[0] * resting / (1 - resting)), extent, map(inside));
  const double floor = kUniformShare * cv::mean(map)[0];
  peak = cv::norm(map, cv::NORM_INF) + floor;
  map.convertTo(map, CV_32F, 1 / peak, floor / peak);
  return cv::min(map, 1);
}

// Faster video is processed on every second or third frame, so that motion is measured as it was in training.
constexpr double kMinStepSeconds = 0.028;
// After a longer gap, motion means nothing.
constexpr double kMaxStepSeconds = 1;
// A shot starts with the map of a still, and fades to the video network's in about this time.
constexpr double kFadeInSeconds = 0.1;
// Bounds the frames that are held by states whose maps nobody asks for.
constexpr int kMaxPendingStates = 32;

// Whether the flow alone can carry a keyframe's appearance on, for up to twice the usual time.
bool IsCalm(const cv::Mat1b& keyframe, const cv::Mat1b& now) {
  constexpr int kChangedLevels = 20;
  constexpr double kMaxChangedShare = 0.05;
  cv::Mat1b difference;
  cv::absdiff(keyframe, now, difference);
  return cv::countNonZero(difference > kChangedLevels) < kMaxChangedShare * now.size().area();
}

// One frame's state. The constructor runs in frame order, and only decides whether this is a keyframe. Gather() does
// the work that frames can do in parallel: the appearance network and the motion. The memory follows from the previous
// frame's, and is computed by the first thread that needs it. Without a model, the map is the motion alone.
class LearnedState : public TemporalSaliencyState {
 public:
  LearnedState(const LearnedGaze* model, std::shared_ptr<const Frame> frame, std::shared_ptr<const LearnedState> before,
               uint32_t dropped)
      : model_(model), frame_(std::move(frame)), shot_start_(time()), last_keyframe_(time()) {
    if (before) {
      shot_start_ = before->shot_start_;
      bars_ = before->bars_;
    }
    inside_ = bars_.Inside(*frame_);
    if (kind() != MemoryKind::kMotion) keyframe_gray_ = frame_->Gray(View::k88);
    if (!before || time() - before->time() > kMaxStepSeconds) return;
    // Dropped frames do not count towards the next keyframe, or each frame would cost more the further the server is
    // behind.
    const double since_keyframe = before->seconds_since_keyframe_ + (time() - before->time()) / (dropped + 1.0);
    if (model != nullptr && before->inside_ == inside_ && !IsKeyframeDue(*before, since_keyframe)) {
      keyframe_gray_ = before->keyframe_gray_;
      last_keyframe_ = before->last_keyframe_;
      seconds_since_keyframe_ = since_keyframe;
    } else if (model != nullptr && dropped > 0) {
      // Jitter. An overloaded server takes its streams in turn, so keyframes in step would make every sixth round slow.
      const double jitter = static_cast<double>(std::hash<double>()(time()) % 1024) / 1024;
      seconds_since_keyframe_ = (jitter - 0.5) * model->options().keyframe_interval_seconds;
    }
    pending_states_ = before->pending_states_;
    if (++*pending_states_ > kMaxPendingStates) before->memory();
    before_ = std::move(before);
  }

  double time() const { return Seconds(frame_->time()); }
  cv::Rect inside() const { return inside_; }

  const saliency::ShotMemory& memory() const {
    std::call_once(memory_updated_, [this] { UpdateMemory(); });
    return memory_;
  }

  void Gather() const override {
    std::call_once(gathered_, [this] {
      if (model_ != nullptr && last_keyframe_ == time()) {
        appearance_ = saliency::ComputeAppearance(*frame_, inside_, model_->appearance(), model_->options().precision);
      }
      if (before_) motion_ = MeasureLocalMotion(*before_->frame_, *frame_);
    });
  }

  Map map() const override {
    std::call_once(map_computed_, [this] { map_ = model_ != nullptr ? ComputeMap() : ComputeMotionMap(); });
    return map_;
  }

 private:
  MemoryKind kind() const { return model_ != nullptr ? model_->memory_kind() : MemoryKind::kMotion; }

  bool IsKeyframeDue(const LearnedState& before, double since_keyframe) const {
    if (time() - before.last_keyframe_ >= kMaxStepSeconds) return true;
    const double intervals = (since_keyframe + kMinStepSeconds / 2) / model_->options().keyframe_interval_seconds;
    if (intervals < 1) return false;
    return intervals >= 2 || kind() == MemoryKind::kMotion || !IsCalm(before.keyframe_gray_, frame_->Gray(View::k88));
  }

  void UpdateMemory() const {
    Gather();
    const saliency::Appearance* const fresh = appearance_ ? &*appearance_ : nullptr;
    if (before_) {
      memory_ = before_->memory().Within(inside_).After(time() - before_->time(), motion_, fresh);
    } else {
      memory_ = {kind(), fresh, inside_, time() - shot_start_};
    }
    appearance_.reset();
    motion_ = {};
    before_.reset();
    --*pending_states_;
  }

  Map ComputeMap() const {
    const double share = 1 - std::exp(-memory().seconds() / kFadeInSeconds);
    const Map logits =
        share > 0
            ? ApplyVideoOutput(memory_, model_->video().Run(memory_.Cues(), model_->options().precision).front(), share)
            : memory_.Logits();
    return LearnedSaliency(logits, share, kind(), inside_, memory_.extent(), frame_->size(View::k88));
  }

  Map ComputeMotionMap() const {
    Map map = Map::zeros(frame_->size(View::k88));
    memory().Speeds().copyTo(map(inside_));
    return map;
  }

  const LearnedGaze* model_;
  std::shared_ptr<const Frame> frame_;
  double shot_start_;
  double last_keyframe_;
  double seconds_since_keyframe_ = 0;
  cv::Mat1b keyframe_gray_;
  BarTracker bars_;
  cv::Rect inside_;
  // How many states of this chain have not computed their memory yet.
  std::shared_ptr<std::atomic<int>> pending_states_ = std::make_shared<std::atomic<int>>(1);

  mutable std::once_flag gathered_, memory_updated_, map_computed_;
  mutable std::optional<saliency::Appearance> appearance_;
  mutable LocalMotion motion_;
  mutable std::shared_ptr<const LearnedState> before_;  // Null at a shot's start, and once the memory is computed.
  mutable saliency::ShotMemory memory_;
  mutable Map map_;
};

std::shared_ptr<const TemporalSaliencyState> NextState(const LearnedGaze* model, const FrameWindow& window,
                                                       std::shared_ptr<const TemporalSaliencyState> before,
                                                       uint32_t dropped) {
  auto last = window.earlier.empty() ? nullptr : std::static_pointer_cast<const LearnedState>(std::move(before));
  if (last && Seconds(window.current->time()) - last->time() < kMinStepSeconds) return last;
  return std::make_shared<const LearnedState>(model, window.current, std::move(last), dropped);
}

}  // namespace

const LearnedGaze& LearnedGaze::BuiltIn(int version) {
  static const PerVersion<LearnedGaze> models(kLearnedName, [](const VersionFiles& files) {
    return LearnedGaze(nn::Weights::Parse(files.at(0)).value(), nn::Weights::Parse(files.at(1)).value(), {});
  });
  return models.Get(version);
}

std::shared_ptr<const TemporalSaliencyState> LearnedGaze::Follow(const FrameWindow& window,
                                                                 std::shared_ptr<const TemporalSaliencyState> before,
                                                                 uint32_t dropped) const {
  return NextState(this, window, std::move(before), dropped);
}

std::shared_ptr<const TemporalSaliencyState> FollowLocalMotion(const FrameWindow& window,
                                                               std::shared_ptr<const TemporalSaliencyState> before,
                                                               uint32_t dropped) {
  return NextState(nullptr, window, std::move(before), dropped);
}

MemoryKind LearnedGaze::memory_kind() const {
  return video_.weights().input_channels == saliency::ShotMemory::kMotionCues ? MemoryKind::kMotion
                                                                              : MemoryKind::kMotionAndSubjects;
}

GazeCues LearnedGaze::CuesOf(const TemporalSaliencyState& state) {
  const auto& learned = static_cast<const LearnedState&>(state);
  return {learned.inside(), learned.memory().Cues()};
}

}  // namespace fovea
