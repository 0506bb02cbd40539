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

size_t HashOfPlane(const cv::Mat& plane) {
  const cv::Mat packed = plane.clone();
  return std::hash<std::string_view>()({packed.ptr<char>(), packed.total() * packed.elemSize()});
}

}  // namespace

absl::StatusOr<LiveConnection> LiveConnection::Open(const std::string& input, const ReaderOptions& options,
                                                    const ReaderOpener& open) {
  LiveConnection connection;
  const double before = IdleSeconds();
  FOVEA_ASSIGN_OR_RETURN(connection.reader_, open(input, options));
  connection.waited_seconds_ = IdleSeconds() - before;
  return connection;
}

absl::StatusOr<std::optional<TimedPicture>> LiveConnection::Next() {
  const double before = IdleSeconds();
  FOVEA_ASSIGN_OR_RETURN(std::optional<TimedPicture> next, reader_->Next());
  if (!next) return next;
  waited_seconds_ += IdleSeconds() - before;
  played_seconds_ = Seconds(next->time);
  if (pictures_++ == 0) first_picture_ = HashOfPlane(next->picture.planes[0]);
  return next;
}

bool LiveConnection::WasAwaited() const {
  constexpr double kUsualDelaySeconds = 0.8;  // Even a file may keep its reader waiting this long.
  return waited_seconds_ > std::max(kUsualDelaySeconds, played_seconds_ / 2);
}

bool LiveConnection::RanAhead() const {
  return played_seconds_ > 1.5 * std::chrono::duration<double>(Clock::now() - opened_).count();
}

}  // namespace fovea
