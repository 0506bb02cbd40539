// Predicts where people look in videos and stills, inside the calling process. The answers equal the server's.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/fusion/fusion.h"
#include "fovea/gaze/prediction.h"
#include "fovea/media/reader.h"
#include "fovea/models.h"

namespace fovea {

struct FaceOptions {
  std::string model;               // Empty for "learned-faces".
  std::optional<float> min_score;  // From 0 to 1. Unset for the model's own threshold.
  // The width of the narrowest face to find, as a share of the picture's longer side; 0 searches at full size. If
  // unset, stills are searched at full size and video at 704 pixels.
  std::optional<float> smallest_face;
  bool explain = false;  // Fills Prediction::firing. It needs a rank-order model.
};

struct BallOptions {
  std::string model;             // A trajectory model. Empty for "physics".
  double smallest_ball = 0.007;  // Its diameter as a share of the picture's longer side, from 0.002 to 0.25.
  double horizon_seconds = 0.2;  // How far ahead to forecast, from 0 to 5.
  int path_points = 0;           // How many points each forecast's path has, from 0 to 64.
  bool trails = false;           // Fills TrackedBall::trail.
};

struct TextOptions {
  std::string model;               // Empty for "learned-text".
  std::optional<float> min_score;  // From 0 to 1. Unset for the model's own threshold.
  // The height of the smallest line to find, as a share of the picture's longer side, from 0.002 to 1. If unset,
  // pictures are searched at 704 pixels, which finds lines from 0.012.
  std::optional<float> smallest_line;
};

struct LabelledPoint {
  RememberedPoint point;  // From Memorize().
  std::string label;
};

struct PointOptions {
  std::string model;                      // Stored points. Give either this
  std::vector<LabelledPoint> remembered;  // or these.
  LocateOptions search;
  std::optional<float> log_polar_share;  // Looks through a LogPolarSensor with this uniform share.
  std::vector<size_t> distance_images;   // The indices of at most 8 points, for Prediction::distance_images.
};

struct DecisionOptions {
  std::optional<size_t> target;  // The index of the one remembered point to look at. Unset for any of them.
  std::string motor_map;         // A stored map, for Prediction::saccade. Each frame then needs its HeadState.
  std::optional<Device> device;  // The head in use. It must match the map; the tighter limits apply.
  // No pan-tilt head took the frames. Each gets the move that a head at rest in the middle of its ranges would need.
  bool fixed_camera = false;
};

// The last window of an earlier run. Frames up to its time get it again, and later windows continue from it.
struct CropHandover {
  std::chrono::duration<double> time{};
  cv::Rect window;
};

struct LiveCropOptions {
  // The width of Prediction::crop over its height, from 0.01 to 100. Unset gives Prediction::crop_scene alone.
  std::optional<double> aspect;
  std::optional<CropHandover> handover;

  absl::Status Validate() const;
};

// Whatever is at a place in one frame: the first at that time or later.
struct PointAtTime {
  cv::Point2f point;
  double seconds = 0;
};

// Somebody or something to follow: a face by its id, or a point.
using Subject = std::variant<uint32_t, PointAtTime>;

struct SceneOptions {
  std::vector<Subject> follow;  // At most 64. The director keeps each in view until its shot ends.
};

// A built-in or stored model by name, or a fusion of built-in ones. An empty name means "learned".
using SaliencyChoice = std::variant<std::string, Fusion>;

struct AnalyzerOptions {
  // What to find: any of "map", "fixations", "faces", "balls", "text", "points", "crop" and "scene". Whatever one of
  // them needs runs too: "fixations" needs "map", "crop" needs "map" and "faces", and "scene" also "balls" and "text".
  std::vector<std::string> analyses = {"map", "fixations"};
  ModelSource models;  // The built-in ones by default.
  int threads = 0;     // Up to 1024. 0 means one for each usable core, and 1 the calling thread alone.

  // The settings of each analysis. Those of one that does not run are ignored.
  std::vector<SaliencyChoice> saliency = {"learned"};  // "map": 1 to 32 models. The other analyses follow the first.
  int max_fixations = 5;                               // "fixations": from 1 to 32.
  DecisionOptions decision;                            // "fixations".
  FaceOptions faces;
  BallOptions balls;
  TextOptions text;
  PointOptions points;
  LiveCropOptions crop;
  SceneOptions scene;

  // InvalidArgument, naming the field, or NotFound for a fusion's unknown member. It loads no model.
  absl::Status Validate() const;
};

struct RunOptions {
  bool stills = false;  // The pictures are unrelated: each gets the answer of AnalyzeStill().
  // Set it if the source may block, as a camera does. It is then called from a thread of its own, so that the sink gets
  // each prediction at once. Run() returns only once that call has.
  bool live = false;
  // Under load, only the latest queued frame is analysed, so answers depend on the load. It implies `live`.
  bool skip_when_busy = false;
  // The most frames in flight, from the start of their source call to the end of their sink call, if none is skipped.
  // It bounds memory and busy threads. 0 means four for each thread. No frame is read while they hold 256 MiB.
  int frames_at_once = 0;
  // Called as soon as a frame is skipped, on any thread, even while the sink is busy. It must not block or throw.
  std::function<void(Timestamp)> on_skip;
};

// A prediction depends on its frame and on earlier ones, and never on the number of threads. It shares the pixels of
// the latest pictures, so clone a matrix that you will overwrite. The const methods are thread-safe.
class Analyzer {
 public:
  // Gives the next picture, or nothing at the end.
  using Source = std::function<absl::StatusOr<std::optional<TimedPicture>>()>;
  // Takes each picture with its prediction, in order. An error stops the run at once.
  using Sink = std::function<absl::Status(const Picture& picture, Prediction prediction)>;

  // Loads the models, and keeps those versions whatever happens to the store later. InvalidArgument for bad options,
  // NotFound for an unknown model.
  static absl::StatusOr<Analyzer> Create(const AnalyzerOptions& options = {});

  // The versions in use, each as "name@version".
  const std::vector<std::string>& models() const;

  // Whether an analysis goes by the sound of a video, as "faces" does. Otherwise TimedPicture::sound is ignored.
  bool uses_sound() const;

  // Takes the frames of one video in order, on the calling thread. A bad picture is an error that changes nothing.
  // `head` is the state of the pan-tilt head that took the frame.
  absl::StatusOr<Prediction> Analyze(const Picture& picture, Timestamp time, const std::optional<HeadState>& head = {});
  // The same for a frame that may bring sound.
  absl::StatusOr<Prediction> Analyze(const TimedPicture& timed, const std::optional<HeadState>& head = {});

  // Analyses one picture independently of all others. The work on a large one is split among the threads.
  absl::StatusOr<Prediction> AnalyzeStill(const Picture& picture, const std::optional<HeadState>& head = {}) const;

  // Analyses a whole video, several frames at a time, independently of Analyze(). `sink` runs on the calling thread,
  // and so does `source` unless it is live. If the source fails or throws a std::exception, the frames before still
  // reach the sink, and the run returns an error. What the sink throws is passed on. A skipped frame's picture is
  // empty.
  absl::Status Run(const Source& source, const Sink& sink, const RunOptions& options = {}) const;

  // The same for a video, a still or a live input, whichever the reader has. Only a live one skips frames. If
  // uses_sound(), it calls the reader's Listen().
  absl::Status Run(MediaReader& reader, const Sink& sink) const;

  Analyzer(Analyzer&&) noexcept;
  Analyzer& operator=(Analyzer&&) noexcept;
  ~Analyzer();

 private:
  struct State;
  explicit Analyzer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace fovea
