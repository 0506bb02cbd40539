#include "client/cli/predict/shot_table.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/table/csv/csv_writer.h"

namespace fovea {

std::string ShotTable::Header() { return "first_frame,last_frame,first_t,last_t,reset_frame\n"; }

std::string ShotTable::Add(const v1::FrameStatus& frame) {
  constexpr size_t kMaxRecentFrames = 4096;  // Far more than any change has.
  if (frame.skipped()) return "";
  // Resuming is no change of shot, and the new call may still correct the latest one.
  const bool ends = frame.reset() != v1::RESET_UNSPECIFIED && frame.reset() != v1::RESET_RESUMED;
  std::string row = ends ? Finish() : "";
  if (frame.reset() == v1::RESET_TIME_WENT_BACK) recent_.clear();
  recent_.push_back({frame.index(), frame.time_seconds()});
  if (recent_.size() > kMaxRecentFrames) recent_.pop_front();
  if (frame.reset() == v1::RESET_CUT) change_ = {recent_.back(), recent_.back(), frame.index()};
  if (change_ && frame.has_shot_change()) {
    change_->first = FrameAt(frame.shot_change().first_seconds());
    change_->last = FrameAt(frame.shot_change().last_seconds());
  }
  return row;
}

std::string ShotTable::Finish() {
  if (!change_) return "";
  const auto [first, last, mark] = *std::exchange(change_, std::nullopt);
  CsvRow row;
  row.Integer(first.index).Integer(last.index).Number(first.seconds, 3).Number(last.seconds, 3).Integer(mark);
  return row.Line();
}

ShotTable::Moment ShotTable::FrameAt(double seconds) const {
  return std::ranges::min(recent_, {}, [&](const Moment& frame) { return std::abs(frame.seconds - seconds); });
}

}  // namespace fovea
