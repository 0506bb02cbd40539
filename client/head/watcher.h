#pragma once

#include <memory>

#include "client/head/simulated_head.h"
#include "fovea/client/client.h"

namespace fovea {

// What a head saw on one frame of a video.
struct WatchedFrame {
  cv::Mat3b view;
  v1::Prediction prediction;
  Pose pose;  // The true pose at the moment of capture.
};

// Where a video that spans `span` views lies on the camera's wall.
cv::Rect ScreenFor(const HeadOptions& head, cv::Size video, double span);

// A simulated head in front of a screen that plays a video. Nothing moves it but the commands of a Predict stream,
// which gets only what a real head could send: late frames, and the head's own state.
class Watcher {
 public:
  // `options` name the motor map. The head may turn only as far as keeps the view's centre well on the screen.
  static absl::StatusOr<Watcher> Start(const Connection& connection, v1::PredictOptions options,
                                       const HeadOptions& head, cv::Rect screen, uint64_t seed);

  // Shows the video's next picture, which the head photographs, and obeys the answer. Times must rise.
  absl::StatusOr<WatchedFrame> Watch(const TimedPicture& video);

  const Camera& camera() { return head_.camera(); }

  cv::Rect screen() const { return screen_; }

  // The pixel of the latest picture that a pixel of the view shows. It may lie outside.
  cv::Point2d InVideo(cv::Point2d view_pixel, Pose pose);

 private:
  Watcher(const HeadOptions& head, cv::Rect screen, uint64_t seed, std::unique_ptr<PredictStream> stream);

  SimulatedHead head_;
  cv::Rect screen_;
  std::unique_ptr<PredictStream> stream_;
  cv::Size video_size_;
  uint32_t index_ = 0;
};

// Trains a sparse map for such a head in front of a test pattern, and stores it as a version of `name`.
absl::Status CalibrateOnPattern(const Connection& connection, const HeadOptions& head, const std::string& name,
                                uint64_t seed);

}  // namespace fovea
