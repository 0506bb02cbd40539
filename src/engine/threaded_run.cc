#include "src/engine/threaded_run.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "src/runtime/stream.h"

namespace fovea {
namespace {

constexpr int64_t kMaxBytesInFlight = 256 * kMebibyte;  // Of pictures. One always gets in.

int MaxFramesInFlight(int threads, const RunOptions& options) {
  if (options.skip_when_busy) return 4096;  // Those that are skipped hold no pixels.
  return options.frames_at_once > 0 ? options.frames_at_once : 4 * threads;
}

class ThreadedRun {
 public:
  ThreadedRun(int threads, const RunOptions& options, const Analyzer::Source& source, const FrameTaskMaker& make_task)
      : skips_(options.skip_when_busy),
        max_in_flight_(MaxFramesInFlight(threads, options)),
        on_skip_(options.on_skip),
        source_(source),
        make_task_(make_task),
        // With no room for answers, a stream starts no frame while the sink is behind, and so skips more.
        stream_(std::make_shared<Stream>(
            Stream::Options{.pool = &pool_, .budget = &budget_, .max_bytes = 0, .on_progress = [this] { Wake(); }})),
        pool_(threads) {
    if (options.live || skips_) reader_ = std::jthread([this](const std::stop_token& stop) { ReadUntil(stop); });
  }
  ~ThreadedRun() { stream_->Cancel(); }

  absl::Status Deliver(const Analyzer::Sink& sink) {
    while (true) {
      std::unique_lock lock(mutex_);
      bool may_read = false;
      changed_.wait(lock, [&] {
        while (done_.size() <= 1 && stream_->PopAnswer()) continue;  // The sink is about to catch up.
        may_read = !reader_.joinable() && HasRoom();
        return may_read || !done_.empty() || stream_->Result();
      });
      if (may_read) {  // It comes first, so that the workers are busy while the sink is.
        lock.unlock();
        ReadOne();
        continue;
      }
      if (done_.empty()) return *stream_->Result();
      auto [picture, prediction] = std::move(done_.front());
      done_.pop_front();
      lock.unlock();
      FOVEA_RETURN_IF_ERROR(sink(picture, std::move(prediction)));
      --in_flight_;
      bytes_in_flight_ -= picture.ByteSize();
      Wake();
    }
  }

 private:
  class PictureInput final : public Input {
   public:
    PictureInput(ThreadedRun& run, TimedPicture timed) : run_(run), timed_(std::move(timed)) {}

    Role role() const override { return run_.skips_ ? Role::kWholeFrame : Role::kRequired; }
    void Drop() override {
      timed_ = {.time = timed_.time};
      if (run_.on_skip_) run_.on_skip_(timed_.time);
    }
    absl::StatusOr<Jobs> Unpack(Freshness freshness) override {
      return OneJob(freshness == Freshness::kFresh ? run_.Analyse(timed_) : run_.Skip(timed_.time));
    }

   private:
    ThreadedRun& run_;
    TimedPicture timed_;
  };

  std::unique_ptr<Job> Analyse(const TimedPicture& timed) {
    FrameTask task = make_task_(timed);
    task.dropped = std::exchange(dropped_, 0);
    task.answer = [this, picture = timed.picture](Prediction* prediction, Answers& answers) {
      if (skips_) answers.emplace_back();  // It stands for the prediction until the sink takes that.
      return Finish(picture, std::move(*prediction));
    };
    return MakeFrameJob(std::move(task));
  }

  std::unique_ptr<Job> Skip(Timestamp time) {
    ++dropped_;
    return MakeJob([this, time](Answers& /*answers*/) { return Finish({}, {.time = time, .skipped = true}); });
  }

  absl::Status Finish(const Picture& picture, Prediction prediction) {
    const std::lock_guard lock(mutex_);
    done_.emplace_back(picture, std::move(prediction));
    return absl::OkStatus();
  }

  void ReadOne() {
    absl::StatusOr<std::optional<TimedPicture>> timed = source_();
    if (!timed.ok() || !*timed) {
      ended_ = true;
      stream_->Close(timed.status());
      return Wake();
    }
    const int64_t bytes = (*timed)->picture.ByteSize();
    ++in_flight_;
    bytes_in_flight_ += bytes;
    stream_->Push(std::make_unique<PictureInput>(*this, **std::move(timed)), bytes);
  }

  void ReadUntil(const std::stop_token& stop) {
    while (!ended_) {
      std::unique_lock lock(mutex_);
      if (!changed_.wait(lock, stop, [&] { return HasRoom(); }) || stop.stop_requested()) return;
      lock.unlock();
      ReadOne();
    }
  }

  bool HasRoom() const {
    return !ended_ && in_flight_ < max_in_flight_ && (skips_ || bytes_in_flight_ < kMaxBytesInFlight);
  }

  void Wake() {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  }

  const bool skips_;
  const int max_in_flight_;
  const std::function<void(Timestamp)>& on_skip_;
  const Analyzer::Source& source_;
  const FrameTaskMaker& make_task_;
  uint32_t dropped_ = 0;                      // Belongs to Unpack().
  std::atomic<int> in_flight_ = 0;            // Frames that have been read, and have not passed the sink.
  std::atomic<int64_t> bytes_in_flight_ = 0;  // Of their pictures, if none is skipped.
  std::atomic<bool> ended_ = false;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::pair<Picture, Prediction>> done_;
  ByteBudget budget_{int64_t{1} << 60};  // No limit: the frames in flight bound the memory.
  std::shared_ptr<Stream> stream_;
  WorkerPool pool_;  // The threads come last, so that they end first.
  std::jthread reader_;
};

}  // namespace

absl::Status RunOnThreads(int threads, const RunOptions& options, const Analyzer::Source& source,
                          const FrameTaskMaker& make_task, const Analyzer::Sink& sink) {
  return ThreadedRun(threads, options, source, make_task).Deliver(sink);
}

}  // namespace fovea
