#include "client/tools/datasets/dataset_checks.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr int64_t kEnoughRows = 20;  // Fewer may be odd by chance.

absl::Status Misfit(std::string_view finding, std::string_view cause) {
  return InvalidArgument("{}. {}; or give --trust-gaze if it is right as it is", finding, cause);
}

struct Extent {
  double first = 0;
  double last = 0;
  double share_after = 0;  // Of rows that start after the end.
};

Extent ExtentOf(std::span<const GazeRow> rows, double end) {
  Extent extent{rows.front().start, rows.front().start};
  for (const GazeRow& row : rows) {
    extent.first = std::min(extent.first, row.start);
    extent.last = std::max(extent.last, row.start + row.length);
  }
  const auto after = std::ranges::count_if(rows, [&](const GazeRow& row) { return row.start >= end; });
  extent.share_after = static_cast<double>(after) / static_cast<double>(rows.size());
  return extent;
}

bool SomeObserverStartsAfter(std::span<const GazeRow> rows, double end) {
  std::map<int, bool> in_time;
  for (const GazeRow& row : rows) in_time[row.observer] |= row.start < end;
  return std::ranges::any_of(in_time, [](const auto& observer) { return !observer.second; });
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

absl::Status ScaleCheck::Verdict(const GazeCoordinates& coordinates) const {
  if (rows_ == 0) return absl::OkStatus();
  const auto share = [&](int64_t count) { return static_cast<double>(count) / static_cast<double>(rows_); };
  const std::string range = fmt::format("x runs from {:g} to {:g} and y from {:g} to {:g}, for a picture of {}x{}",
                                        least_.x, most_.x, least_.y, most_.y, picture_.width, picture_.height);
  if (in_pixels_ && rows_ >= 3 && share(near_zero_) > 0.9) {
    return Misfit(range, "These look like fractions: give --gaze-units fractions");
  }
  // Viewers do look beside a small picture, but gaze in a picture's own pixels rarely leaves it.
  const double allowed = via_screen_ ? 0.5 : 0.2;
  if (off_picture_ == rows_ || (rows_ >= kEnoughRows && share(off_picture_) > allowed)) {
    return Misfit(fmt::format("{:.0f}% of the gaze is off the picture: {}", 100 * share(off_picture_), range),
                  CauseOfStrays(coordinates));
  }
  // Several people do not roam over the top-left quarter, and never leave it.
  const bool roams = most_.x - least_.x > 0.25 * picture_.width || most_.x <= 100;
  if (in_pixels_ && !via_screen_ && rows_ >= 10 * kEnoughRows && observers_.size() >= 3 && roams &&
      share(in_first_quarter_) > 0.995) {
    return Misfit(
        fmt::format("the gaze keeps to the picture's top-left quarter: {}", range),
        "It looks measured on a smaller copy, or in percent: give that size as --screen WxH, with --placement "
        "stretch");
  }
  return absl::OkStatus();
}

std::string_view ScaleCheck::CauseOfStrays(const GazeCoordinates& coordinates) const {
  if (coordinates.units == GazeUnits::kFractions && 2 * near_zero_ < rows_) {
    return "These look like pixels: give --gaze-units pixels";
  }
  if (coordinates.origin != GazeOrigin::kCentre && 2 * negative_ > rows_) {
    return "They may count from the centre (--gaze-origin centre), or mark lost samples (--valid-column)";
  }
  if (via_screen_ && coordinates.placement == Placement::kUnknown && !coordinates.screen) {
    return "Check the columns with the gaze and with the picture's place";
  }
  if (via_screen_) return "The picture seems to have been elsewhere on the screen: check --screen and --placement";
  return "These look like pixels of the screen: give --screen WxH and --placement";
}

absl::Status CheckTimes(std::span<const GazeRow> rows, Timestamp duration, bool onsets_assumed) {
  if (rows.empty()) return absl::OkStatus();
  const auto end = static_cast<double>(duration.count());
  const Extent extent = ExtentOf(rows, end);
  const bool enough = std::ssize(rows) >= kEnoughRows;
  // A trial with a known onset may well go on for a while after its clip.
  const double allowed = onsets_assumed ? 0.2 : 0.5;
  const bool too_long = extent.share_after == 1 || (enough && extent.share_after > allowed) || extent.last > 100 * end;
  const bool too_short = extent.last < (enough ? 0.5 : 0.002) * end && (enough || rows.size() >= 3) && extent.last != 0;
  const bool unaligned = onsets_assumed && enough && SomeObserverStartsAfter(rows, end);
  if (!too_long && !too_short && !unaligned) return absl::OkStatus();

  const std::string finding = fmt::format("the gaze runs from {:.6g} s to {:.6g} s, but the clip lasts {:.6g} s",
                                          extent.first / 1e6, extent.last / 1e6, Seconds(duration));
  const auto is_near = [&](double factor) {
    return extent.last > 0.3 * factor * end && extent.last < 3 * factor * end;
  };
  const bool starts_early = extent.first < 0.3 * extent.last;
  if (starts_early && (is_near(1e3) || is_near(1e6))) {
    return Misfit(finding,
                  "The times seem to be in a smaller unit, such as milliseconds read as seconds: give "
                  "--time-unit ms, us or ns");
  }
  if (is_near(1e-3) || is_near(1e-6)) {
    return Misfit(finding,
                  "The times seem to be in a larger unit, such as seconds read as milliseconds: give "
                  "--time-unit s or ms");
  }
  if (onsets_assumed && !too_short) {
    return Misfit(finding,
                  "The times seem to be on the tracker's clock, and the onsets are unknown: give "
                  "--onset-column, --onset-message or --onset first-row");
  }
  return Misfit(finding, "Check that it is the clip that was shown, and the onset (--onset-column, --onset-message)");
}

absl::Status CheckFrames(std::span<const GazeRow> rows, int64_t frames) {
  if (rows.empty()) return absl::OkStatus();
  const auto end = static_cast<double>(frames);
  const Extent extent = ExtentOf(rows, end);
  const bool enough = std::ssize(rows) >= kEnoughRows;
  const std::string finding = fmt::format("the gaze runs from frame {} to {}, but the clip's frames from 0 to {}",
                                          extent.first, extent.last, frames - 1);
  if (extent.first == 1 && extent.last == end && extent.share_after > 0) {
    return Misfit(finding, "Its frames seem to count from 1: give --first-frame 1");
  }
  if (extent.share_after == 1 || (enough && (extent.share_after > 0.1 || extent.last + 1 < 0.55 * end))) {
    return Misfit(finding,
                  "It seems to be for another cut or frame rate of the clip: use that one, or give times with "
                  "--time-column");
  }
  return absl::OkStatus();
}

}  // namespace fovea
