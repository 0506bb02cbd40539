#include "src/render/paced_reader.h"

#include <filesystem>
#include <utility>

#include "fovea/base/status.h"

namespace fovea {

OverloadPolicy DefaultOverloadPolicy(const std::string& input, const MediaInfo& info) {
  if (!info.live) return OverloadPolicy::kEveryFrame;
  std::error_code ignored;
  return std::filesystem::is_character_file(input, ignored) ? OverloadPolicy::kLatest : OverloadPolicy::kKeepUp;
}

bool IsStreamInput(const std::string& input) {
  std::error_code ignored;
  return input == "-" || !std::filesystem::is_regular_file(input, ignored);
}

std::optional<double> ShareDone(const MediaInfo& info, Timestamp time) {
  return info.duration ? std::optional(Seconds(time) / Seconds(*info.duration)) : std::nullopt;
}

absl::StatusOr<std::optional<TimedPicture>> PacedReader::Next() {
  constexpr std::chrono::seconds kMaxBacklog(2);
  if (count_ > 0) backlog_ += std::chrono::steady_clock::now() - last_return_;
  while (true) {
    FOVEA_ASSIGN_OR_RETURN(std::optional<TimedPicture> timed, reader_.Next());
    if (!timed) return timed;
    if (count_++ == 0 && options_.on_first_picture) FOVEA_RETURN_IF_ERROR(options_.on_first_picture(timed->picture));
    backlog_ = std::max(backlog_ - (timed->time - std::exchange(last_time_, timed->time)), {});
    last_return_ = std::chrono::steady_clock::now();
    if (options_.overload != OverloadPolicy::kKeepUp || backlog_ <= kMaxBacklog) return timed;
    options_.on_skip(timed->time);
    const std::lock_guard lock(mutex_);
    skipped_.push_back(timed->time);
  }
}

std::optional<Timestamp> PacedReader::TakeSkipped(Timestamp limit) {
  const std::lock_guard lock(mutex_);
  if (skipped_.empty() || skipped_.front() >= limit) return std::nullopt;
  const Timestamp time = skipped_.front();
  skipped_.pop_front();
  return time;
}

}  // namespace fovea
