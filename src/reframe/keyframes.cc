#include "src/reframe/keyframes.h"

#include <algorithm>
#include <utility>

namespace fovea::reframe {
namespace {

struct Miss {
  int frame = 0;
  double pixels = 0;
};

class KeyframeFitter {
 public:
  KeyframeFitter(std::span<const cv::Rect2f> sources, int first_frame)
      : sources_(sources),
        first_frame_(first_frame),
        tolerance_(std::max(0.012 * std::min(sources[0].width, sources[0].height), 1.5)) {}

  // Wherever it starts, stops or turns back.
  void MarkTurns() {
    const auto direction_into = [&](size_t at) {
      if (at == 0 || at == sources_.size()) return 0;
      const cv::Point2f step = sources_[at].tl() - sources_[at - 1].tl();
      return (step.x + step.y > 0) - (step.x + step.y < 0);
    };
    for (size_t at = 0; at < sources_.size(); ++at) {
      if (direction_into(at) != direction_into(at + 1)) keys().push_back(KeyAt(first_frame_ + static_cast<int>(at)));
    }
    if (keys().empty()) keys().push_back(KeyAt(first_frame_));
  }

  // Adds the worst frame between any two keyframes, if it is too far off. False if none is.
  bool Refine() {
    std::vector<Keyframe> more = {keys().front()};
    for (size_t key = 1; key < keys().size(); ++key) {
      const Miss worst = WorstMiss(pane_, keys()[key - 1].frame, keys()[key].frame);
      if (worst.pixels > tolerance_) more.push_back(KeyAt(worst.frame));
      more.push_back(keys()[key]);
    }
    return std::exchange(keys(), more).size() < more.size();
  }

  // Drops those within a move that later ones have made needless. A keyframe bends two stretches on either side.
  void Prune() {
    std::vector<Keyframe> kept;
    for (auto key = keys().begin(); key != keys().end(); ++key) {
      if (!kept.empty() && key + 1 != keys().end() && key->source != kept.back().source &&
          key->source != key[1].source) {
        const ptrdiff_t before = std::min<ptrdiff_t>(std::ssize(kept), 3),
                        after = std::min<ptrdiff_t>(keys().end() - key - 1, 3);
        PlannedPane without = {.keyframes = {kept.end() - before, kept.end()}};
        without.keyframes.insert(without.keyframes.end(), key + 1, key + 1 + after);
        const int from = kept.end()[-std::min<ptrdiff_t>(before, 2)].frame,
                  to = key[std::min<ptrdiff_t>(after, 2)].frame;
        if (WorstMiss(without, from, to).pixels <= tolerance_) continue;
      }
      kept.push_back(*key);
    }
    keys() = std::move(kept);
  }

  std::vector<Keyframe>& keys() { return pane_.keyframes; }

 private:
  Keyframe KeyAt(int frame) const { return {frame, sources_[frame - first_frame_]}; }

  Miss WorstMiss(const PlannedPane& pane, int from, int to) const {
    Miss worst;
    for (int frame = from + 1; frame < to; ++frame) {
      const double pixels = cv::norm(pane.SourceAt(frame).tl() - cv::Point2d(sources_[frame - first_frame_].tl()));
      if (pixels > worst.pixels) worst = {frame, pixels};
    }
    return worst;
  }

  std::span<const cv::Rect2f> sources_;
  const int first_frame_;
  const double tolerance_;
  PlannedPane pane_;
};

}  // namespace

std::vector<Keyframe> FitKeyframes(std::span<const cv::Rect2f> sources, int first_frame) {
  KeyframeFitter fitter(sources, first_frame);
  fitter.MarkTurns();
  while (fitter.Refine()) {
  }
  fitter.Prune();
  return std::move(fitter.keys());
}

}  // namespace fovea::reframe
