#include "src/ball/ball_finder.h"

#include "fovea/base/status.h"
#include "src/ball/repeated_frames.h"
#include "src/ball/track/ball_track.h"

namespace fovea {
namespace {

constexpr double kMinBallPixels = 4.9;  // In diameter.

// The largest displacement of a corner of the picture.
double Displacement(const Similarity& motion, cv::Size size) {
  double most = 0;
  for (const cv::Point2d corner : {cv::Point(), {size.width, 0}, {0, size.height}, {size.width, size.height}}) {
    most = std::max(most, cv::norm(motion(corner) - corner));
  }
  return most;
}

}  // namespace

absl::Status BallFinderOptions::Validate() const {
  if (smallest >= kMinDiameter && smallest <= kMaxDiameter) return absl::OkStatus();
  return InvalidArgument("the smallest ball is {} of the picture's longer side; it must be from {} to {}", smallest,
                         kMinDiameter, kMaxDiameter);
}

Detail BallFinderOptions::detail() const {
  for (const Detail detail : {Detail::k704, Detail::k1408}) {
    if (smallest * LongSide(detail) >= kMinBallPixels) return detail;
  }
  return Detail::k2816;
}

int64_t BallFinderOptions::StateBytes() const {
  constexpr int64_t kPlanes = 12;
  return kPlanes * LongSide(detail()) * LongSide(detail()) * 9 / 16;
}

// The state of one shot. It works in the pixels of Measured::bgr.
class BallFinder::Shot {
 public:
  Shot(const Measured& first, double smallest)
      : background_(first.bgr),
        repeats_(first.thumbnail, first.seconds),
        clock_(first.seconds),
        stamp_(first.seconds),
        seconds_(first.seconds),
        least_radius_(
            static_cast<float>(0.4 * std::max(kMinBallPixels, smallest * std::max(first.bgr.cols, first.bgr.rows)))) {
    const double scale =
        1.0 * std::max(first.display_size.width, first.display_size.height) / std::max(first.bgr.cols, first.bgr.rows);
    to_display_ = {{scale, 0}, {(scale - 1) / 2, (scale - 1) / 2}};
  }

  // If not, the frame starts a new shot: after a long gap or a large zoom, the state is of no use.
  bool Continues(const Measured& measured) const {
    constexpr double kMaxGapSeconds = 1;
    const double gap = measured.seconds - stamp_, zoom = to_frame_.zoom();
    return measured.camera && measured.bgr.size() == background_.size() && gap > 0 && gap < kMaxGapSeconds &&
           zoom > 0.1 && zoom < 10;
  }

  FoundBalls Update(const Measured& measured, int64_t& next_track) {
    std::vector<Ellipse> in_sight;
    for (const BallTrack& track : tracks_) {
      if (track.seen()) in_sight.push_back(track.ellipse());
    }
    stamp_ = measured.seconds;
    const FrameKind kind = repeats_.Classify(measured.thumbnail, stamp_, in_sight, clock_.ExpectsRepeat());
    CadenceClock::Reading taken = clock_.Read(stamp_, kind);
    if (!taken.revised.empty()) Retime(taken.revised);
    pending_motion_ = pending_motion_.Then(measured.camera->background);
    // While all balls are hidden, an unchanged picture does not show that the frame is a repeat.
    const bool repeat = kind == FrameKind::kRepeat && (tracks_.empty() || !in_sight.empty());
    FoundBalls found = repeat ? Repeated() : Search(measured.bgr, taken.seconds, next_track);
    found.seconds = seconds_;
    found.retimed = std::move(taken.revised);
    found.to_frame = to_display_.Inverse().Then(to_frame_).Then(to_display_);
    return found;
  }

 private:
  void Retime(const std::map<double, double>& times) {
    seconds_ = Retimed(seconds_, times);
    initiator_.Retime(times);
    for (BallTrack& track : tracks_) track.Retime(times);
  }

  FoundBalls Repeated() const { return {.balls = TrackedBalls(), .repeat = true}; }

  FoundBalls Search(const cv::Mat3b& bgr, double seconds, int64_t& next_track) {
    FoundBalls found;
    const double step = seconds - std::exchange(seconds_, seconds);
    found.new_scene = tracks_.empty() && HasDrifted();
    if (found.new_scene) to_frame_ = {}, initiator_ = {};
    const Similarity moved = CameraStep(std::exchange(pending_motion_, {}));
    to_frame_ = to_frame_.Then(moved);
    background_.Compare(bgr, moved);
    const TrackingContext context{background_, to_frame_, seconds_};

    std::vector<Ellipse> seen = MatchTracks(context);
    const std::vector<Tracklet> tracklets = initiator_.Add(UnmatchedDetections(context, seen), step);
    // A gray ball looks like a shadow, so it is accepted only until another ball appears that may have cast it.
    const auto is_shadow = [&](const BallCandidate& candidate) {
      return std::ranges::any_of(tracklets, [&](const Tracklet& tracklet) {
        return !tracklet.back().candidate.shadow && candidate.MayBeShadowOf(tracklet.back().candidate.contrast);
      });
    };
    std::erase_if(tracks_, [&](const BallTrack& track) {
      const bool over = track.IsOver(seconds_) || is_shadow(track.first());
      if (over) found.ended.push_back(track.id());
      return over;
    });
    found.balls = TrackedBalls();
    for (const Tracklet& tracklet : tracklets) {
      if (tracks_.size() == kMaxBalls || is_shadow(tracklet.back().candidate)) continue;
      FoundBall& ball = found.balls.emplace_back(Describe(tracks_.emplace_back(next_track++, tracklet, context)));
      for (size_t i = 0; i + 1 < tracklet.size(); ++i)
        ball.earlier_positions.push_back({tracklet[i].seconds, to_display_(tracklet[i].position)});
      seen.push_back(tracks_.back().ellipse());
    }
    background_.Update(step, seen);
    return found;
  }

  std::vector<FoundBall> TrackedBalls() const {
    std::vector<FoundBall> balls;
    for (const BallTrack& track : tracks_) {
      if (ShouldReport(track)) balls.push_back(Describe(track));
    }
    return balls;
  }

  // Whether directions and lengths in stabilised coordinates differ too much from those in the frame.
  bool HasDrifted() const {
    return cv::norm(to_frame_.linear - cv::Point2d(1, 0)) > 0.15 ||
           cv::norm(to_frame_.shift) > background_.size().width + background_.size().height;
  }

  // Tiny motions count as none, so that estimation errors do not make a fixed camera drift.
  Similarity CameraStep(const Similarity& motion_in_display) const {
    constexpr double kMinPixels = 0.25;
    const Similarity moved = to_display_.Then(motion_in_display).Then(to_display_.Inverse());
    return Displacement(moved, background_.size()) < kMinPixels ? Similarity() : moved;
  }

  // The most recently seen tracks are matched first, so that a hidden ball's track does not jump to another ball.
  std::vector<Ellipse> MatchTracks(const TrackingContext& context) {
    std::vector<BallTrack*> order;
    for (BallTrack& track : tracks_) order.push_back(&track);
    std::ranges::stable_sort(order, std::greater(), &BallTrack::last_seen);
    std::vector<Ellipse> seen;
    for (BallTrack* track : order) {
      track->Follow(context, seen);
      if (track->seen()) seen.push_back(track->ellipse());
    }
    return seen;
  }

  // The frame's detections that belong to no track. Those that resume a hidden ball's track are added to `seen`
  // instead.
  std::vector<BallDetection> UnmatchedDetections(const TrackingContext& context, std::vector<Ellipse>& seen) {
    constexpr float kMinSupport = 0.6F;
    std::vector<BallDetection> detections;
    for (const BallCandidate& candidate : FindBallCandidates(background_, least_radius_, seen)) {
      const auto casts = [&](const BallTrack& track) { return candidate.MayBeShadowOf(track.first().contrast); };
      if (std::ranges::any_of(tracks_, casts)) continue;
      const BallDetection detection{candidate, seconds_, to_frame_.Inverse()(candidate.ellipse.centre)};
      const auto owner =
          std::ranges::find_if(tracks_, [&](const BallTrack& track) { return track.CouldBe(detection); });
      if (owner != tracks_.end() && candidate.support >= kMinSupport) {
        owner->Resume(detection, context);
        seen.push_back(candidate.ellipse);
      } else {
        detections.push_back(detection);
      }
    }
    return detections;
  }

  bool ShouldReport(const BallTrack& track) const {
    constexpr double kMaxCoastSeconds = 0.35;
    return track.seen() || (seconds_ - track.last_seen() <= kMaxCoastSeconds &&
                            cv::Rect2f({}, background_.size()).contains(track.ellipse().centre));
  }

  FoundBall Describe(const BallTrack& track) const {
    return {track.id(), track.seen(), to_display_(track.ellipse().centre), to_display_.zoom() * track.radius(),
            track.look()};
  }

  BackgroundModel background_;
  RepeatDetector repeats_;
  CadenceClock clock_;
  double stamp_;
  double seconds_;             // When the picture that was searched last was taken.
  Similarity pending_motion_;  // The camera's motion since that picture.
  float least_radius_;
  Similarity to_display_;
  Similarity to_frame_;
  TrackInitiator initiator_;
  std::vector<BallTrack> tracks_;
};

BallFinder::BallFinder(const BallFinderOptions& options) : options_(options) {}
BallFinder::BallFinder(BallFinder&&) noexcept = default;
BallFinder& BallFinder::operator=(BallFinder&&) noexcept = default;
BallFinder::~BallFinder() = default;

BallFinder::Measured BallFinder::Measure(const FrameWindow& window) const {
  const Frame& frame = *window.current;
  Measured measured{frame.DetailedBgr(detail()), frame.display_size(), Seconds(frame.time())};
  measured.thumbnail = RepeatThumbnail(measured.bgr);
  if (!window.earlier.empty()) {
    measured.camera = EstimateCameraMotion(*window.earlier.front(), frame, MotionPrecision::kFine);
  }
  return measured;
}

FoundBalls BallFinder::Update(const Measured& measured) {
  if (shot_ && shot_->Continues(measured)) return shot_->Update(measured, next_track_);
  shot_ = std::make_unique<Shot>(measured, options_.smallest);
  return {.new_scene = true, .seconds = measured.seconds};
}

}  // namespace fovea
