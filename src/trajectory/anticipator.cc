#include "src/trajectory/anticipator.h"

#include <list>
#include <unordered_map>

#include "fovea/base/status.h"
#include "src/trajectory/adapt/alignment_estimator.h"
#include "src/trajectory/anticipatory_gaze.h"
#include "src/trajectory/correction/corrector.h"
#include "src/trajectory/filter/paper_filter.h"
#include "src/trajectory/forecast_calibrator.h"
#include "src/trajectory/scene/gravity_estimator.h"

namespace fovea {
namespace {

using trajectory::Flight;
using trajectory::FlightPath;
using trajectory::ForecastCalibrator;

constexpr double kMaxHorizonSeconds = 5;
constexpr int kMaxPathPoints = 64;

// The 90% region of a normal distribution.
ForecastEllipse EllipseOf(Vec3 sigma, Space space) {
  if (space == Space::kPixels) sigma.z = 0;
  return {sigma * (space == Space::kPixels ? 2.146 : 2.5)};
}

Forecast PhysicalForecast(const FlightPath& path, double seconds, Space space) {
  const double sigma = path.SigmaAt(seconds);
  return {seconds, path.At(seconds).position, EllipseOf({sigma, sigma, sigma}, space)};
}

void SetState(const Flight& flight, Anticipation& answer) {
  answer.position = flight.position;
  answer.velocity = flight.velocity;
  answer.acceleration = flight.acceleration();
}

}  // namespace

struct Anticipator::State {
  struct Track {
    int64_t number = 0;
    trajectory::FlightTrack track;  // With the paper's model, it only rejects outliers.
    std::optional<trajectory::PaperFilter> paper;
    trajectory::AnticipatoryGazeController gaze;
    ForecastCalibrator::PendingForecasts pending;
    trajectory::GravityEstimator::History history;
    trajectory::AlignmentEstimator::Track probes;
  };

  State(std::shared_ptr<const TrajectoryModel> shared_model, const AnticipatorOptions& asked)
      : model(std::move(shared_model)),
        options(asked),
        scene(options.space, model->trained ? model->trained->priors : FlightPriors::BuiltIn(options.space),
              model->trained ? std::span(model->trained->surfaces) : std::span<const Surface>(),
              /*with_timing=*/!model->trained || !model->trained->correction) {
    if (model->trained && model->trained->correction) {
      corrector.emplace(*model->trained->correction, model->trained->priors.up.axis);
    }
    if (model->trained && model->method == TrajectoryMethod::kPhysics) aligner.emplace(*model->trained);
    if (model->method != TrajectoryMethod::kPaper) return;
    matrices = model->trained ? *model->trained->matrices : trajectory::KinematicMatrices(scene.axes(), scene.priors());
  }

  // Finds or creates a track, and marks it as the most recently used.
  Track& Find(int64_t number) {
    if (const auto found = by_number.find(number); found != by_number.end()) {
      balls.splice(balls.end(), balls, found->second);
    } else {
      if (balls.size() == kMaxTracks) End(balls.front().number);
      by_number[number] = balls.insert(balls.end(), {number});
    }
    return balls.back();
  }

  void End(int64_t number) {
    const auto found = by_number.find(number);
    if (found == by_number.end()) return;
    balls.erase(found->second);
    by_number.erase(found);
  }

  // As Find(). If the sample changes the estimated direction of gravity, the scene and all tracks start again.
  Track& FindAndCheckGravity(const BallSample& sample) {
    Track& ball = Find(sample.track);
    if (model->trained || !gravity.Update(sample, ball.history)) return ball;
    scene = {options.space, trajectory::BuiltInPriorsFacing(options.space, gravity.up()), {}, /*with_timing=*/true};
    calibrator = {};
    for (Track& each : balls) {
      // The paper's filter does not depend on that direction. It is kept, since every known track must have one.
      each = {.number = each.number, .paper = std::move(each.paper), .history = std::move(each.history)};
    }
    for (const auto& [seconds, position] : std::span(ball.history).first(ball.history.size() - 1)) {
      ball.track.Update({.seconds = seconds, .position = position}, scene);
    }
    return ball;
  }

  // `forecast` takes the seconds after the answer's time. They increase from call to call.
  template <typename Forecaster>
  void FillPath(const Forecaster& forecast, Anticipation& answer) const {
    const auto at = [&](double ahead) {
      Forecast point = forecast(ahead);
      point.seconds = answer.seconds + ahead;
      point.ellipse.radii = point.ellipse.radii * calibrator.ellipse_scale();
      return point;
    };
    for (int i = 1; i <= options.path_points; ++i) {
      answer.path.push_back(at(options.horizon_seconds * i / options.path_points));
    }
    answer.ahead = answer.path.empty() ? at(options.horizon_seconds) : answer.path.back();
  }

  // Learns from a sample that the track has used.
  void Realign(Track& ball) {
    if (aligner->LearnFromErrors(ball.track, ball.probes)) scene.Align(aligner->OfStream());
    if (corrector) corrector->LearnBounceHeight(ball.track);
    ball.track.Align(aligner->Of(ball.probes));
  }

  // Makes a forecast for Realign() to learn from later.
  void Probe(Track& ball, const Anticipation& answer) {
    constexpr double kSeconds = trajectory::AlignmentEstimator::kProbeSeconds;
    const auto forecast = [&](const trajectory::Alignment& alignment) -> std::optional<Forecast> {
      const FlightPath path(ball.track, scene, kSeconds * std::max(alignment.time, 1.0), alignment);
      const Forecast physical = PhysicalForecast(path, kSeconds, options.space);
      if (!corrector) return physical;
      // Outside the correction's range the errors are not its own, and would misalign it.
      const trajectory::Corrections corrections = corrector->Run(ball.track, scene, path);
      if (corrections.trust < 1) return std::nullopt;
      return corrector->Ahead(corrections, path, kSeconds, physical);
    };
    const bool bounces_soon = answer.bounce && answer.bounce->seconds < answer.seconds + kSeconds;
    aligner->ProbeIfDue(ball.track, bounces_soon, forecast, ball.probes);
  }

  // `unseen` is the time since the track's last accepted sample. Returns the forecast for the calibrator to check.
  ForecastCalibrator::PendingForecast ForecastByPhysics(const Track& ball, double unseen, Anticipation& answer) {
    const double reach = unseen + options.horizon_seconds;
    const FlightPath path(ball.track, scene, corrector ? std::max(reach, trajectory::kHorizonSeconds.back()) : reach,
                          ball.track.ball().alignment);
    const auto physical = [&](double seconds) { return PhysicalForecast(path, seconds, options.space); };
    std::optional<BounceForecast> bounce;
    if (path.landing()) bounce = {physical(path.landing()->seconds), path.landing()->seconds_sigma};
    ForecastCalibrator::PendingForecast pending_forecast;
    trajectory::Corrections corrections;
    if (corrector) {
      corrections = corrector->Run(ball.track, scene, path);
      pending_forecast.physical = path.At(reach).position;
      pending_forecast.corrected =
          corrector->Ahead(corrections, path, reach, {.position = pending_forecast.physical}).position;
      corrections.trust *= calibrator.trust();
      bounce = corrector->Landing(corrections, path, bounce);
    }
    const auto forecast = [&](double ahead) {
      const double seconds = unseen + ahead;
      return corrector ? corrector->Ahead(corrections, path, seconds, physical(seconds)) : physical(seconds);
    };
    SetState(path.At(unseen), answer);
    if (unseen > 0) answer.position = forecast(0).position;
    FillPath(forecast, answer);
    if (bounce && bounce->seconds >= unseen) {
      bounce->seconds += answer.seconds - unseen;
      answer.bounce = bounce;
    }
    return pending_forecast;
  }

  void ForecastByPaper(Track& ball, Anticipation& answer) {
    const trajectory::Measurement& last = ball.track.recent().back();
    if (answer.use == SampleUse::kUsed) {
      const bool goes_on = ball.paper && ball.track.recent().size() > 1 && ball.paper->flight().seconds < last.seconds;
      goes_on ? ball.paper->Update(last) : static_cast<void>(ball.paper.emplace(*matrices, scene.priors(), last));
    }
    trajectory::PaperFilter filter = *ball.paper;
    filter.PredictTo(answer.seconds);
    SetState(filter.flight(), answer);
    const auto forecast = [&](double ahead) {
      filter.PredictTo(answer.seconds + ahead);
      return Forecast{.position = filter.flight().position, .ellipse = EllipseOf(filter.sigma(), options.space)};
    };
    FillPath(forecast, answer);
  }

  std::shared_ptr<const TrajectoryModel> model;
  AnticipatorOptions options;
  trajectory::SceneModel scene;
  std::optional<trajectory::Corrector> corrector;
  std::optional<PaperMatrices> matrices;
  std::optional<trajectory::AlignmentEstimator> aligner;
  ForecastCalibrator calibrator;
  trajectory::GravityEstimator gravity{options.space};
  std::list<Track> balls;  // Least recently used first.
  std::unordered_map<int64_t, std::list<Track>::iterator> by_number;
};

std::shared_ptr<const TrajectoryModel> BuiltInTrajectoryModel() { return std::make_shared<TrajectoryModel>(); }

absl::Status AnticipatorOptions::Validate() const {
  if (!(horizon_seconds >= 0 && horizon_seconds <= kMaxHorizonSeconds)) {
    return InvalidArgument("the horizon is {} s; it must be from 0 to {}", horizon_seconds, kMaxHorizonSeconds);
  }
  if (path_points >= 0 && path_points <= kMaxPathPoints) return absl::OkStatus();
  return InvalidArgument("path_points is {}; the limit is {}", path_points, kMaxPathPoints);
}

absl::StatusOr<Anticipator> Anticipator::Create(std::shared_ptr<const TrajectoryModel> model,
                                                const AnticipatorOptions& options) {
  FOVEA_RETURN_IF_ERROR(options.Validate());
  FOVEA_RETURN_IF_ERROR(model->CheckSpace(options.space));
  return Anticipator(std::make_unique<State>(std::move(model), options));
}

Anticipator::Anticipator(std::unique_ptr<State> state) : state_(std::move(state)) {}
Anticipator::Anticipator(Anticipator&&) noexcept = default;
Anticipator& Anticipator::operator=(Anticipator&&) noexcept = default;
Anticipator::~Anticipator() = default;

Anticipation Anticipator::Observe(const BallSample& sample) {
  State::Track& ball = state_->FindAndCheckGravity(sample);
  Anticipation answer{
      .track = sample.track, .use = ball.track.Update(sample, state_->scene), .seconds = sample.seconds};
  if (!ball.track.known()) return answer;
  const trajectory::Hypothesis& hypothesis = ball.track.best();
  const double seen = hypothesis.filter.flight().seconds;
  if (answer.use == SampleUse::kOutOfOrder) answer.seconds = seen;
  if (answer.seconds - seen > kMaxHorizonSeconds) return answer;
  answer.radius = ball.track.ball().radius;
  answer.look = ball.track.ball().look;

  const bool used = answer.use == SampleUse::kUsed;
  if (used) state_->calibrator.Evaluate(ball.track.recent(), ball.pending);
  if (used && state_->aligner) state_->Realign(ball);
  ForecastCalibrator::PendingForecast pending_forecast;
  if (state_->matrices) {
    state_->ForecastByPaper(ball, answer);
  } else {
    pending_forecast = state_->ForecastByPhysics(ball, answer.seconds - seen, answer);
  }
  answer.known = IsFinite(answer.position) && IsFinite(answer.ahead.position) && IsFinite(answer.ahead.ellipse.radii);
  if (!answer.known) return answer;
  if (used && state_->aligner) state_->Probe(ball, answer);
  pending_forecast.forecast = answer.ahead;
  if (used && ball.track.recent().size() > 4)
    ForecastCalibrator::Record(pending_forecast, answer.seconds, ball.pending);
  answer.gaze = ball.gaze.Update(answer, hypothesis.start.seconds, hypothesis.bounced);
  return answer;
}

void Anticipator::EndTrack(int64_t track) { state_->End(track); }

void Anticipator::Reset() { state_ = std::make_unique<State>(state_->model, state_->options); }

}  // namespace fovea
