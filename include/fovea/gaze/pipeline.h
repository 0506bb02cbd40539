#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fovea/gaze/density_maker.h"
#include "src/ball/ball_forecaster.h"
#include "src/face/face_finder.h"
#include "src/gaze/gaze_tracker.h"
#include "src/gaze/head_driver.h"
#include "src/gaze/talk_watch.h"
#include "src/localize/point_tracker.h"
#include "src/motion/black_bars.h"
#include "src/motion/cut_detector.h"

namespace fovea {

// Why a frame owes nothing to those before it.
enum class Reset { kNone, kFirstFrame, kCut, kSizeChange, kTimeWentBack };

struct Prediction {
  cv::Size display_size;
  Reset reset = Reset::kNone;
  std::vector<Density> densities;
  std::optional<Gaze> gaze;
  std::vector<Fixation> fixations;
  std::optional<GazeDecision> decision;
  std::optional<absl::StatusOr<SaccadeDecision>> saccade;
  std::vector<TrackedBall> balls;
  std::vector<Match> points;
  std::vector<Map> distance_images;
  std::vector<TrackedFace> faces;
  std::vector<FiringMap> firing;
  // These three are the cues for a crop.
  std::optional<BarDetection> bars;
  int contrast = 0;                        // The gray levels from the darkest cell of View::k88 to the brightest.
  std::vector<std::optional<float>> talk;  // For each face, as TalkWatch gives it.
};

// The analyses of one stream. Each frame goes through Plan, Measure and Update. Plan and Update each take the frames
// one at a time and in order, but the three steps may overlap for different frames, and Measure with itself. The answer
// to a frame depends only on it and on earlier ones.
class Pipeline {
 public:
  // A frame on its way.
  struct Work {
    FrameWindow window;
    ModelMaps maps;
    double seconds = 0;  // Since the frame before.
    std::optional<HeadState> head;
    PanTiltMotion turn;
    BallFinder::Measured balls;
    std::shared_ptr<const LogPolarSensor> sensor;
    std::optional<Scene> scene;
    FaceFinder::Work faces;
    Prediction prediction;
  };

  // With `fixations` above 0, the gaze point, that many fixations and the decision follow the first density.
  Pipeline(DensityMaker densities, int fixations);

  // Before the first frame. Each prediction then holds the distance images of the points with the indices `pictured`.
  void AddPoints(PointTracker points, std::vector<size_t> pictured = {});
  void AddFaces(FaceFinder faces) { faces_ = std::move(faces); }
  void AddCropCues() { reads_crop_cues_ = true; }
  void AddBalls(BallFinder finder, BallForecaster forecaster);
  void AddHead(HeadDriver driver);
  void AimAtPoint(size_t index) { aimed_point_ = index; }  // The decision then ignores the other points.
  void ForgetEachFrame() { forgets_each_frame_ = true; }   // For stills: each is a first frame.

  bool forgets_each_frame() const { return forgets_each_frame_; }

  // About what it keeps between frames, beside a FrameWindow, the points and the balls.
  int64_t ModelBytes() const;

  // What the frames must hold.
  Detail detail() const;

  // `dropped` frames were left out just before this one because of load. Models then spare work in proportion.
  // `head` is that of the pan-tilt head which took the frame.
  Work Plan(std::shared_ptr<const Frame> frame, uint32_t dropped = 0, const std::optional<HeadState>& head = {});
  void Measure(Work& work) const;
  Prediction Update(Work work);

  // Between two calls of Plan: lets go of the frames so far, so that the next is a first frame.
  void ForgetFrames();

  // All three steps, on the calling thread.
  Prediction Process(const Picture& picture, Timestamp time, const std::optional<HeadState>& head = {});

 private:
  void Look(Work& work, cv::Point2f turn);

  DensityMaker densities_;
  const int fixations_;
  std::optional<BallFinder> ball_finder_;
  std::optional<BallForecaster> ball_forecaster_;
  std::optional<PointTracker> points_;
  std::vector<size_t> pictured_points_;
  std::optional<FaceFinder> faces_;
  bool reads_crop_cues_ = false;
  bool forgets_each_frame_ = false;
  std::optional<size_t> aimed_point_;

  FrameWindow window_;  // These three belong to Plan.
  CutDetector cuts_;
  TurnWatch turns_;

  std::optional<GazeTracker> tracker_;  // These four belong to Update.
  TalkWatch talk_;
  GazeDecider decider_;
  std::optional<HeadDriver> driver_;
};

}  // namespace fovea
