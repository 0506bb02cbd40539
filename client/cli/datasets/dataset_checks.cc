#include "client/cli/datasets/dataset_checks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr int64_t kEnoughRows = 20;  // With fewer, odd statistics may be chance.

// Whether `count` of `rows` is more than the `allowed` share. In a short table, two outliers are allowed.
bool Exceeds(int64_t count, int64_t rows, double allowed) {
  const double slack = rows < kEnoughRows ? 2 : 0;
  return count == rows || static_cast<double>(count) > allowed * static_cast<double>(rows) + slack;
}

absl::Status MismatchError(std::string_view finding, std::string_view cause) {
  return InvalidArgument("{}. {}; or give --trust-gaze if it is right as it is", finding, cause);
}

struct Extent {
  double first = 0;
  double last = 0;
  int64_t after = 0;  // Rows that start after the end.
};

Extent ExtentOf(std::span<const GazeRow> rows, double end) {
  Extent extent{rows.front().start, rows.front().start};
  for (const GazeRow& row : rows) {
    extent.first = std::min(extent.first, row.start);
    extent.last = std::max(extent.last, row.start + row.length);
  }
  extent.after = std::ranges::count_if(rows, [&](const GazeRow& row) { return row.start >= end; });
  return extent;
}

bool SomeObserverStartsAfter(std::span<const GazeRow> rows, double end) {
  std::map<int, bool> in_time;
  for (const GazeRow& row : rows) in_time[row.observer] |= row.start < end;
  return std::ranges::any_of(in_time, [](const auto& observer) { return !observer.second; });
}

// The advice for times that are `factor` times too large, if some unit explains that.
std::optional<std::string> AdviceOnTimeUnit(double read_as, double factor) {
  constexpr std::array<std::tuple<double, const char*, const char*>, 4> kUnits = {
      {{1e6, "seconds", "s"}, {1e3, "milliseconds", "ms"}, {1, "microseconds", "us"}, {1e-3, "nanoseconds", "ns"}}};
  const auto find = [&](double size) {
    return std::ranges::find_if(kUnits,
                                [&](const auto& unit) { return std::abs(std::get<0>(unit) / size - 1) < 0.01; });
  };
  if (read_as == 0) return "The times seem to be in another unit: check --time-unit";
  const auto wrong = find(read_as), right = find(read_as / factor);
  if (wrong == kUnits.end() || right == kUnits.end()) return std::nullopt;
  return fmt::format("The times seem to be {} read as {}: give --time-unit {}", std::get<1>(*right),
                     std::get<1>(*wrong), std::get<2>(*right));
}

absl::Status CheckDurations(std::span<const GazeRow> rows) {
  constexpr float kShortest = 900, kLongest = 10e6;  // Microseconds.
  const auto too_long = std::ranges::count_if(rows, [](const GazeRow& row) { return row.length > kLongest; });
  const auto too_short =
      std::ranges::count_if(rows, [](const GazeRow& row) { return row.length > 0 && row.length < kShortest; });
  if (2 * std::max(too_long, too_short) <= std::ssize(rows)) return absl::OkStatus();
  return MismatchError(
      fmt::format("most fixations last {}", too_long > too_short ? "over 10 s" : "under 1 ms"),
      "Their durations seem to be in another unit than their starts: end each column's name with its unit, "
      "as in start_s and duration_ms");
}

}  // namespace

void ScaleCheck::Add(std::span<const GazeRow> rows, const GazeTransform& transform, cv::Size picture) {
  for (const GazeRow& row : rows) {
    const cv::Point2f pixel = transform(row);
    off_picture_ += IsOnPicture(pixel, picture) ? 0 : 1;
    near_zero_ += std::abs(row.x) <= 1.5 && std::abs(row.y) <= 1.5 ? 1 : 0;
    negative_ += row.x < 0 || row.y < 0 ? 1 : 0;
    in_first_quarter_ += pixel.x < 0.55 * picture.width && pixel.y < 0.55 * picture.height ? 1 : 0;
    least_ = {std::min(least_.x, row.x), std::min(least_.y, row.y)};
    most_ = {std::max(most_.x, row.x), std::max(most_.y, row.y)};
    observers_.insert(row.observer);
  }
  rows_ += std::ssize(rows);
  picture_ = picture;
  via_screen_ = transform.via_screen;
  in_pixels_ = !transform.of_fractions;
}

absl::Status ScaleCheck::Check(const GazeCoordinates& coordinates) const {
  if (rows_ == 0) return absl::OkStatus();
  const auto share = [&](int64_t count) { return static_cast<double>(count) / static_cast<double>(rows_); };
  const std::string range = fmt::format("x runs from {:g} to {:g} and y from {:g} to {:g}, for a picture of {}x{}",
                                        least_.x, most_.x, least_.y, most_.y, picture_.width, picture_.height);
  if (const auto cause = ExplainSmallNumbers(coordinates)) return MismatchError(range, *cause);
  // Viewers do look beside a small picture, but gaze in a picture's own pixels rarely leaves it.
  const double allowed = via_screen_ ? 0.5 : 0.2;
  if (Exceeds(off_picture_, rows_, allowed)) {
    return MismatchError(fmt::format("{:.0f}% of the gaze is off the picture: {}", 100 * share(off_picture_), range),
                         ExplainOffPicture(coordinates));
  }
  // Gaze of several people that covers the top-left quarter and never leaves it must have the wrong scale.
  const bool roams = most_.x - least_.x > 0.25 * picture_.width || most_.x <= 100;
  if (in_pixels_ && !via_screen_ && rows_ >= 10 * kEnoughRows && observers_.size() >= 3 && roams &&
      share(in_first_quarter_) > 0.995) {
    return MismatchError(fmt::format("the gaze stays in the picture's top-left quarter: {}", range),
                         "It looks measured on a smaller copy, or in percent: give that size (100x100 for percent) as "
                         "--screen WxH, with --placement stretch");
  }
  return absl::OkStatus();
}

// For gaze whose numbers are too small to be pixels.
std::optional<std::string_view> ScaleCheck::ExplainSmallNumbers(const GazeCoordinates& coordinates) const {
  constexpr int kLargePicture = 400;
  constexpr float kMaxDegrees = 45, kMaxPercent = 110;
  if (!in_pixels_) return std::nullopt;
  const bool around_zero = 4 * negative_ > rows_;
  if (10 * near_zero_ > 9 * rows_ && (rows_ >= 3 || std::min(picture_.width, picture_.height) >= kLargePicture)) {
    return around_zero ? "These look like fractions from the centre, whose scale differs between programs: convert "
                         "them to pixels"
                       : "These look like fractions: give --gaze-units fractions, with --gaze-origin bottom if y "
                         "counts upwards";
  }
  if (rows_ < 5 || std::max(picture_.width, picture_.height) < kLargePicture) return std::nullopt;
  const float farthest = std::max({most_.x, most_.y, -least_.x, -least_.y});
  if (farthest <= kMaxDegrees) return "These look like degrees or centimetres: convert them to pixels";
  if (farthest > kMaxPercent || around_zero || coordinates.origin == GazeOrigin::kCentre) return std::nullopt;
  return R"-(These look like percent: if so, end the columns' names with their unit, as in "x (%)")-";
}

std::string_view ScaleCheck::ExplainOffPicture(const GazeCoordinates& coordinates) const {
  if (coordinates.units == GazeUnits::kFractions && 2 * near_zero_ < rows_) {
    return "These look like pixels: give --gaze-units pixels";
  }
  if (coordinates.origin != GazeOrigin::kCentre && 2 * negative_ > rows_) {
    if (!in_pixels_) return "They may count from the centre, or mark lost samples: convert them to pixels";
    return "They may count from the centre with y upwards (--gaze-origin centre), or mark lost samples "
           "(--valid-column)";
  }
  if (via_screen_ && coordinates.placement == Placement::kUnknown && !coordinates.screen) {
    return "Check the columns with the gaze and with the picture's place";
  }
  if (via_screen_) return "The picture seems to have been elsewhere on the screen: check --screen and --placement";
  return "These look like pixels of the screen: give --screen WxH and --placement";
}

absl::Status CheckTimes(std::span<const GazeRow> rows, Timestamp duration, TimeReading reading) {
  if (rows.empty()) return absl::OkStatus();
  const bool onsets_assumed = reading.onsets_assumed;
  const auto end = static_cast<double>(duration.count());
  const Extent extent = ExtentOf(rows, end);
  const bool enough = std::ssize(rows) >= kEnoughRows;
  // A trial with a known onset may well go on for a while after its clip.
  const double allowed = onsets_assumed ? 0.2 : 0.5;
  const bool too_long = Exceeds(extent.after, std::ssize(rows), allowed) || extent.last > 100 * end;
  const bool too_short = extent.last < (enough ? 0.5 : 0.002) * end && (enough || rows.size() >= 3) && extent.last != 0;
  const bool unaligned = onsets_assumed && enough && SomeObserverStartsAfter(rows, end);
  if (!too_long && !too_short && !unaligned) return CheckDurations(rows);
  if (!too_short && extent.after == 0) FOVEA_RETURN_IF_ERROR(CheckDurations(rows));

  const std::string finding = fmt::format("the gaze runs from {:.6g} s to {:.6g} s, but the clip lasts {:.6g} s",
                                          extent.first / 1e6, extent.last / 1e6, Seconds(duration));
  const auto is_near = [&](double factor) {
    return extent.last > 0.3 * factor * end && extent.last < 3 * factor * end;
  };
  const bool starts_early = extent.first < 0.3 * extent.last;
  for (const double factor : {1e3, 1e6, 1e9, 1e-3, 1e-6, 1e-9}) {
    if (!is_near(factor) || (factor > 1 && !starts_early)) continue;
    if (const auto advice = AdviceOnTimeUnit(reading.unit, factor)) return MismatchError(finding, *advice);
  }
  if (onsets_assumed && !too_short) {
    return MismatchError(
        finding,
        "The times seem to be on the tracker's clock: say when the clip began, with --onset-column or "
        "--onset-message. --onset first-row is right only if the gaze begins with the clip's first frame");
  }
  return MismatchError(finding,
                       "Check that it is the clip that was shown, and the onset (--onset-column, --onset-message)");
}

absl::Status CheckFrames(std::span<const GazeRow> rows, int64_t frames) {
  if (rows.empty()) return absl::OkStatus();
  const auto end = static_cast<double>(frames);
  const Extent extent = ExtentOf(rows, end);
  const bool enough = std::ssize(rows) >= kEnoughRows;
  const std::string finding = fmt::format("the gaze runs from frame {} to {}, but the clip's frames from 0 to {}",
                                          extent.first, extent.last, frames - 1);
  if (extent.first == 1 && extent.last == end && extent.after > 0) {
    return MismatchError(finding, "Its frames seem to count from 1: give --first-frame 1");
  }
  if (Exceeds(extent.after, std::ssize(rows), 0.1) || (enough && extent.last + 1 < 0.55 * end)) {
    return MismatchError(finding,
                         "It seems to be for another cut or frame rate of the clip: use that one, or give times with "
                         "--time-column");
  }
  return absl::OkStatus();
}

}  // namespace fovea
