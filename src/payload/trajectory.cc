#include "src/payload/trajectory.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "src/wire/enums.h"

namespace fovea {
namespace {

static_assert(InStep(BallPattern::kStriped, v1::BallPattern_MAX) && InStep(SampleUse::kOutOfOrder, v1::SampleUse_MAX) &&
              InStep(GazePhase::kPickUp, v1::GazePhase_MAX));

uint32_t PackBallColour(const BallLook::Rgb& rgb) { return rgb[0] << 16 | rgb[1] << 8 | rgb[2]; }

BallLook::Rgb UnpackBallColour(uint32_t colour) {
  return {static_cast<uint8_t>(colour >> 16), static_cast<uint8_t>(colour >> 8), static_cast<uint8_t>(colour)};
}

void FillBallVector(const Vec3& vector, v1::BallVector& proto) {
  proto.set_x(vector.x);
  proto.set_y(vector.y);
  proto.set_z(vector.z + 0.0);  // Never -0, which would be sent.
}

void FillBallForecast(const Forecast& forecast, v1::BallForecast& proto) {
  proto.set_time_seconds(forecast.seconds);
  FillBallVector(forecast.position, *proto.mutable_position());
  FillBallVector(forecast.ellipse.radii, *proto.mutable_radii());
  proto.set_angle_radians(forecast.ellipse.angle);
}

using StoredFlight = v1::TrajectoryModel;

void StoreFacing(Facing facing, StoredFlight::Facing& stored) {
  stored.set_axis(facing.axis);
  stored.set_sign(facing.sign);
}

// Out of range, the sign becomes one that is refused.
Facing LoadFacing(const StoredFlight::Facing& stored) { return {stored.axis(), std::clamp(stored.sign(), -2, 2)}; }

void StoreFlightPriors(const FlightPriors& priors, StoredFlight::Priors& stored) {
  StoreFacing(priors.up, *stored.mutable_up());
  *stored.mutable_gravity() = ToProto(priors.gravity);
  *stored.mutable_gravity_sigma() = ToProto(priors.gravity_sigma);
  stored.set_drag(priors.drag);
  stored.set_fade_sigma(priors.fade_sigma);
  stored.set_turn_sigma(priors.turn_sigma);
  stored.set_speed(priors.speed);
  *stored.mutable_noise() = ToProto(priors.noise);
  stored.set_flights(priors.flights);
}

FlightPriors LoadFlightPriors(const StoredFlight::Priors& stored) {
  return {.up = LoadFacing(stored.up()),
          .gravity = FromProto(stored.gravity()),
          .gravity_sigma = FromProto(stored.gravity_sigma()),
          .drag = stored.drag(),
          .fade_sigma = stored.fade_sigma(),
          .turn_sigma = stored.turn_sigma(),
          .speed = stored.speed(),
          .noise = FromProto(stored.noise()),
          .flights = stored.flights()};
}

void StoreImpact(const Impact& impact, StoredFlight::Bounce& stored) {
  StoreFacing(impact.normal, *stored.mutable_normal());
  *stored.mutable_position() = ToProto(impact.position);
  stored.set_radius(impact.radius);
  *stored.mutable_velocity_in() = ToProto(impact.velocity_in);
  *stored.mutable_velocity_out() = ToProto(impact.velocity_out);
  if (impact.look) *stored.mutable_look() = ToProto(*impact.look);
}

absl::StatusOr<Impact> LoadImpact(const StoredFlight::Bounce& stored) {
  Impact impact{.normal = LoadFacing(stored.normal()),
                .position = FromProto(stored.position()),
                .radius = stored.radius(),
                .velocity_in = FromProto(stored.velocity_in()),
                .velocity_out = FromProto(stored.velocity_out())};
  if (stored.has_look()) {
    FOVEA_ASSIGN_OR_RETURN(impact.look, FromProto(stored.look()));
  }
  return impact;
}

void StoreFlightCorrection(const LearnedCorrection& correction, StoredFlight::Correction& stored) {
  *stored.mutable_centre() = ToProto(correction.centre);
  stored.mutable_usual_level()->set_level(correction.mean_bounce_height.level);
  stored.mutable_usual_level()->set_pull(correction.mean_bounce_height.pull);
  stored.mutable_usual_level()->set_range(correction.mean_bounce_height.range);
  for (const LearnedCorrection::Input& input : correction.inputs) {
    StoredFlight::Correction::Input& added = *stored.add_inputs();
    added.set_mean(input.mean);
    added.set_sigma(input.sigma);
    added.set_least(input.least);
    added.set_most(input.most);
  }
  for (const LearnedCorrection::Head& head : correction.heads) {
    StoredFlight::Correction::Head& added = *stored.add_heads();
    added.set_used(head.used);
    added.set_scale(head.scale);
    added.set_reach(head.reach);
  }
  for (const std::vector<float>& weights : correction.networks) {
    stored.add_networks()->mutable_weights()->Add(weights.begin(), weights.end());
  }
}

LearnedCorrection LoadFlightCorrection(const StoredFlight::Correction& stored) {
  const StoredFlight::Correction::UsualLevel& usual = stored.usual_level();
  LearnedCorrection correction{.centre = FromProto(stored.centre()),
                               .mean_bounce_height = {usual.level(), usual.pull(), usual.range()}};
  for (const auto& input : stored.inputs()) {
    correction.inputs.push_back({input.mean(), input.sigma(), input.least(), input.most()});
  }
  for (const auto& head : stored.heads()) correction.heads.push_back({head.used(), head.scale(), head.reach()});
  for (const auto& network : stored.networks()) {
    correction.networks.emplace_back(network.weights().begin(), network.weights().end());
  }
  return correction;
}

void StorePaperAxis(const PaperAxis& axis, StoredFlight::PaperAxis& stored) {
  for (int row = 0; row < 3; ++row) {
    stored.mutable_transition()->Add(axis.transition[row].begin(), axis.transition[row].end());
    stored.add_offset(axis.offset[row]);
    stored.mutable_process_noise()->Add(axis.process_noise[row].begin(), axis.process_noise[row].end());
  }
}

absl::StatusOr<PaperAxis> LoadPaperAxis(const StoredFlight::PaperAxis& stored) {
  if (stored.transition_size() != 9 || stored.offset_size() != 3 || stored.process_noise_size() != 9) {
    return InvalidArgument("the model's matrices are not 3 by 3");
  }
  PaperAxis axis;
  for (int i = 0; i < 9; ++i) {
    axis.transition[i / 3][i % 3] = stored.transition(i);
    axis.offset[i / 3] = stored.offset(i / 3);
    axis.process_noise[i / 3][i % 3] = stored.process_noise(i);
  }
  return axis;
}

}  // namespace

v1::BallVector ToProto(const Vec3& vector) {
  v1::BallVector proto;
  FillBallVector(vector, proto);
  return proto;
}

v1::BallLook ToProto(const BallLook& look) {
  v1::BallLook proto;
  proto.set_colour(PackBallColour(look.colour));
  proto.set_second_colour(PackBallColour(look.second_colour));
  proto.set_pattern(ToWire<v1::BallPattern>(look.pattern));
  proto.set_pattern_share(look.pattern_share);
  proto.set_words(Describe(look));
  return proto;
}

absl::StatusOr<BallLook> FromProto(const v1::BallLook& look) {
  if (std::max(look.colour(), look.second_colour()) > 0xFFFFFF || !v1::BallPattern_IsValid(look.pattern()) ||
      !(look.pattern_share() >= 0 && look.pattern_share() <= 1)) {
    return InvalidArgument("a BallLook needs colours up to 0xFFFFFF, a known pattern and a pattern_share from 0 to 1");
  }
  return BallLook{UnpackBallColour(look.colour()), UnpackBallColour(look.second_colour()),
                  static_cast<BallPattern>(std::max(look.pattern() - 1, 0)), look.pattern_share()};
}

void Fill(const Anticipation& anticipation, v1::Ball& ball) {
  ball.set_track(anticipation.track);
  ball.set_use(ToWire<v1::SampleUse>(anticipation.use));
  ball.set_time_seconds(anticipation.seconds);
  if (!anticipation.known) return;
  FillBallVector(anticipation.position, *ball.mutable_position());
  FillBallVector(anticipation.velocity, *ball.mutable_velocity());
  FillBallVector(anticipation.acceleration, *ball.mutable_acceleration());
  ball.set_radius(anticipation.radius);
  if (anticipation.look) *ball.mutable_look() = ToProto(*anticipation.look);
  FillBallForecast(anticipation.ahead, *ball.mutable_ahead());
  for (const Forecast& point : anticipation.path) FillBallForecast(point, *ball.add_path());
  if (anticipation.bounce) {
    FillBallForecast(*anticipation.bounce, *ball.mutable_bounce());
    ball.mutable_bounce()->set_sigma_seconds(anticipation.bounce->seconds_sigma);
  }
  FillBallVector(anticipation.gaze.point, *ball.mutable_gaze());
  ball.set_gaze_phase(ToWire<v1::GazePhase>(anticipation.gaze.phase));
}

AnticipatorOptions FromProto(const v1::ForecastOptions& options) {
  AnticipatorOptions result{.path_points = static_cast<int>(std::min<uint32_t>(options.path_points(), INT32_MAX))};
  if (options.has_horizon_seconds()) result.horizon_seconds = options.horizon_seconds();
  return result;
}

v1::TrajectorySpace ToProto(Space space) {
  return space == Space::kPixels ? v1::TRAJECTORY_SPACE_PIXELS : v1::TRAJECTORY_SPACE_METRES;
}

absl::StatusOr<Space> FromProto(v1::TrajectorySpace space) {
  if (v1::TrajectorySpace_IsValid(space)) return space == v1::TRAJECTORY_SPACE_METRES ? Space::kMetres : Space::kPixels;
  return InvalidArgument("space is {}, which is not one of its values", static_cast<int>(space));
}

absl::StatusOr<TrajectoryMethod> FromProto(v1::TrajectoryMethod method) {
  if (!v1::TrajectoryMethod_IsValid(method)) {
    return InvalidArgument("method is {}, which is not one of its values", static_cast<int>(method));
  }
  return method == v1::TRAJECTORY_METHOD_PAPER ? TrajectoryMethod::kPaper : TrajectoryMethod::kPhysics;
}

absl::StatusOr<std::vector<BallSample>> FromProto(const v1::BallSamples& batch) {
  if (batch.samples_size() > kMaxSamplesInBatch) {
    return ResourceExhausted("the batch has {} samples; the limit is {}", batch.samples_size(), kMaxSamplesInBatch);
  }
  std::vector<BallSample> samples;
  for (const v1::BallSamples::Sample& sent : batch.samples()) {
    BallSample& sample =
        samples.emplace_back(BallSample{sent.track(), sent.time_seconds(),
                                        sent.has_position() ? FromProto(sent.position()) : Vec3{NAN}, sent.radius()});
    if (!sent.has_look()) continue;
    FOVEA_ASSIGN_OR_RETURN(sample.look, FromProto(sent.look()));
  }
  return samples;
}

v1::TrajectoryModel ToProto(const TrajectoryModel& model) {
  v1::TrajectoryModel proto;
  proto.set_method(model.method == TrajectoryMethod::kPaper ? v1::TRAJECTORY_METHOD_PAPER
                                                            : v1::TRAJECTORY_METHOD_PHYSICS);
  if (!model.trained) return proto;
  const TrainedFlight& flight = *model.trained;
  StoredFlight::Trained& stored = *proto.mutable_trained();
  stored.set_space(ToProto(flight.space));
  StoreFlightPriors(flight.priors, *stored.mutable_priors());
  for (const Impact& impact : flight.impacts) StoreImpact(impact, *stored.add_bounces());
  if (flight.correction) StoreFlightCorrection(*flight.correction, *stored.mutable_correction());
  if (!flight.matrices) return proto;
  stored.set_paper_step_seconds(flight.matrices->step_seconds);
  for (const PaperAxis& axis : flight.matrices->axes) StorePaperAxis(axis, *stored.add_paper_axes());
  return proto;
}

absl::StatusOr<TrajectoryModel> FromProto(const v1::TrajectoryModel& proto) {
  TrajectoryModel model;
  FOVEA_ASSIGN_OR_RETURN(model.method, FromProto(proto.method()));
  if (!proto.has_trained()) return model;
  const StoredFlight::Trained& stored = proto.trained();
  TrainedFlight& flight = model.trained.emplace(TrainedFlight{.priors = LoadFlightPriors(stored.priors())});
  FOVEA_ASSIGN_OR_RETURN(flight.space, FromProto(stored.space()));
  for (const StoredFlight::Bounce& bounce : stored.bounces()) {
    FOVEA_ASSIGN_OR_RETURN(flight.impacts.emplace_back(), LoadImpact(bounce));
  }
  if (stored.has_correction()) flight.correction = LoadFlightCorrection(stored.correction());
  if (!stored.paper_axes().empty()) flight.matrices = {stored.paper_step_seconds()};
  for (const StoredFlight::PaperAxis& axis : stored.paper_axes()) {
    FOVEA_ASSIGN_OR_RETURN(flight.matrices->axes.emplace_back(), LoadPaperAxis(axis));
  }
  FOVEA_RETURN_IF_ERROR(model.Validate());
  flight.surfaces = FindSurfaces(flight.impacts, flight.priors.up);
  return model;
}

}  // namespace fovea
