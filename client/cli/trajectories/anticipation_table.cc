#include "client/cli/trajectories/anticipation_table.h"

#include <cmath>
#include <numbers>
#include <span>

#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

// By the enums' numbers.
constexpr auto kSampleUseWords = std::to_array<std::string_view>({"", "used", "missing", "outlier", "out-of-order"});
constexpr auto kGazePhaseWords = std::to_array<std::string_view>({"", "follow", "jump", "wait", "pick-up"});

std::string_view AnticipationWord(std::span<const std::string_view> words, int value) {
  return value >= 0 && value < std::ssize(words) ? words[value] : "";
}

}  // namespace

std::string AnticipationHeader() {
  return "track,frame,t,x,y,z,radius,ahead_x,ahead_y,ahead_z,bounce_t,bounce_x,bounce_y,bounce_z,"
         "ellipse_a,ellipse_b,ellipse_c,ellipse_degrees,gaze_x,gaze_y,gaze_z,gaze_phase,sample,look\n";
}

std::string AnticipationLine(const TrackRow& measured, const v1::Ball& ball, bool has_z) {
  constexpr int kTimeDecimals = 6;
  const int decimals = has_z ? 5 : 3;
  CsvRow row;
  const auto add = [&](const v1::BallVector& vector, bool known) {
    row.Number(known ? vector.x() : NAN, decimals).Number(known ? vector.y() : NAN, decimals);
    row.Number(known && has_z ? vector.z() : NAN, decimals);
  };
  row.Text(measured.track).Integer(measured.frame).Number(measured.seconds, kTimeDecimals);
  row.Number(measured.x, decimals).Number(measured.y, decimals).Number(has_z ? measured.z : NAN, decimals);
  row.Number(measured.radius, decimals);
  add(ball.ahead().position(), ball.has_ahead());
  row.Number(ball.has_bounce() ? ball.bounce().time_seconds() : NAN, kTimeDecimals);
  add(ball.bounce().position(), ball.has_bounce());
  add(ball.ahead().radii(), ball.has_ahead());
  row.Number(ball.has_ahead() ? ball.ahead().angle_radians() * 180 / std::numbers::pi : NAN, 1);
  add(ball.gaze(), ball.has_gaze());
  row.Text(AnticipationWord(kGazePhaseWords, ball.gaze_phase())).Text(AnticipationWord(kSampleUseWords, ball.use()));
  return row.Text(ball.look().words()).Line();
}

}  // namespace fovea
