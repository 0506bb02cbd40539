#include "src/trajectory/anticipatory_gaze.h"

namespace fovea::trajectory {

AnticipatoryGaze AnticipatoryGazeController::Update(const Anticipation& ball, double flight_start, bool after_bounce) {
  constexpr double kFollowSeconds = 0.125;
  constexpr double kPickUpSeconds = 0.1;
  constexpr double kEarliestJump = 0.55;  // A fraction of the flight: over half, as its length is only a forecast.
  constexpr double kLatestJump = 0.85;
  const double flown = ball.seconds - flight_start;
  // Keep waiting only while the forecast is of the same bounce, and not of the next one.
  waiting_ = waiting_ && flight_start <= jumped_at_ && jumped_at_ <= ball.seconds && ball.bounce &&
             ball.bounce->seconds - ball.seconds < 2 * flown;
  if (waiting_) return {ball.bounce->position, GazePhase::kWait};
  if (after_bounce && flown < kPickUpSeconds) return {ball.position, GazePhase::kPickUp};
  if (ball.bounce && flown >= kFollowSeconds) {
    const double share = flown / (ball.bounce->seconds - flight_start);
    waiting_ = share >= kEarliestJump && share <= kLatestJump;
    jumped_at_ = ball.seconds;
  }
  return waiting_ ? AnticipatoryGaze{ball.bounce->position, GazePhase::kJump} : AnticipatoryGaze{ball.position};
}

}  // namespace fovea::trajectory
