#include "client/head/watcher.h"

#include <opencv2/imgproc.hpp>

#include "client/head/simulation.h"
#include "fovea/frame/render.h"
#include "src/saccade/random.h"

namespace fovea {
namespace {

cv::Mat3b BareWall(const HeadOptions& head) { return {Camera::WallSize(head), cv::Vec3b::all(Camera::kWallGray)}; }

// Limits the head to the screen, since nothing on the bare wall would draw it back.
Device KeptToScreen(HeadOptions head, cv::Size screen) {
  const cv::Size2d reach = cv::Size2d(screen) / 2.0 - cv::Size2d(head.view) / 5.0;
  for (const auto& [axis, pixels] : {std::pair(kPan, reach.width), {kTilt, reach.height}}) {
    const double degrees = std::atan(pixels / Lens(head).focal_pixels()) * 180 / CV_PI;
    head.limits[axis] = std::clamp(degrees, 1.0, head.limits[axis]);
  }
  return head.Describe();
}

}  // namespace

cv::Rect ScreenFor(const HeadOptions& head, cv::Size video, double span) {
  const cv::Size wall = Camera::WallSize(head);
  const double scale = span * std::min(1.0 * head.view.width / video.width, 1.0 * head.view.height / video.height);
  const cv::Size size(std::clamp(cvRound(video.width * scale), 1, wall.width),
                      std::clamp(cvRound(video.height * scale), 1, wall.height));
  return {cv::Point(wall - size) / 2, size};
}

Watcher::Watcher(const HeadOptions& head, cv::Rect screen, uint64_t seed, std::unique_ptr<PredictStream> stream)
    : head_(head, BareWall(head), seed), screen_(screen), stream_(std::move(stream)) {}

absl::StatusOr<Watcher> Watcher::Start(const Connection& connection, v1::PredictOptions options,
                                       const HeadOptions& head, cv::Rect screen, uint64_t seed) {
  FOVEA_RETURN_IF_ERROR(head.Validate());
  v1::PredictRequest::Open open;
  *open.mutable_options() = std::move(options);
  *open.mutable_options()->mutable_decision()->mutable_device() = ToProto(KeptToScreen(head, screen.size()));
  FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<PredictStream> stream, PredictStream::Open(connection, open));
  return Watcher(head, screen, seed, std::move(stream));
}

absl::StatusOr<WatchedFrame> Watcher::Watch(const TimedPicture& video) {
  cv::Mat3b wall = BareWall(head_.options());
  video_size_ = video.picture.geometry.DisplaySize();
  Render(video.picture, screen_.size()).copyTo(wall(screen_));
  head_.camera().SetPicture(wall);

  WatchedFrame watched{.view = head_.CaptureInColor(Seconds(video.time)), .pose = head_.PoseAt(Seconds(video.time))};
  v1::Frame frame = ShrunkToProto({Picture::FromMat(watched.view), video.time}, stream_->info().long_side(), index_++);
  *frame.mutable_head() = ToProto(head_.state());
  stream_->Send(std::move(frame));
  FOVEA_ASSIGN_OR_RETURN(std::optional<v1::Prediction> answer, stream_->Receive());
  if (!answer) return absl::InternalError("the server ended the stream");
  watched.prediction = *std::move(answer);
  const v1::GazeDecision& decision = watched.prediction.decision();
  FOVEA_RETURN_IF_ERROR(FromProto(watched.prediction.frame().error()));
  FOVEA_RETURN_IF_ERROR(FromProto(decision.saccade_error()));
  if (decision.saccade().has_move()) {
    FOVEA_RETURN_IF_ERROR(head_.Start(decision.saccade().move().number(), FromProto(decision.saccade().move().by())));
  }
  return watched;
}

cv::Point2d Watcher::InVideo(cv::Point2d view_pixel, Pose pose) {
  const cv::Point2d at = camera().OnWall(camera().lens().DirectionOf(view_pixel, pose)) - cv::Point2d(screen_.tl());
  return {(at.x + 0.5) * video_size_.width / screen_.width - 0.5,
          (at.y + 0.5) * video_size_.height / screen_.height - 0.5};
}

absl::Status CalibrateOnPattern(const Connection& connection, const HeadOptions& head, const std::string& name,
                                uint64_t seed) {
  constexpr int kRuns = 60;
  cv::Mat3b pattern = BareWall(head);
  cv::RNG random = SeededRandom(seed, /*purpose=*/3);
  for (int disc = 0; disc < 3000; ++disc) {
    const cv::Point centre{random.uniform(0, pattern.cols), random.uniform(0, pattern.rows)};
    const int radius = 2 + pattern.cols / (20 + disc / 20);  // The small ones lie on top.
    cv::circle(pattern, centre, radius, cv::Scalar::all(random.uniform(0, 256)), cv::FILLED, cv::LINE_AA);
  }
  FOVEA_ASSIGN_OR_RETURN(Simulation simulation,
                         Simulation::Start(connection, pattern, {.head = head, .seed = seed, .name = name}));
  FOVEA_RETURN_IF_ERROR(simulation.RunUntil(kRuns));
  return simulation.stream().Store().status();
}

}  // namespace fovea
