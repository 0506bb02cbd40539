#include "fovea/gaze/pipeline.h"

#include "src/base/parallel.h"
#include "src/gaze/candidates.h"
#include "src/gaze/home_pull.h"

namespace fovea {
namespace {

Reset BreakBetween(const Frame* previous, const Frame& frame) {
  if (previous == nullptr) return Reset::kFirstFrame;
  if (previous->display_size() != frame.display_size()) return Reset::kSizeChange;
  if (Seconds(previous->time()) >= Seconds(frame.time())) return Reset::kTimeWentBack;
  return Reset::kNone;
}

}  // namespace

Pipeline::Pipeline(DensityMaker densities, int fixations) : densities_(std::move(densities)), fixations_(fixations) {}

void Pipeline::AddPoints(PointTracker points, std::vector<size_t> pictured) {
  points_ = std::move(points);
  pictured_points_ = std::move(pictured);
}

void Pipeline::AddBalls(BallFinder finder, BallForecaster forecaster) {
  ball_finder_ = std::move(finder);
  ball_forecaster_ = std::move(forecaster);
}

void Pipeline::AddHead(HeadDriver driver) {
  turns_ = TurnWatch(driver.device().settle_seconds);
  driver_.emplace(std::move(driver));
}

int64_t Pipeline::ModelBytes() const {
  constexpr int64_t kTrackerBytes = 128 << 10;
  constexpr int64_t kSensorBytes = int64_t{6} * LongSide(kLocalizeDetail) * LongSide(kLocalizeDetail);
  return kTrackerBytes + densities_.StateBytes() + (points_ && points_->has_sensor() ? kSensorBytes : 0);
}

Detail Pipeline::detail() const {
  return std::max({points_ ? kLocalizeDetail : Detail::kNone, faces_ ? faces_->detail() : Detail::kNone,
                   ball_finder_ ? ball_finder_->detail() : Detail::kNone});
}

Pipeline::Work Pipeline::Plan(std::shared_ptr<const Frame> frame, uint32_t dropped,
                              const std::optional<HeadState>& head) {
  Work work{
      .prediction = {.display_size = frame->display_size(), .reset = BreakBetween(window_.current.get(), *frame)}};
  Reset& reset = work.prediction.reset;
  work.head = head;
  work.turn = turns_.Since(reset == Reset::kNone ? window_.current.get() : nullptr, *frame, head);
  if (reset != Reset::kNone || work.turn.abrupt) cuts_ = {};
  if (cuts_.StartsShot(*frame)) reset = Reset::kCut;
  if (reset == Reset::kNone) {
    work.seconds = Seconds(frame->time()) - Seconds(window_.current->time());
  } else {
    window_ = {};
  }
  if (points_) work.sensor = points_->SensorFor(*frame);
  work.window = window_ = window_.Advance(std::move(frame));
  if (faces_) work.faces = faces_->Plan(work.window);
  // The models would take an abrupt turn for motion all over the picture, so they start again from what they see.
  if (work.turn.abrupt) window_.earlier.clear();
  work.maps = densities_.Plan(window_, dropped);
  if (forgets_each_frame_) ForgetFrames();
  return work;
}

void Pipeline::ForgetFrames() {
  window_ = {};
  densities_.ForgetFrames();
}

void Pipeline::Measure(Work& work) const {
  if (ball_finder_) work.balls = ball_finder_->Measure(work.window);
  ParallelFor(2, [&](int part) {
    if (part == 0) work.prediction.densities = densities_.Compute(work.maps);
    if (part == 1 && faces_) faces_->Measure(work.window, work.faces);
  });
  if (work.turn.abrupt) work.balls.camera = CameraMotion{work.turn.motion};
  if (points_) work.scene.emplace(*work.window.current, work.sensor);
  if (reads_crop_cues_) {
    work.prediction.bars = DetectBars(*work.window.current);
    double darkest = 0, brightest = 0;
    cv::minMaxLoc(work.window.current->Gray(View::k88), &darkest, &brightest);
    work.prediction.contrast = static_cast<int>(brightest - darkest);
  }
}

Prediction Pipeline::Update(Work work) {
  Prediction& prediction = work.prediction;
  const cv::Point2d middle = cv::Point2d(cv::Point(prediction.display_size)) / 2;
  const cv::Point2f turn = work.turn.motion(middle) - middle;
  if (ball_finder_) prediction.balls = ball_forecaster_->Update(ball_finder_->Update(work.balls), work.balls.seconds);
  if (points_) {
    prediction.points = points_->Follow(*work.scene, work.window.current->time(), prediction.reset != Reset::kNone);
    for (const size_t i : pictured_points_) {
      prediction.distance_images.push_back(points_->DistanceImage(i, *work.scene, prediction.points[i]));
    }
  }
  if (faces_) prediction.faces = faces_->Update(work.window, work.faces, turn);
  if (reads_crop_cues_) prediction.talk = talk_.Update(work.window, prediction.faces);
  if (fixations_ > 0) Look(work, turn);
  prediction.firing = std::move(work.faces.firing);
  return std::move(prediction);
}

void Pipeline::Look(Work& work, cv::Point2f turn) {
  Prediction& prediction = work.prediction;
  const Frame& frame = *work.window.current;
  if (prediction.reset != Reset::kNone) {
    tracker_.emplace(prediction.display_size);
    decider_.StartShot(prediction.display_size);
  } else if (turn != cv::Point2f()) {
    tracker_->Shift(turn);
    decider_.Shift(turn);
  }
  const Density& density = prediction.densities.front();
  Map seen = Resample(density.map, frame.size(View::k88));
  if (driver_ && work.head) seen = FavourHome(seen, driver_->device(), work.head->position);
  prediction.gaze = density.nothing_salient ? tracker_->Hold() : tracker_->Look(seen, work.seconds);
  prediction.fixations = tracker_->Fixations(fixations_);
  prediction.decision = decider_.Decide(GazeCandidates(prediction, *tracker_, aimed_point_), Seconds(frame.time()));
  if (driver_) prediction.saccade = driver_->Steer(*prediction.decision, frame, work.head);
}

Prediction Pipeline::Process(const Picture& picture, Timestamp time, const std::optional<HeadState>& head) {
  Work work = Plan(std::make_shared<const Frame>(picture, time, detail()), /*dropped=*/0, head);
  Measure(work);
  return Update(std::move(work));
}

}  // namespace fovea
