#include "src/trajectory/train/trainer.h"

#include "fovea/base/status.h"
#include "src/trajectory/filter/paper_filter.h"
#include "src/trajectory/train/track_sampler.h"

namespace fovea {

using trajectory::kFolds;
using trajectory::SmoothedTrack;
using trajectory::TrackSamples;

// Passes over the tracks: the first estimate the priors and find the bounces, and the later collect training examples.
class TrajectoryTrainer::Work {
 public:
  explicit Work(TrajectoryTrainingOptions options) : options_(std::move(options)) {
    if (options_.parent && options_.parent->trained) parent_ = &*options_.parent->trained;
  }

  void Add(BallSample sample) {
    if (options_.space == Space::kPixels) sample.position.z = 0;
    sampler_.Add(sample);
  }

  bool done() const { return stage_ == Stage::kDone; }

  void Step() {
    if (stage_ == Stage::kCollectSamples) return Begin();
    if (stage_ == Stage::kDone) return;
    if (stage_ == Stage::kFit) {
      fit_->Step();
      if (fit_->done()) stage_ = Stage::kDone;
      return;
    }
    for (size_t samples = 0; samples < 2000 && track_ < tracks_.size(); samples += tracks_[track_++].size()) {
      stage_ == Stage::kEstimateScene ? EstimateScene() : CollectExamples();
    }
    if (track_ < tracks_.size()) return;
    track_ = 0;
    stage_ == Stage::kEstimateScene ? EndScenePass() : EndExamplePass();
  }

  absl::StatusOr<TrainedTrajectoryModel> Finish();

 private:
  enum class Stage { kCollectSamples, kEstimateScene, kCollectExamples, kFit, kDone };
  static constexpr int kScenePasses = 3;
  static constexpr size_t kMinTracksToCorrect = 4;
  static constexpr double kNewSceneChance = 0.05;
  static constexpr double kEnoughExamples = 80'000;
  static constexpr double kMaxExamples = 120'000;
  static constexpr double kTrainedPriorFlights = 15;

  void Begin() {
    tracks_ = sampler_.Take();
    for (const TrackSamples& track : tracks_) samples_ += std::ssize(track);
    stage_ = tracks_.empty() ? Stage::kDone : Stage::kEstimateScene;
    if (tracks_.empty()) return;
    flight_.space = options_.space;
    flight_.priors = parent_ != nullptr ? parent_->priors : trajectory::EstimatePriors(tracks_, options_.space);
    centre_ = parent_correction() != nullptr ? parent_correction()->centre : trajectory::CentreOf(tracks_);
    smoothed_tracks_.resize(tracks_.size());
    NewScene();
  }

  void NewScene() { scene_.emplace(options_.space, flight_.priors, flight_.surfaces, /*with_timing=*/false); }

  void EstimateScene() {
    smoothed_tracks_[track_] = SmoothedTrack::Of(tracks_[track_], *scene_);
    priors_seen_.push_back(scene_->priors());
  }

  void EndScenePass() {
    flight_.priors = MeanOf(std::exchange(priors_seen_, {}));
    flight_.priors.flights = kTrainedPriorFlights;
    std::vector<Impact> impacts = parent_ != nullptr ? parent_->impacts : std::vector<Impact>();
    const size_t inherited = impacts.size();
    for (const SmoothedTrack& track : smoothed_tracks_)
      impacts.insert(impacts.end(), track.impacts.begin(), track.impacts.end());
    bounces_ = impacts.size() - inherited;
    flight_.impacts.clear();
    const size_t stride = impacts.size() / TrainedFlight::kMaxImpacts + 1;
    for (size_t i = 0; i < impacts.size(); i += stride) flight_.impacts.push_back(impacts[i]);
    flight_.surfaces = FindSurfaces(flight_.impacts, flight_.priors.up);
    NewScene();
    if (++pass_ < kScenePasses) return;
    pass_ = 0;
    const bool corrects = options_.method == TrajectoryMethod::kPhysics && options_.effort > 0;
    examples_.reserve(corrects ? static_cast<size_t>(std::min(1.05 * kMaxExamples, 1.0 * samples_ * example_passes()))
                               : 0);
    stage_ = corrects && tracks_.size() >= kMinTracksToCorrect ? Stage::kCollectExamples : Stage::kDone;
  }

  static FlightPriors MeanOf(const std::vector<FlightPriors>& all) {
    FlightPriors mean = all.front();
    double count = 0;
    for (const FlightPriors& priors : all) {
      const double share = 1 / ++count;
      for (const auto vector : {&FlightPriors::gravity, &FlightPriors::gravity_sigma, &FlightPriors::noise}) {
        mean.*vector = Lerp(mean.*vector, priors.*vector, share);
      }
      for (const auto number :
           {&FlightPriors::drag, &FlightPriors::fade_sigma, &FlightPriors::turn_sigma, &FlightPriors::speed}) {
        mean.*number = std::lerp(mean.*number, priors.*number, share);
      }
    }
    return mean;
  }

  int example_passes() const {
    return std::clamp(static_cast<int>(kEnoughExamples / static_cast<double>(samples_)), 2, 8);
  }

  void CollectExamples() {
    const bool degraded = pass_ > 0;
    if (degraded && rng_.Uniform() < kNewSceneChance) NewScene();  // As at the start of a short stream.
    // Neighbouring tracks share a game and a camera, so they are held out together.
    const trajectory::TrainingExample blank{.fold = static_cast<int>(track_ * kFolds / tracks_.size()),
                                            .degraded = degraded};
    const TrackSamples& track = tracks_[track_];
    AddExamples(degraded ? Degrade(track, rng_) : track, smoothed_tracks_[track_], *scene_, centre_, blank,
                kMaxExamples / static_cast<double>(samples_ * example_passes()), rng_, examples_);
  }

  void EndExamplePass() {
    NewScene();
    if (++pass_ < example_passes()) return;
    const bool can_hold_out = std::ranges::any_of(
        examples_, [&](const trajectory::TrainingExample& example) { return example.fold != examples_.front().fold; });
    stage_ = can_hold_out ? Stage::kFit : Stage::kDone;
    if (!can_hold_out) return;
    fit_.emplace(std::move(examples_), AxesOf(options_.space), flight_.priors.up, centre_, parent_correction(),
                 options_.effort);
  }

  const LearnedCorrection* parent_correction() const {
    return parent_ != nullptr && parent_->correction ? &*parent_->correction : nullptr;
  }

  void TakeCorrection(TrainedTrajectoryModel& result);

  TrajectoryTrainingOptions options_;
  const TrainedFlight* parent_ = nullptr;
  trajectory::TrackSampler sampler_{kMaxSamples};
  Stage stage_ = Stage::kCollectSamples;
  int pass_ = 0;
  size_t track_ = 0;
  std::vector<TrackSamples> tracks_;
  int64_t samples_ = 0;
  size_t bounces_ = 0;
  TrainedFlight flight_;
  Vec3 centre_;
  std::optional<trajectory::SceneModel> scene_;
  std::vector<FlightPriors> priors_seen_;
  std::vector<SmoothedTrack> smoothed_tracks_;
  trajectory::Rng rng_{0};
  std::vector<trajectory::TrainingExample> examples_;
  std::optional<trajectory::CorrectionFit> fit_;
};

void TrajectoryTrainer::Work::TakeCorrection(TrainedTrajectoryModel& result) {
  trajectory::CorrectionFit::Result fitted = fit_->Finish();
  flight_.correction = std::move(fitted.correction);
  constexpr int kHeadAt200Ms = 3;
  static_assert(trajectory::kHorizonSeconds[kHeadAt200Ms] == 0.2);
  for (const auto& [head, name] :
       {std::pair(kHeadAt200Ms, "error_200ms"), {trajectory::kLandingPositionHead, "bounce_error"}}) {
    if (!fitted.physics_error[head]) continue;
    result.scores[name] = std::min(*fitted.corrected_error[head], *fitted.physics_error[head]);
    result.scores[fmt::format("{}_physics_alone", name)] = *fitted.physics_error[head];
  }
  result.summary += flight_.correction ? "\nthe learned correction beat the physics on held-out tracks, and is kept"
                                       : "\nthe learned correction did not beat the physics, and is left out";
  if (result.scores.empty()) return;
  result.summary += fmt::format("\nthe scores are median errors on held-out tracks, in {}",
                                options_.space == Space::kPixels ? "pixels" : "metres");
}

absl::StatusOr<TrainedTrajectoryModel> TrajectoryTrainer::Work::Finish() {
  if (tracks_.empty()) {
    return InvalidArgument(
        "no track has {} usable samples, so there is nothing to learn from; give longer tracks, or videos "
        "in which a ball flies",
        trajectory::TrackSampler::kMinSegmentSamples);
  }
  int64_t accepted = 0;
  for (const SmoothedTrack& track : smoothed_tracks_) accepted += std::ssize(track.measurements);
  if (4 * accepted < samples_) {
    return InvalidArgument("only {} of {} samples fit a flight; give each ball a track of its own, in order of time",
                           accepted, samples_);
  }
  TrainedTrajectoryModel result{.summary = fmt::format("trained on {} of {} samples, in {} tracks with {} bounces",
                                                       samples_, sampler_.offered(), tracks_.size(), bounces_)};
  if (fit_) TakeCorrection(result);
  if (options_.method == TrajectoryMethod::kPaper) {
    flight_.matrices = trajectory::RegressMatrices(smoothed_tracks_, AxesOf(options_.space));
    if (!flight_.matrices) return InvalidArgument("the paper's matrix needs more evenly spaced samples than these");
  }
  result.model = {options_.method, std::move(flight_)};
  FOVEA_RETURN_IF_ERROR(WithContext(result.model.Validate(), "these tracks are too unlike a ball's to learn from"));
  return result;
}

absl::StatusOr<TrajectoryTrainer> TrajectoryTrainer::Create(const TrajectoryTrainingOptions& options) {
  if (!(options.effort >= 0 && options.effort <= 10)) {
    return InvalidArgument("effort is {}; it must be from 0 to 10", options.effort);
  }
  if (options.parent) FOVEA_RETURN_IF_ERROR(options.parent->CheckSpace(options.space));
  if (options.parent && options.parent->trained &&
      (options.method == TrajectoryMethod::kPaper || options.parent->method == TrajectoryMethod::kPaper)) {
    return InvalidArgument("the paper's matrix cannot be trained further; train it anew on all the tracks");
  }
  return TrajectoryTrainer(std::make_unique<Work>(options));
}

TrajectoryTrainer::TrajectoryTrainer(std::unique_ptr<Work> work) : work_(std::move(work)) {}
TrajectoryTrainer::TrajectoryTrainer(TrajectoryTrainer&&) noexcept = default;
TrajectoryTrainer::~TrajectoryTrainer() = default;

void TrajectoryTrainer::Add(const BallSample& sample) { work_->Add(sample); }
bool TrajectoryTrainer::done() const { return work_->done(); }
void TrajectoryTrainer::Step() { work_->Step(); }
absl::StatusOr<TrainedTrajectoryModel> TrajectoryTrainer::Finish() { return work_->Finish(); }

}  // namespace fovea
