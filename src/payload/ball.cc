#include "src/payload/ball.h"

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
  proto.set_words(InWords(look));
  return proto;
}

absl::StatusOr<BallLook> FromProto(const v1::BallLook& look) {
  if (std::max(look.colour(), look.second_colour()) > 0xFFFFFF || !v1::BallPattern_IsValid(look.pattern()) ||
      !(look.pattern_share() >= 0 && look.pattern_share() <= 1)) {
    return InvalidArgument("a look takes colours up to 0xFFFFFF, a known pattern and a pattern_share from 0 to 1");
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

}  // namespace fovea
