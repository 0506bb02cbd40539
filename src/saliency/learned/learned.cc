#include "src/saliency/learned/learned.h"

#include <atomic>
#include <cmath>
#include <mutex>
#include <optional>

#include "learned-appearance.nn.h"
#include "learned-video.nn.h"
#include "src/motion/black_bars.h"
#include "src/saliency/learned/learned_density.h"
#include "src/saliency/learned/shot_memory.h"

namespace fovea {
namespace {

// Faster video is followed on every second or third frame, so that motion is measured as it was in training.
constexpr double kShortestStepSeconds = 0.028;
// After a longer gap, motion means nothing.
constexpr double kLongestStepSeconds = 1;
// A shot starts with the map of a still, and hands over to the video network in about this time.
constexpr double kHandoverSeconds = 0.1;
// Bounds the frames that are held for moments whose maps nobody asks for.
constexpr int kMaxUnsettled = 32;

// Its plan is made in order. Its memory follows from the moment before, and is worked out by the first thread that
// needs it, after all that can be done alongside: the look and the motion. Without a model it never looks, and its
// map is the motion alone.
class LearnedMoment : public TemporalSaliencyState {
 public:
  LearnedMoment(const LearnedGaze* model, std::shared_ptr<const Frame> frame,
                std::shared_ptr<const LearnedMoment> before, uint32_t dropped)
      : model_(model), frame_(std::move(frame)), shot_start_(time()), last_look_(time()) {
    if (before) {
      shot_start_ = before->shot_start_;
      bars_ = before->bars_;
    }
    inside_ = bars_.Inside(*frame_);
    if (!before || time() - before->time() > kLongestStepSeconds) return;
    // Dropped frames bring no look nearer. Otherwise each frame would cost the more, the more the server is behind.
    const double watched = before->watched_since_look_ + (time() - before->time()) / (dropped + 1.0);
    if (model != nullptr && before->inside_ == inside_ &&
        watched + kShortestStepSeconds / 2 < model->options().seconds_between_looks &&
        time() - before->last_look_ < kLongestStepSeconds) {
      last_look_ = before->last_look_;
      watched_since_look_ = watched;
    } else if (model != nullptr && dropped > 0) {
      // An overloaded server takes its streams in turn. Were their looks in step, every sixth round would be slow.
      const double chance = static_cast<double>(std::hash<double>()(time()) % 1024) / 1024;
      watched_since_look_ = (chance - 0.5) * model->options().seconds_between_looks;
    }
    unsettled_ = before->unsettled_;
    if (++*unsettled_ > kMaxUnsettled) before->memory();
    before_ = std::move(before);
  }

  double time() const { return Seconds(frame_->time()); }
  cv::Rect inside() const { return inside_; }

  const saliency::ShotMemory& memory() const {
    std::call_once(settled_, [this] { Settle(); });
    return memory_;
  }

  void Gather() const override {
    std::call_once(gathered_, [this] {
      if (model_ != nullptr && last_look_ == time()) {
        look_ = saliency::ReadAppearance(*frame_, inside_, model_->appearance(), model_->options().precision);
      }
      if (before_) motion_ = MeasureLocalMotion(*before_->frame_, *frame_);
    });
  }

  Map map() const override {
    std::call_once(drawn_, [this] { map_ = model_ != nullptr ? Draw() : DrawMotion(); });
    return map_;
  }

 private:
  void Settle() const {
    Gather();
    const saliency::Appearance* const fresh = look_ ? &*look_ : nullptr;
    if (before_) {
      memory_ = before_->memory().Within(inside_).After(time() - before_->time(), motion_, fresh);
    } else {
      memory_ = {fresh, inside_, time() - shot_start_};
    }
    look_.reset();
    motion_ = {};
    before_.reset();
    --*unsettled_;
  }

  Map Draw() const {
    Map logits = memory().Logits();
    const double share = 1 - std::exp(-memory_.seconds() / kHandoverSeconds);
    if (share > 0) {
      const cv::Mat answer = model_->video().Run(memory_.Cues(), model_->options().precision).front();
      logits = saliency::WithVideoAnswer(logits, answer, share);
    }
    return saliency::LearnedSaliency(logits, share, inside_, memory_.extent(), frame_->size(View::k88));
  }

  Map DrawMotion() const {
    Map map = Map::zeros(frame_->size(View::k88));
    memory().Speeds().copyTo(map(inside_));
    return map;
  }

  const LearnedGaze* model_;
  std::shared_ptr<const Frame> frame_;
  double shot_start_;
  double last_look_;
  double watched_since_look_ = 0;  // Seconds.
  BarWatch bars_;
  cv::Rect inside_;
  // How many moments of this chain lack their memory.
  std::shared_ptr<std::atomic<int>> unsettled_ = std::make_shared<std::atomic<int>>(1);

  mutable std::once_flag gathered_, settled_, drawn_;
  mutable std::optional<saliency::Appearance> look_;
  mutable LocalMotion motion_;
  mutable std::shared_ptr<const LearnedMoment> before_;  // Null if the memory starts here, and once it is settled.
  mutable saliency::ShotMemory memory_;
  mutable Map map_;
};

std::shared_ptr<const TemporalSaliencyState> NextMoment(const LearnedGaze* model, const FrameWindow& window,
                                                        std::shared_ptr<const TemporalSaliencyState> before,
                                                        uint32_t dropped) {
  auto last = window.earlier.empty() ? nullptr : std::static_pointer_cast<const LearnedMoment>(std::move(before));
  if (last && Seconds(window.current->time()) - last->time() < kShortestStepSeconds) return last;
  return std::make_shared<const LearnedMoment>(model, window.current, std::move(last), dropped);
}

}  // namespace

const LearnedGaze& LearnedGaze::BuiltIn() {
  static const LearnedGaze model(nn::Weights::Parse(LearnedAppearanceFile()).value(),
                                 nn::Weights::Parse(LearnedVideoFile()).value(), {});
  return model;
}

std::shared_ptr<const TemporalSaliencyState> LearnedGaze::Follow(const FrameWindow& window,
                                                                 std::shared_ptr<const TemporalSaliencyState> before,
                                                                 uint32_t dropped) const {
  return NextMoment(this, window, std::move(before), dropped);
}

std::shared_ptr<const TemporalSaliencyState> FollowLocalMotion(const FrameWindow& window,
                                                               std::shared_ptr<const TemporalSaliencyState> before,
                                                               uint32_t dropped) {
  return NextMoment(nullptr, window, std::move(before), dropped);
}

GazeCues LearnedGaze::CuesOf(const TemporalSaliencyState& moment) {
  const auto& learned = static_cast<const LearnedMoment&>(moment);
  return {learned.inside(), learned.memory().Cues()};
}

}  // namespace fovea
