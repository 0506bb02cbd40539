#include "client/cli/trajectories/anticipation_output.h"

#include <numbers>
#include <span>

#include "client/cli/results/named_result.h"
#include "fovea/base/status.h"
#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

// By the enums' numbers.
constexpr auto kSampleUseWords = std::to_array<std::string_view>({"", "used", "missing", "outlier", "out-of-order"});
constexpr auto kGazePhaseWords = std::to_array<std::string_view>({"", "follow", "jump", "wait", "pick-up"});

std::string_view AnticipationWord(std::span<const std::string_view> words, int value) {
  return value >= 0 && value < std::ssize(words) ? words[value] : "";
}

constexpr const char* kAnticipationHeader =
    "track,frame,t,x,y,z,radius,ahead_x,ahead_y,ahead_z,bounce_t,bounce_x,bounce_y,bounce_z,"
    "ellipse_a,ellipse_b,ellipse_c,ellipse_degrees,gaze_x,gaze_y,gaze_z,gaze_phase,sample,look\n";

// `measured` fills the first columns.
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

}  // namespace

absl::StatusOr<AnticipationOutput> AnticipationOutput::Open(const std::filesystem::path& gaze,
                                                            const std::filesystem::path& index,
                                                            const TrackTableOptions& tables, bool has_z,
                                                            Console& console) {
  AnticipationOutput output(has_z, console);
  output.lines_ = kAnticipationHeader;
  if (gaze.empty()) return output;
  FOVEA_ASSIGN_OR_RETURN(output.comparison_, GazeComparison::Open(gaze, tables, has_z));
  if (index.empty()) return output;
  FOVEA_RETURN_IF_ERROR(CheckResultName("--index", index, ".csv"));
  FOVEA_ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(index));
  output.index_.emplace(std::move(file));
  return output;
}

void AnticipationOutput::Add(const TrackRow& measured, const v1::Ball& ball, bool printed) {
  if (printed) lines_ += AnticipationLine(measured, ball, has_z_);
  if (comparison_) comparison_->Add(measured.track, ball);
  ++uses_[ball.use()];
}

absl::Status AnticipationOutput::Flush() {
  if (!lines_.empty()) console_.Result(std::exchange(lines_, {}));
  return console_.CheckResultsAreRead();
}

absl::Status AnticipationOutput::Finish() {
  if (const int64_t count = uses_[v1::SAMPLE_USE_OUT_OF_ORDER]; count > 0) {
    console_.Say(fmt::format(
        "{} samples were skipped, as their times are missing or out of order; times must increase within a track",
        count));
  }
  if (const int64_t count = uses_[v1::SAMPLE_USE_OUTLIER]; count > uses_[v1::SAMPLE_USE_USED]) {
    console_.Say(fmt::format("{} samples fit no flight; check the units, and that each ball has its own track", count));
  }
  if (!comparison_) return absl::OkStatus();
  FOVEA_ASSIGN_OR_RETURN(const GazeComparison::Result result, comparison_->Finish());
  console_.Say(result.sentence);
  if (!index_) return absl::OkStatus();
  FOVEA_RETURN_IF_ERROR(index_->Append(result.table));
  return index_->Commit();
}

}  // namespace fovea
