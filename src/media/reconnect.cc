#include "fovea/media/reconnect.h"

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include "fovea/base/status.h"
#include "src/media/input_name.h"
#include "src/media/live_connection.h"
#include "src/media/sound_relay.h"

namespace fovea {
namespace {

class ReconnectingReader : public MediaReader {
 public:
  ReconnectingReader(std::string input, ReaderOptions reading, ReconnectOptions options, ReaderOpener open)
      : input_(std::move(input)),
        reading_(std::move(reading)),
        asked_to_stop_(std::exchange(reading_.should_stop, [this] { return AskedToStop() || OutOfPatience(); })),
        options_(std::move(options)),
        open_(std::move(open)) {}

  absl::Status Start() {
    FOVEA_ASSIGN_OR_RETURN(connection_, LiveConnection::Open(input_, reading_, open_));
    info_ = connection_.reader()->info();
    return absl::OkStatus();
  }

  const MediaInfo& info() const override { return info_; }
  std::shared_ptr<SideTracks> KeepSound() override { return sound_.Start(*connection_.reader()); }

  absl::StatusOr<std::optional<TimedPicture>> Next() override {
    if (!connection_.reader()) return std::nullopt;
    absl::StatusOr<std::optional<TimedPicture>> next = connection_.Next();
    if (info_.live && (!next.ok() || !next->has_value()) && MayComeBack(next.status())) next = Reconnect(next.status());
    if (!next.ok() || !next->has_value()) return next;
    last_time_ = (*next)->time = std::max((*next)->time + offset_, last_time_ + Timestamp(1));
    last_arrival_ = Clock::now();
    sound_.Forward();
    return next;
  }

 private:
  using Clock = std::chrono::steady_clock;
  using RealSeconds = std::chrono::duration<double>;

  bool AskedToStop() const { return asked_to_stop_ && asked_to_stop_(); }
  bool OutOfPatience() const { return outage_start_ && Clock::now() - *outage_start_ > patience_; }

  bool MayComeBack(const absl::Status& ending) const {
    return connection_.pictures() > 0 && options_.patience_seconds > 0 && !absl::IsResourceExhausted(ending) &&
           !AskedToStop();
  }

  void Tell(std::string_view news) const {
    if (options_.tell) options_.tell(fmt::format("{}: {}", DisplayName(input_), news));
  }

  // The first new picture, on its own connection's clock.
  absl::StatusOr<std::optional<TimedPicture>> Reconnect(absl::Status ending) {
    constexpr double kPatienceWithFiles = 5;
    constexpr RealSeconds kFirstPause(0.1), kLongestPause(2);
    sound_.Forward();
    connection_.reader().reset();  // A camera may serve only one client at a time.
    const bool maybe_file = (input_.starts_with("http") || input_.starts_with("ftp")) && !connection_.WasAwaited();
    const bool likely_over = maybe_file && ending.ok() && connection_.RanAhead();
    patience_ = RealSeconds(std::min(options_.patience_seconds, likely_over ? kPatienceWithFiles : INFINITY));
    Tell(fmt::format("the stream {} at {:.1f} s; trying to reconnect for {:g} s", ending.ok() ? "stopped" : "broke off",
                     Seconds(last_time_), patience_.count()));
    outage_start_ = Clock::now();
    for (RealSeconds pause = kFirstPause; Pause(pause); pause = std::min(2 * pause, kLongestPause)) {
      absl::StatusOr<LiveConnection> fresh = LiveConnection::Open(input_, reading_, open_);
      if (!fresh.ok() || fresh->reader()->info().still) continue;
      if (!fresh->reader()->info().live) return End("it has become a recording, so the live stream is over");
      std::shared_ptr<SideTracks> fresh_sound = sound_.Tap(*fresh->reader());
      absl::StatusOr<std::optional<TimedPicture>> next = fresh->Next();
      const auto flows = [&] { return next.ok() && next->has_value(); };
      if (absl::IsResourceExhausted(next.status())) return next;
      if (!flows()) continue;

      const bool repeats = maybe_file && fresh->StartsLike(connection_);
      const auto began = std::exchange(outage_start_, std::nullopt);
      while (repeats && flows() && fresh->pictures() <= connection_.pictures() && !fresh->WasAwaited()) {
        next = fresh->Next();
      }
      if (!flows()) {
        if (next.ok() && fresh->pictures() == connection_.pictures())
          return End("it is a file, and all of it was read");
        outage_start_ = began;
        continue;
      }
      const bool goes_on = repeats && fresh->pictures() > connection_.pictures();
      if (!goes_on) offset_ = last_time_ + Gap() - (*next)->time;
      Tell(goes_on ? "reconnected, and going on from the same place" : "reconnected");
      connection_ = *std::move(fresh);
      sound_.GoOnWith(std::move(fresh_sound), offset_, last_time_);
      return next;
    }
    if (AskedToStop()) return std::nullopt;
    FOVEA_RETURN_IF_ERROR(ending);
    return End("it has not come back, so it ends here");
  }

  // False if there is no use in another attempt.
  bool Pause(RealSeconds length) const {
    for (const auto start = Clock::now(); Clock::now() - start < length && !reading_.should_stop();) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return !reading_.should_stop();
  }

  Timestamp Gap() const {
    constexpr Timestamp kLongest = std::chrono::minutes(30);  // An MP4 cannot hold a much longer frame.
    return std::min(std::chrono::round<Timestamp>(Clock::now() - last_arrival_), kLongest);
  }

  std::optional<TimedPicture> End(std::string_view why) const {
    Tell(why);
    return std::nullopt;
  }

  const std::string input_;
  ReaderOptions reading_;
  const std::function<bool()> asked_to_stop_;
  const ReconnectOptions options_;
  const ReaderOpener open_;
  MediaInfo info_;
  LiveConnection connection_;  // The latest that gave new pictures. It has no reader during an outage.
  SoundRelay sound_;
  Timestamp offset_{};  // From the connection's clock to that of the pictures given.
  Timestamp last_time_{-1};
  Clock::time_point last_arrival_;
  std::optional<Clock::time_point> outage_start_;
  RealSeconds patience_{};
};

}  // namespace

absl::StatusOr<std::unique_ptr<MediaReader>> OpenReconnecting(const std::string& input, const ReaderOptions& reading,
                                                              const ReconnectOptions& reconnecting, ReaderOpener open) {
  if (KindOf(input) == InputKind::kLocal) return open(input, reading);
  auto reader = std::make_unique<ReconnectingReader>(input, reading, reconnecting, std::move(open));
  FOVEA_RETURN_IF_ERROR(reader->Start());
  return reader;
}

}  // namespace fovea
