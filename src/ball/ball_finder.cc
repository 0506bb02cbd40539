#include "src/ball/ball_finder.h"

#include "fovea/base/status.h"
#include "src/ball/ball_track.h"
#include "src/ball/cadence_clock.h"

namespace fovea {
namespace {

constexpr double kLeastBallPixels = 4.9;  // Across.

// The farthest that a corner of the picture goes.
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
    if (smallest * LongSide(detail) >= kLeastBallPixels) return detail;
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
      : backdrop_(first.bgr),
        repeats_(first.thumbnail, first.seconds),
        clock_(first.seconds),
        stamp_(first.seconds),
        seconds_(first.seconds),
        least_radius_(
            static_cast<float>(0.4 * std::max(kLeastBallPixels, smallest * std::max(first.bgr.cols, first.bgr.rows)))) {
    const double scale =
        1.0 * std::max(first.display_size.width, first.display_size.height) / std::max(first.bgr.cols, first.bgr.rows);
    to_display_ = {{scale, 0}, {(scale - 1) / 2, (scale - 1) / 2}};
  }

  // Else the frame starts a new shot: after a long gap or a great zoom nothing is where it was.
  bool GoesOnWith(const Measured& measured) const {
    constexpr double kLongestGap = 1;
    const double gap = measured.seconds - stamp_, zoom = to_frame_.zoom();
    return measured.camera && measured.bgr.size() == backdrop_.size() && gap > 0 && gap < kLongestGap && zoom > 0.1 &&
           zoom < 10;
  }

  FoundBalls Update(const Measured& measured, int64_t& next_track) {
    std::vector<Oval> in_sight;
    for (const BallTrack& track : tracks_) {
      if (track.seen()) in_sight.push_back(track.oval());
    }
    stamp_ = measured.seconds;
    const Showing showing = repeats_.Judge(measured.thumbnail, stamp_, in_sight, clock_.ExpectsRepeat());
    CadenceClock::Reading taken = clock_.Read(stamp_, showing);
    if (!taken.revised.empty()) Retime(taken.revised);
    unspent_motion_ = unspent_motion_.Then(measured.camera->background);
    // While all balls are hidden, a picture that stands still is no sign that they do.
    const bool repeat = showing == Showing::kRepeat && (tracks_.empty() || !in_sight.empty());
    FoundBalls found = repeat ? Repeated() : Search(measured.bgr, taken.seconds, next_track);
    found.seconds = seconds_;
    found.retimed = std::move(taken.revised);
    found.to_frame = to_display_.Inverse().Then(to_frame_).Then(to_display_);
    return found;
  }

 private:
  void Retime(const std::map<double, double>& times) {
    seconds_ = Retimed(seconds_, times);
    starter_.Retime(times);
    for (BallTrack& track : tracks_) track.Retime(times);
  }

  FoundBalls Repeated() const { return {.balls = TrackedBalls(), .repeat = true}; }

  FoundBalls Search(const cv::Mat3b& bgr, double seconds, int64_t& next_track) {
    FoundBalls found;
    const double step = seconds - std::exchange(seconds_, seconds);
    found.new_scene = tracks_.empty() && HasDrifted();
    if (found.new_scene) to_frame_ = {}, starter_ = {};
    const Similarity moved = CameraStep(std::exchange(unspent_motion_, {}));
    to_frame_ = to_frame_.Then(moved);
    backdrop_.Compare(bgr, moved);
    const BallStage stage{backdrop_, to_frame_, seconds_};

    std::vector<Oval> seen = FollowTracks(stage);
    const std::vector<GlimpseChain> chains = starter_.Add(UnclaimedGlimpses(stage, seen), step);
    // A gray ball looks like a shadow, so it is believed only until another ball shows what may have cast it.
    const auto is_cast = [&](const BallCandidate& candidate) {
      return std::ranges::any_of(chains, [&](const GlimpseChain& chain) {
        return !chain.back().candidate.shadow && candidate.MayBeShadowOf(chain.back().candidate.contrast);
      });
    };
    std::erase_if(tracks_, [&](const BallTrack& track) {
      const bool over = track.IsOver(seconds_) || is_cast(track.first());
      if (over) found.ended.push_back(track.id());
      return over;
    });
    found.balls = TrackedBalls();
    for (const GlimpseChain& chain : chains) {
      if (tracks_.size() == kMostBalls || is_cast(chain.back().candidate)) continue;
      FoundBall& ball = found.balls.emplace_back(Describe(tracks_.emplace_back(next_track++, chain, stage)));
      for (size_t i = 0; i + 1 < chain.size(); ++i)
        ball.earlier_positions.push_back({chain[i].seconds, to_display_(chain[i].place)});
      seen.push_back(tracks_.back().oval());
    }
    backdrop_.Learn(step, seen);
    return found;
  }

  std::vector<FoundBall> TrackedBalls() const {
    std::vector<FoundBall> balls;
    for (const BallTrack& track : tracks_) {
      if (IsWorthTelling(track)) balls.push_back(Describe(track));
    }
    return balls;
  }

  // Then "down" and "a pixel" in the still scene no longer mean what they do in the frame.
  bool HasDrifted() const {
    return cv::norm(to_frame_.linear - cv::Point2d(1, 0)) > 0.15 ||
           cv::norm(to_frame_.shift) > backdrop_.size().width + backdrop_.size().height;
  }

  // The errors of estimates must not make a fixed camera wander.
  Similarity CameraStep(const Similarity& background) const {
    constexpr double kLeastPixels = 0.25;
    const Similarity moved = to_display_.Then(background).Then(to_display_.Inverse());
    return Displacement(moved, backdrop_.size()) < kLeastPixels ? Similarity() : moved;
  }

  // Those that were just seen choose first, so that a hidden ball's track does not jump to another ball.
  std::vector<Oval> FollowTracks(const BallStage& stage) {
    std::vector<BallTrack*> order;
    for (BallTrack& track : tracks_) order.push_back(&track);
    std::ranges::stable_sort(order, std::greater(), &BallTrack::last_seen);
    std::vector<Oval> seen;
    for (BallTrack* track : order) {
      track->Follow(stage, seen);
      if (track->seen()) seen.push_back(track->oval());
    }
    return seen;
  }

  // The frame's candidates, but for those that are a hidden ball come out again; these join `seen`.
  std::vector<BallGlimpse> UnclaimedGlimpses(const BallStage& stage, std::vector<Oval>& seen) {
    constexpr float kLeastSupport = 0.6F;
    std::vector<BallGlimpse> glimpses;
    for (const BallCandidate& candidate : FindBallCandidates(backdrop_, least_radius_, seen)) {
      const auto casts = [&](const BallTrack& track) { return candidate.MayBeShadowOf(track.first().contrast); };
      if (std::ranges::any_of(tracks_, casts)) continue;
      const BallGlimpse glimpse{candidate, seconds_, to_frame_.Inverse()(candidate.oval.centre)};
      const auto owner = std::ranges::find_if(tracks_, [&](const BallTrack& track) { return track.CouldBe(glimpse); });
      if (owner != tracks_.end() && candidate.support >= kLeastSupport) {
        owner->Resume(glimpse, stage);
        seen.push_back(candidate.oval);
      } else {
        glimpses.push_back(glimpse);
      }
    }
    return glimpses;
  }

  bool IsWorthTelling(const BallTrack& track) const {
    constexpr double kLongestGuess = 0.35;
    return track.seen() || (seconds_ - track.last_seen() <= kLongestGuess &&
                            cv::Rect2f({}, backdrop_.size()).contains(track.oval().centre));
  }

  FoundBall Describe(const BallTrack& track) const {
    return {track.id(), track.seen(), to_display_(track.oval().centre), to_display_.zoom() * track.radius(),
            track.look()};
  }

  BackgroundModel backdrop_;
  RepeatWatch repeats_;
  CadenceClock clock_;
  double stamp_;
  double seconds_;             // When the picture that was searched last was taken.
  Similarity unspent_motion_;  // The camera's, since that picture.
  float least_radius_;
  Similarity to_display_;
  Similarity to_frame_;
  TrackStarter starter_;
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
  if (shot_ && shot_->GoesOnWith(measured)) return shot_->Update(measured, next_track_);
  shot_ = std::make_unique<Shot>(measured, options_.smallest);
  return {.new_scene = true, .seconds = measured.seconds};
}

}  // namespace fovea
