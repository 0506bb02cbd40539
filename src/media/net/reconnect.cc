#include "src/media/net/reconnect.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "fovea/base/status.h"
#include "src/media/net/input_name.h"
#include "src/media/tracks/aux_track_relay.h"

namespace fovea {
namespace {

using MaybeTimed = std::optional<TimedPicture>;

bool HasPicture(const absl::StatusOr<MaybeTimed>& next) { return next.ok() && next->has_value(); }

class ReconnectingReader : public MediaReader {
 public:
  ReconnectingReader(std::string input, ReaderOptions reading, ReconnectOptions options, ReaderOpener open)
      : input_(std::move(input)),
        reading_(std::move(reading)),
        asked_to_stop_(std::exchange(reading_.should_stop, [this] { return AskedToStop() || RetryTimedOut(); })),
        options_(std::move(options)),
        open_(std::move(open)) {}

  absl::Status Start() {
    FOVEA_ASSIGN_OR_RETURN(connection_, open_(input_, reading_));
    info_ = connection_->info();
    return absl::OkStatus();
  }

  const MediaInfo& info() const override { return info_; }
  std::shared_ptr<AuxTracks> KeepSound() override { return sound_.Start(*connection_); }
  void Listen() override {
    listening_ = true;
    if (connection_) connection_->Listen();
  }

  absl::StatusOr<MaybeTimed> Next() override {
    if (connection_ == nullptr) return std::nullopt;
    absl::StatusOr<MaybeTimed> next = connection_->Next();
    if (!last_arrival_) info_.starts_between_key_frames = connection_->info().starts_between_key_frames;
    if (!HasPicture(next)) {
      sound_.Finish();
      if (info_.live && next.ok() && connection_->ending().marked) {
        return End("its server has marked the end; for a camera that does so, give UrlKind::kLive");
      }
      if (ShouldReconnect(next.status())) next = Reconnect(next.status());
      if (!HasPicture(next)) return next;
    }
    last_time_ = (*next)->time = std::max((*next)->time + offset_, last_time_ + Timestamp(1));
    (*next)->sound.start += offset_;
    last_arrival_ = Clock::now();
    sound_.Forward();
    return next;
  }

 private:
  using Clock = std::chrono::steady_clock;
  using RealSeconds = std::chrono::duration<double>;

  bool AskedToStop() const { return asked_to_stop_ && asked_to_stop_(); }
  bool RetryTimedOut() const {
    return outage_start_ && Clock::now() - *outage_start_ > RealSeconds(options_.retry_seconds);
  }

  bool ShouldReconnect(const absl::Status& ending) const {
    return info_.live && last_arrival_ && !connection_->ending().marked && options_.retry_seconds > 0 &&
           !absl::IsResourceExhausted(ending) && !AskedToStop();
  }

  void Note(std::string_view notes) const {
    if (options_.on_note) options_.on_note(fmt::format("{}: {}", DisplayName(input_), notes));
  }

  // The first new picture, on its own connection's clock.
  absl::StatusOr<MaybeTimed> Reconnect(const absl::Status& ending) {
    constexpr RealSeconds kFirstPause(0.1), kLongestPause(2);
    reading_.earlier_first_bytes = connection_->ending().first_bytes;
    connection_.reset();  // A camera may serve only one client at a time.
    Note(fmt::format("the stream {} at {:.1f} s{}; trying to reconnect for {:g} s",
                     ending.ok() ? "stopped" : "broke off", Seconds(last_time_),
                     reading_.earlier_first_bytes.empty() ? "" : " without marking its end", options_.retry_seconds));
    outage_start_ = Clock::now();
    absl::Status refusal;
    for (RealSeconds pause = kFirstPause; Pause(pause); pause = std::min(2 * pause, kLongestPause)) {
      absl::StatusOr<std::unique_ptr<MediaReader>> fresh = open_(input_, reading_);
      if (absl::IsFailedPrecondition(fresh.status())) refusal = fresh.status();  // Such as a new certificate.
      if (absl::IsAlreadyExists(fresh.status())) {
        Note(
            "its server sends the same bytes again, so it ends here; give UrlKind::kFile for a file, or UrlKind::kLive "
            "for a camera that replays");
        return ending.ok() ? absl::StatusOr<MaybeTimed>(std::nullopt) : ending;
      }
      if (!fresh.ok() || (*fresh)->info().still) continue;
      if (!(*fresh)->info().live) return End("it has become a recording, so the live stream is over");
      std::shared_ptr<AuxTracks> fresh_sound = sound_.KeepTracksOf(**fresh);
      if (listening_) (*fresh)->Listen();
      absl::StatusOr<MaybeTimed> next = (*fresh)->Next();
      if (absl::IsResourceExhausted(next.status())) return next;
      if (!HasPicture(next)) continue;

      outage_start_.reset();
      connection_ = *std::move(fresh);
      const auto outage = std::chrono::round<Timestamp>(Clock::now() - last_arrival_.value_or(Clock::now()));
      offset_ = last_time_ + outage - (*next)->time;
      Note("reconnected");
      for (const std::string& notes : sound_.SwitchTo(std::move(fresh_sound), offset_, last_time_)) Note(notes);
      return next;
    }
    if (AskedToStop()) return std::nullopt;
    FOVEA_RETURN_IF_ERROR(refusal);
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

  MaybeTimed End(std::string_view why) const {
    Note(why);
    return std::nullopt;
  }

  const std::string input_;
  ReaderOptions reading_;
  const std::function<bool()> asked_to_stop_;
  const ReconnectOptions options_;
  const ReaderOpener open_;
  MediaInfo info_;
  std::optional<Clock::time_point> outage_start_;  // Closing a connection still asks for it.
  std::unique_ptr<MediaReader> connection_;        // Null during an outage.
  AuxTrackRelay sound_;
  bool listening_ = false;
  Timestamp offset_{};  // From the connection's clock to that of the pictures given.
  Timestamp last_time_{-1};
  std::optional<Clock::time_point> last_arrival_;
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
