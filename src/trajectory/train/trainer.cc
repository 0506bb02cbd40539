#include "src/trajectory/train/trainer.h"

#include "fovea/base/status.h"
#include "src/trajectory/filter/paper_filter.h"
#include "src/trajectory/train/track_archive.h"

namespace fovea {

using trajectory::kFolds;
using trajectory::SmoothedTrack;
using trajectory::TrackSamples;

// Passes over the tracks: the first ones settle the priors and find the bounces, and the later ones collect lessons.
class TrajectoryTrainer::Work {
 public:
  explicit Work(TrajectoryTrainingOptions options) : options_(std::move(options)) {
    if (options_.parent && options_.parent->trained) parent_ = &*options_.parent->trained;
  }

  void Add(BallSample sample) {
    if (options_.space == Space::kPixels) sample.position.z = 0;
    archive_.Add(sample);
  }

  bool done() const { return stage_ == Stage::kDone; }

  void Step() {
    if (stage_ == Stage::kCollect) return Begin();
    if (stage_ == Stage::kDone) return;
    if (stage_ == Stage::kFit) {
      fit_->Step();
      if (fit_->done()) stage_ = Stage::kDone;
      return;
    }
    for (size_t samples = 0; samples < 2000 && track_ < tracks_.size(); samples += tracks_[track_++].size()) {
      stage_ == Stage::kSurvey ? Survey() : Study();
    }
    if (track_ < tracks_.size()) return;
    track_ = 0;
    stage_ == Stage::kSurvey ? EndSurvey() : EndStudy();
  }

  absl::StatusOr<TrainedTrajectoryModel> Finish();

 private:
  enum class Stage { kCollect, kSurvey, kStudy, kFit, kDone };
  static constexpr int kSurveys = 3;
  static constexpr size_t kLeastTracksToCorrect = 4;
  static constexpr double kNewSceneChance = 0.05;
  static constexpr double kEnoughLessons = 80'000;
  static constexpr double kMostLessons = 120'000;
  static constexpr double kFlightsOfAModel = 15;

  void Begin() {
    tracks_ = archive_.Take();
    for (const TrackSamples& track : tracks_) samples_ += std::ssize(track);
    stage_ = tracks_.empty() ? Stage::kDone : Stage::kSurvey;
    if (tracks_.empty()) return;
    flight_.space = options_.space;
    flight_.priors = parent_ != nullptr ? parent_->priors : trajectory::GuessPriors(tracks_, options_.space);
    centre_ = parent_correction() != nullptr ? parent_correction()->centre : trajectory::CentreOf(tracks_);
    hindsights_.resize(tracks_.size());
    NewScene();
  }

  void NewScene() { scene_.emplace(options_.space, flight_.priors, flight_.surfaces, /*with_timing=*/false); }

  void Survey() {
    hindsights_[track_] = SmoothedTrack::Of(tracks_[track_], *scene_);
    priors_seen_.push_back(scene_->priors());
  }

  void EndSurvey() {
    flight_.priors = MeanOf(std::exchange(priors_seen_, {}));
    flight_.priors.flights = kFlightsOfAModel;
    std::vector<Impact> impacts = parent_ != nullptr ? parent_->impacts : std::vector<Impact>();
    const size_t inherited = impacts.size();
    for (const SmoothedTrack& track : hindsights_)
      impacts.insert(impacts.end(), track.impacts.begin(), track.impacts.end());
    bounces_ = impacts.size() - inherited;
    flight_.impacts.clear();
    const size_t stride = impacts.size() / TrainedFlight::kMostImpacts + 1;
    for (size_t i = 0; i < impacts.size(); i += stride) flight_.impacts.push_back(impacts[i]);
    flight_.surfaces = FindSurfaces(flight_.impacts, flight_.priors.up);
    NewScene();
    if (++pass_ < kSurveys) return;
    pass_ = 0;
    const bool corrects = options_.method == TrajectoryMethod::kPhysics && options_.effort > 0;
    lessons_.reserve(corrects ? static_cast<size_t>(std::min(1.05 * kMostLessons, 1.0 * samples_ * studies())) : 0);
    stage_ = corrects && tracks_.size() >= kLeastTracksToCorrect ? Stage::kStudy : Stage::kDone;
  }

  static FlightPriors MeanOf(const std::vector<FlightPriors>& all) {
    FlightPriors mean = all.front();
    double count = 0;
    for (const FlightPriors& priors : all) {
      const double share = 1 / ++count;
      for (const auto vector : {&FlightPriors::gravity, &FlightPriors::gravity_sigma, &FlightPriors::noise}) {
        mean.*vector = Between(mean.*vector, priors.*vector, share);
      }
      for (const auto number :
           {&FlightPriors::drag, &FlightPriors::fade_sigma, &FlightPriors::turn_sigma, &FlightPriors::speed}) {
        mean.*number = std::lerp(mean.*number, priors.*number, share);
      }
    }
    return mean;
  }

  int studies() const { return std::clamp(static_cast<int>(kEnoughLessons / static_cast<double>(samples_)), 2, 8); }

  void Study() {
    const bool altered = pass_ > 0;
    if (altered && dice_.Uniform() < kNewSceneChance) NewScene();  // Streams may be short.
    // Neighbouring tracks share a game and a camera, so they are held out together.
    const trajectory::TrainingExample blank{.fold = static_cast<int>(track_ * kFolds / tracks_.size()),
                                            .altered = altered};
    const TrackSamples& track = tracks_[track_];
    AddLessons(altered ? Damaged(track, dice_) : track, hindsights_[track_], *scene_, centre_, blank,
               kMostLessons / static_cast<double>(samples_ * studies()), dice_, lessons_);
  }

  void EndStudy() {
    NewScene();
    if (++pass_ < studies()) return;
    const bool can_hold_out = std::ranges::any_of(
        lessons_, [&](const trajectory::TrainingExample& lesson) { return lesson.fold != lessons_.front().fold; });
    stage_ = can_hold_out ? Stage::kFit : Stage::kDone;
    if (!can_hold_out) return;
    fit_.emplace(std::move(lessons_), AxesOf(options_.space), flight_.priors.up, centre_, parent_correction(),
                 options_.effort);
  }

  const LearnedCorrection* parent_correction() const {
    return parent_ != nullptr && parent_->correction ? &*parent_->correction : nullptr;
  }

  void TakeCorrection(TrainedTrajectoryModel& result);

  TrajectoryTrainingOptions options_;
  const TrainedFlight* parent_ = nullptr;
  trajectory::TrackArchive archive_{kMaxSamples};
  Stage stage_ = Stage::kCollect;
  int pass_ = 0;
  size_t track_ = 0;
  std::vector<TrackSamples> tracks_;
  int64_t samples_ = 0;
  size_t bounces_ = 0;
  TrainedFlight flight_;
  Vec3 centre_;
  std::optional<trajectory::SceneKnowledge> scene_;
  std::vector<FlightPriors> priors_seen_;
  std::vector<SmoothedTrack> hindsights_;
  trajectory::Dice dice_{0};
  std::vector<trajectory::TrainingExample> lessons_;
  std::optional<trajectory::CorrectionFit> fit_;
};

void TrajectoryTrainer::Work::TakeCorrection(TrainedTrajectoryModel& result) {
  trajectory::CorrectionFit::Result fitted = fit_->Finish();
  flight_.correction = std::move(fitted.correction);
  constexpr int kHeadAt200Ms = 3;
  static_assert(trajectory::kKnotSeconds[kHeadAt200Ms] == 0.2);
  for (const auto& [head, name] :
       {std::pair(kHeadAt200Ms, "error_200ms"), {trajectory::kLandingPlaceHead, "bounce_error"}}) {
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
        trajectory::TrackArchive::kShortestStretch);
  }
  int64_t believed = 0;
  for (const SmoothedTrack& track : hindsights_) believed += std::ssize(track.sightings);
  if (4 * believed < samples_) {
    return InvalidArgument("only {} of {} samples fit a flight; give each ball a track of its own, in order of time",
                           believed, samples_);
  }
  TrainedTrajectoryModel result{.summary = fmt::format("trained on {} of {} samples, in {} tracks with {} bounces",
                                                       samples_, archive_.offered(), tracks_.size(), bounces_)};
  if (fit_) TakeCorrection(result);
  if (options_.method == TrajectoryMethod::kPaper) {
    flight_.matrices = trajectory::RegressMatrices(hindsights_, AxesOf(options_.space));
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
