#include "src/reframe/camera.h"

#include <algorithm>

#include <opencv2/core.hpp>

#include "src/base/checkpoint.h"
#include "src/reframe/path_search.h"

namespace fovea::reframe {

Camera::Camera(const Framing& framing, const cv::Rect2d& output, const cv::Rect& area, const Remit& remit, Brief brief)
    : framing_(framing), output_(output), brief_(std::move(brief)) {
  const int full_width = LargestSize(area.size(), remit.options.aspect).width;
  zoom_ = remit.is_crop ? 1 : static_cast<float>(output.width * full_width / framing.size().width);
  const cv::Rect2d clear = output & remit.SafeArea();
  clear_ = cv::Rect2d((clear.x - output.x) / output.width, (clear.y - output.y) / output.height,
                      std::max(clear.width / output.width, 1e-3), std::max(clear.height / output.height, 1e-3));
}

Viewport Camera::ViewportAt(double place) const {
  const cv::Rect2f source = framing_.RectAt(place);
  return {source,
          {source.x + clear_.x * source.width, source.y + clear_.y * source.height, clear_.width * source.width,
           clear_.height * source.height},
          zoom_};
}

std::vector<float> Camera::ScorePlaces(const Moment& moment, const Remit& remit) const {
  std::vector<float> scores(framing_.places());
  for (int place = 0; place < framing_.places(); ++place) {
    const Viewport viewport = ViewportAt(place);
    scores[place] = Assess(moment, {&viewport, 1}, remit, brief_).score();
  }
  return scores;
}

void Camera::StartFrom(const cv::Rect& window, int64_t first_tick) {
  path_.assign(4, static_cast<int>(std::lround(framing_.PlaceOf(window))));
  path_begin_ = first_tick;
}

void Camera::Operate(std::span<const Moment> moments, int64_t first_tick, const Remit& remit) {
  constexpr int kTicksToStop = kTopSpeed / kTopAcceleration;  // So no path runs into the edge.
  if (path_.empty()) path_begin_ = first_tick;
  const int64_t next = path_begin_ + std::ssize(path_), end = first_tick + std::ssize(moments);
  if (next >= end) return;
  cv::Mat1f gains(static_cast<int>(end - next) + kTicksToStop, framing_.places(), 0.0F);
  for (int64_t tick = std::max(next, first_tick); tick < end && gains.cols > 1; ++tick) {
    Checkpoint();
    const Moment& moment = moments[tick - first_tick];
    if (moment.seconds * moment.gaze_worth == 0) continue;
    std::ranges::transform(ScorePlaces(moment, remit), gains[static_cast<int>(tick - next)],
                           [&](float score) { return moment.seconds * score; });
  }
  cv::patchNaNs(gains);  // The search would find no path through one.
  std::optional<PathState> state;
  if (!path_.empty()) state = {path_.back(), path_.back() - path_[path_.size() - 2]};
  const std::vector<int> best = BestPath(gains, state);
  path_.insert(path_.end(), best.begin(), best.end() - kTicksToStop);
}

void Camera::Commit(double tick) {
  path_.resize(LastTickFor(tick) + 1 - path_begin_);
  for (; path_begin_ < FirstTickFor(tick); ++path_begin_) path_.pop_front();
}

int Camera::PlaceOnTick(int64_t tick) const {
  return path_[std::clamp<int64_t>(tick - path_begin_, 0, std::ssize(path_) - 1)];
}

// A uniform cubic B-spline. It is never faster than its control points, and it rests where they do.
double Camera::PlaceAt(double tick) const {
  const auto guide = path_.begin() + (FirstTickFor(tick) - path_begin_);
  const double u = tick - std::floor(tick), v = 1 - u;
  return guide[1] + ((guide[0] - guide[1]) * v * v * v + (guide[2] - guide[1]) * (3 * v * v * v - 6 * v * v + 4) +
                     (guide[3] - guide[1]) * u * u * u) /
                        6;
}

}  // namespace fovea::reframe
