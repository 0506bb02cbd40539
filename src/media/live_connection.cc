#include "src/media/live_connection.h"

#include <ctime>

#include "fovea/base/status.h"

namespace fovea {
namespace {

// A clock that runs only while this thread does not.
double IdleSeconds() {
  timespec busy{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &busy);
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch() -
                                       std::chrono::seconds(busy.tv_sec) - std::chrono::nanoseconds(busy.tv_nsec))
      .count();
}

uint32_t Fingerprint(const cv::Mat& plane) {
  constexpr int kRowsLookedAt = 128;
  size_t hash = 0;
  for (int y = 0; y < plane.rows; y += 1 + plane.rows / kRowsLookedAt) {
    hash = 31 * hash + std::hash<std::string_view>()({plane.ptr<char>(y), plane.cols * plane.elemSize()});
  }
  return static_cast<uint32_t>(hash);
}

}  // namespace

absl::StatusOr<LiveConnection> LiveConnection::Open(const std::string& input, const ReaderOptions& options,
                                                    const ReaderOpener& open) {
  LiveConnection connection;
  const double before = IdleSeconds();
  FOVEA_ASSIGN_OR_RETURN(connection.reader_, open(input, options));
  connection.waited_seconds_ = IdleSeconds() - before;
  connection.may_be_file_ = connection.reader_->info().live && (input.starts_with("http") || input.starts_with("ftp"));
  return connection;
}

absl::StatusOr<std::optional<TimedPicture>> LiveConnection::Next() {
  const double before = IdleSeconds();
  FOVEA_ASSIGN_OR_RETURN(std::optional<TimedPicture> next, reader_->Next());
  if (!next) {
    sent_whole_ = reader_->WasSentWhole();
    return next;
  }
  waited_seconds_ += IdleSeconds() - before;
  played_seconds_ = Seconds(next->time);
  ++pictures_;
  if (may_be_file_) Remember(next->picture);
  return next;
}

void LiveConnection::Remember(const Picture& picture) {
  constexpr int64_t kMostPicturesOfAFile = 1'000'000;
  const uint32_t fingerprint = Fingerprint(picture.planes[0]);
  if (!fingerprints_.empty() && fingerprint != fingerprints_.back()) ++changes_;
  fingerprints_.push_back(fingerprint);
  may_be_file_ = pictures_ < kMostPicturesOfAFile;
}

bool LiveConnection::Repeats(const LiveConnection& earlier) const {
  constexpr int64_t kSpoiltByABreak = 16;  // As many as a decoder may hold back.
  if (!may_be_file_ || !earlier.may_be_file_ || pictures_ > earlier.pictures_) return false;
  const bool spoilt = !earlier.sent_whole_ && pictures_ > std::max<int64_t>(1, earlier.pictures_ - kSpoiltByABreak);
  return spoilt || fingerprints_.back() == earlier.fingerprints_[pictures_ - 1];
}

bool LiveConnection::IsCopyOf(const LiveConnection& earlier) const {
  return may_be_file_ && sent_whole_ && earlier.sent_whole_ && fingerprints_ == earlier.fingerprints_;
}

bool LiveConnection::WasAwaited() const {
  constexpr double kUsualDelaySeconds = 0.8;  // Even a file may keep its reader waiting this long.
  return waited_seconds_ > std::max(kUsualDelaySeconds, played_seconds_ / 2);
}

bool LiveConnection::RanAhead() const {
  return played_seconds_ > 1.5 * std::chrono::duration<double>(Clock::now() - opened_).count();
}

}  // namespace fovea
