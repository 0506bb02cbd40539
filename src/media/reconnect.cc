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

using MaybeTimed = std::optional<TimedPicture>;

bool Flows(const absl::StatusOr<MaybeTimed>& next) { return next.ok() && next->has_value(); }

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

  absl::StatusOr<MaybeTimed> Next() override {
    if (connection_.reader() == nullptr) return std::nullopt;
    absl::StatusOr<MaybeTimed> next = connection_.Next();
    if (!Flows(next)) {
      sound_.Finish();
      if (info_.live && MayComeBack(next.status())) next = Reconnect(next.status());
      if (!Flows(next)) return next;
    }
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
  absl::StatusOr<MaybeTimed> Reconnect(const absl::Status& ending) {
    constexpr double kPatienceWithFiles = 5;
    constexpr RealSeconds kFirstPause(0.1), kLongestPause(2);
    connection_.Close();
    if (connection_.IsCopyOf(previous_)) return End("it is a file, which has now come twice, so it ends here");
    const bool downloaded = connection_.MayBeFile() && !connection_.WasAwaited();
    const bool likely_over = downloaded && ending.ok() && connection_.RanAhead();
    patience_ = RealSeconds(std::min(options_.patience_seconds, likely_over ? kPatienceWithFiles : INFINITY));
    Tell(fmt::format("the stream {} at {:.1f} s; trying to reconnect for {:g} s", ending.ok() ? "stopped" : "broke off",
                     Seconds(last_time_), patience_.count()));
    outage_start_ = Clock::now();
    absl::Status refusal;
    for (RealSeconds pause = kFirstPause; Pause(pause); pause = std::min(2 * pause, kLongestPause)) {
      absl::StatusOr<LiveConnection> fresh = LiveConnection::Open(input_, reading_, open_);
      if (absl::IsFailedPrecondition(fresh.status())) refusal = fresh.status();  // Such as a new certificate.
      if (!fresh.ok() || fresh->reader()->info().still) continue;
      if (!fresh->reader()->info().live) return End("it has become a recording, so the live stream is over");
      std::shared_ptr<SideTracks> fresh_sound = sound_.Tap(*fresh->reader());
      absl::StatusOr<MaybeTimed> next = fresh->Next();
      if (absl::IsResourceExhausted(next.status())) return next;
      if (!Flows(next)) continue;

      // A server that was away has been restarted, and what it sends at playing speed is new, however it looks.
      const bool stayed = pause == kFirstPause;
      const bool repeats = (stayed || downloaded) && fresh->Repeats(connection_);
      const auto began = std::exchange(outage_start_, std::nullopt);
      if (repeats && SkipRepeated(*fresh, stayed, next)) return End("it is a file, and all of it was read");
      if (!Flows(next)) {
        outage_start_ = began;
        continue;
      }
      const bool goes_on = repeats && fresh->pictures() > connection_.pictures();
      if (!goes_on) offset_ = last_time_ + Gap() - (*next)->time;
      Tell(goes_on ? "reconnected, and going on from the same place" : "reconnected");
      previous_ = std::exchange(connection_, *std::move(fresh));
      for (const std::string& news : sound_.GoOnWith(std::move(fresh_sound), offset_, last_time_)) Tell(news);
      return next;
    }
    if (AskedToStop()) return std::nullopt;
    FOVEA_RETURN_IF_ERROR(refusal);
    FOVEA_RETURN_IF_ERROR(ending);
    return End("it has not come back, so it ends here");
  }

  // Moves `next` past the pictures that the last connection gave. True if there will be no others.
  bool SkipRepeated(LiveConnection& fresh, bool server_stayed, absl::StatusOr<MaybeTimed>& next) const {
    constexpr int64_t kChangesNoCameraRepeats = 10;
    const bool whole = server_stayed && connection_.WasSentWhole();
    if (!whole) Tell("it starts with the same picture, as a file would; passing over what was read");
    while (Flows(next) && fresh.Repeats(connection_) && (server_stayed || !fresh.WasAwaited())) {
      if (whole && fresh.changes() >= kChangesNoCameraRepeats) return true;
      next = fresh.Next();
    }
    return next.ok() && !next->has_value() && fresh.pictures() == connection_.pictures();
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

  MaybeTimed End(std::string_view why) const {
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
  LiveConnection previous_;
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
