#include "src/runtime/stream.h"

#include <algorithm>
#include <ctime>

#include "fovea/base/status.h"
#include "src/runtime/running_step.h"

namespace fovea {
namespace {

// What a message costs beyond its payload. It also bounds the number of tiny ones.
constexpr int64_t kOverheadBytes = 1024;

// After this long a worker takes no new input from the same stream, so that the others get their turns.
constexpr std::chrono::milliseconds kTurnLength(1);

// A turn costs its CPU time in these units, rounded up, as rounds. Ordinary frames thus all cost one round, and their
// streams are served in strict round-robin order.
constexpr std::chrono::milliseconds kRoundLength(8);

// A stream queues no more than this share of what the budget has left, so that those that stall cannot use it all up.
constexpr int64_t kBudgetShares = 4;

// An empty stream always takes a message, so many streams together can pass the budget. They may by this much.
constexpr int64_t kMaxExcessBytes = 256 * kMebibyte;

// Enough that a slow frame does not idle the other workers.
constexpr size_t kJobsPerWorker = 4;

std::chrono::nanoseconds ThreadCpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Stream::~Stream() { DiscardWaiting(); }

bool Stream::WantsInput() const {
  const Lock lock(mutex_);
  const int64_t bytes = input_bytes_ + answer_bytes_;
  return !ending_ && (bytes == 0 || bytes < Allowance());
}

void Stream::Push(std::unique_ptr<Input> input, int64_t bytes) {
  const Lock lock(mutex_);
  if (ending_) return;
  const bool covered = bytes <= std::max(2 * state_message_.bytes(), kMebibyte / 4);
  if (!covered && options_.budget->held() > options_.budget->limit() + kMaxExcessBytes) {
    ending_ = ResourceExhausted("the server's queues are full; try again later or raise the memory budget");
    return;
  }
  if (next_round_ == 0) next_round_ = options_.pool->RoundForNewcomer();
  if (input->role() == Input::Role::kWholeFrame) DropReplacedFrames();
  waiting_.push_back({std::move(input), {*options_.budget, bytes + kOverheadBytes}, Clock::now()});
  input_bytes_ += waiting_.back().lease.bytes();
  options_.meter->QueueGrew(1);
  RequestTurns();
}

void Stream::Close(absl::Status status) {
  const Lock lock(mutex_);
  if (!ending_) ending_ = std::move(status);
}

void Stream::Cancel() {
  const Lock lock(mutex_);
  Fail(absl::CancelledError("the stream was cancelled"));
  ready_.clear();
  DiscardStartedIfFailed();
}

std::optional<std::string> Stream::PopAnswer() {
  const Lock lock(mutex_);
  if (ready_.empty()) return std::nullopt;
  std::string answer = std::move(ready_.front().answer);
  answer_bytes_ -= ready_.front().lease.bytes();
  ready_.pop_front();
  RequestTurns();
  return answer;
}

bool Stream::IsWorking() const {
  const Lock lock(mutex_);
  return queued_turns_ + running_turns_ > 0;
}

std::optional<absl::Status> Stream::Result() const {
  const Lock lock(mutex_);
  const bool work_left = !failed_ && (unpacking_ || !waiting_.empty() || !started_.empty());
  return work_left || !ready_.empty() ? std::nullopt : ending_;
}

// Older jobs come first, so a worker usually takes one frame through all its steps while it is in the cache.
void Stream::TakeTurn() {
  const Clock::time_point start = Clock::now();
  const std::chrono::nanoseconds cpu_start = ThreadCpuTime();
  const auto whole_rounds = [&] {
    return Clock::now() - start < kRoundLength ? 0 : (ThreadCpuTime() - cpu_start) / kRoundLength;
  };
  Lock lock(mutex_);
  --queued_turns_;
  ++running_turns_;
  // Dropped frames do not use up the turn, or the one that replaced them could wait for another round.
  bool only_dropped = true;
  while (whole_rounds() == 0) {
    if (Started* started = FindRunnable().first) {
      only_dropped = only_dropped && started->dropped;
      if (!RunStep(*started, lock)) break;
    } else if (CanUnpack() && (only_dropped || Clock::now() - start < kTurnLength)) {
      only_dropped = only_dropped && waiting_.front().freshness == Input::Freshness::kDropped;
      UnpackNext(lock);
    } else {
      break;
    }
  }
  --running_turns_;
  DiscardStartedIfFailed();
  next_round_ = std::max(next_round_, options_.pool->round()) + 1 + whole_rounds();
  RequestTurns();
}

template <typename Step>
absl::Status Stream::RunUnlocked(Stage stage, const Started* started, ByteBudget::Lease& job_memory, Lock& lock,
                                 Step step) {
  RequestTurns();
  RunningStep running({.cancelled = failing_.get_token(),
                       .budget = *options_.budget,
                       .job_memory = job_memory,
                       .has_state = state_.bytes() > 0,
                       .is_oldest_job = [this, started] {
                         const Lock own(mutex_);
                         return started_.empty() || &started_.front() == started;
                       }});
  lock.unlock();
  const Clock::time_point start = Clock::now();
  absl::Status status = CatchFailure(std::ref(step));
  options_.meter->StageTook(stage, Clock::now() - start);
  lock.lock();
  return status;
}

void Stream::UnpackNext(Lock& lock) {
  if (chosen_ == 0) ChooseNextFrame();
  --chosen_;
  Waiting waiting = std::move(waiting_.front());
  waiting_.pop_front();
  options_.meter->QueueGrew(-1);
  options_.meter->StageTook(Stage::kQueue, Clock::now() - waiting.arrival);

  Jobs jobs;
  ByteBudget::Lease memory;
  unpacking_ = true;
  const absl::Status status = RunUnlocked(Stage::kUnpack, nullptr, memory, lock, [&]() -> absl::Status {
    FOVEA_ASSIGN_OR_RETURN(jobs, std::exchange(waiting.input, nullptr)->Unpack(waiting.freshness));
    return absl::OkStatus();
  });
  unpacking_ = false;
  memory = {};

  if (!status.ok() && !failed_) {
    DiscardWaiting();
    ending_ = status;
  }
  const bool dropped = waiting.freshness == Input::Freshness::kDropped;
  for (std::unique_ptr<Job>& job : jobs) {
    started_.push_back({.job = std::move(job), .arrival = waiting.arrival, .dropped = dropped});
  }
  if (!jobs.empty()) {
    started_.back().lease = std::move(waiting.lease);
    return;
  }
  input_bytes_ -= std::exchange(waiting.lease, {}).bytes();
  ReportProgress(lock);
}

// False if the step did only a slice of its work, which ends the turn.
bool Stream::RunStep(Started& started, Lock& lock) {
  const Stage stage = started.next;
  Answers answers;
  started.running = true;
  absl::Status status = RunUnlocked(stage, &started, started.job_memory, lock, [&] {
    if (stage == Stage::kUpdate) return std::exchange(started.job, nullptr)->Update(answers);
    if (stage == Stage::kPrepare) started.job->Prepare();
    if (stage == Stage::kPlan) started.job->Plan();
    if (stage == Stage::kGather) started.job->Gather();
    if (stage == Stage::kMeasure) started.job->Measure();
    return absl::OkStatus();
  });
  started.running = false;
  if (failed_) return true;
  if (stage == Stage::kMeasure && status.ok() && started.job->has_more_to_measure()) return false;

  if (stage != Stage::kUpdate) {
    if (status.ok() && stage <= Stage::kPlan) status = CountState(started);
    // The error takes the job's place, so that the answers before it still go out.
    if (!status.ok()) started.job = MakeJob([status](Answers&) { return status; });
    started.next = static_cast<Stage>(static_cast<int>(stage) + 1);
    return true;
  }
  options_.meter->StageTook(Stage::kTotal, Clock::now() - started.arrival);
  input_bytes_ -= started.lease.bytes();
  started_.pop_front();
  for (std::string& answer : answers) {
    const int64_t bytes = std::ssize(answer) + kOverheadBytes;
    ready_.push_back({std::move(answer), {*options_.budget, bytes}});
    answer_bytes_ += bytes;
  }
  if (!status.ok()) Fail(std::move(status));
  ReportProgress(lock);
  return true;
}

absl::Status Stream::CountState(const Started& started) {
  const int64_t bytes = started.job->state_bytes();
  // It shrinks only by a lot, so that a stream does not lose its room at every cut.
  if (bytes == 0 || (bytes <= state_.bytes() && bytes > state_.bytes() / 4)) return absl::OkStatus();
  if (ending_ && waiting_.empty() && &started == &started_.back()) return absl::OkStatus();  // It is the last job.
  const bool shrinks = bytes < state_.bytes();
  if (!shrinks && !options_.budget->TryLeaseForState(bytes - state_.bytes())) {
    return ResourceExhausted(
        "the stream would keep {:.1f} MiB between frames, more than the server has free; send smaller frames, try "
        "again later or raise the memory budget",
        static_cast<double>(bytes) / kMebibyte);
  }
  state_ = {*options_.budget, bytes, ByteBudget::Use::kState};
  state_message_ = {*options_.budget, started.lease.bytes(), ByteBudget::Use::kState};
  return absl::OkStatus();
}

void Stream::ReportProgress(Lock& lock) {
  lock.unlock();
  options_.on_progress();
  lock.lock();
}

int64_t Stream::Allowance() const {
  return std::min(options_.max_bytes, (options_.budget->limit() - options_.budget->used()) / kBudgetShares);
}

bool Stream::CanUnpack() const {
  const bool answers_fit = answer_bytes_ == 0 || answer_bytes_ < Allowance() / 2;
  if (unpacking_ || waiting_.empty() || !answers_fit) return false;
  return started_.size() <
         (waiting_.front().input->waits_for_earlier_jobs() ? 1 : kJobsPerWorker * options_.pool->size());
}

std::pair<Stream::Started*, int> Stream::FindRunnable() {
  Started* oldest = nullptr;
  int count = 0;
  Stage earliest = Stage::kTotal;  // The next step of the jobs before this one.
  for (Started& started : started_) {
    const bool may_start = started.next == Stage::kPrepare || started.next == Stage::kGather ||
                           earliest > (started.next == Stage::kMeasure ? Stage::kGather : started.next);
    if (may_start && !started.running && !failed_ && count++ == 0) oldest = &started;
    earliest = std::min(earliest, started.next);
  }
  return {oldest, count};
}

void Stream::RequestTurns() {
  const int wanted = (CanUnpack() ? 1 : 0) + FindRunnable().second;
  while (queued_turns_ < wanted && queued_turns_ + running_turns_ < options_.pool->size()) {
    ++queued_turns_;
    options_.pool->Post([self = shared_from_this()] { self->TakeTurn(); }, next_round_);
  }
}

void Stream::DropReplacedFrames() {
  for (size_t position = waiting_.size(); position > chosen_; --position) {
    Waiting& waiting = waiting_[position - 1];
    if (waiting.freshness == Input::Freshness::kDropped) break;
    if (waiting.input->role() == Input::Role::kRequired) continue;
    waiting.input->Drop();
    waiting.freshness = Input::Freshness::kDropped;
    const int64_t bytes = waiting.input->bytes_after_drop() + kOverheadBytes;
    input_bytes_ += bytes - waiting.lease.bytes();
    waiting.lease = {*options_.budget, bytes};
  }
}

// Commits to the latest frame. Otherwise a steady flow of newer frames could starve the analysis.
void Stream::ChooseNextFrame() {
  chosen_ = waiting_.size();
  bool later_frame = false;
  for (auto waiting = waiting_.rbegin(); waiting != waiting_.rend(); ++waiting) {
    if (waiting->input->role() == Input::Role::kRequired) continue;
    if (later_frame && waiting->freshness == Input::Freshness::kFresh) waiting->freshness = Input::Freshness::kStale;
    later_frame = true;
  }
}

void Stream::DiscardWaiting() {
  options_.meter->QueueGrew(-static_cast<int>(waiting_.size()));
  waiting_.clear();
  chosen_ = 0;
}

// At once, since other streams may wait for the jobs' memory while this one's client is slow to go.
void Stream::DiscardStartedIfFailed() {
  if (failed_ && running_turns_ == 0) started_.clear();
}

void Stream::Fail(absl::Status status) {
  if (!failed_) ending_ = std::move(status);
  failed_ = true;
  failing_.request_stop();
  DiscardWaiting();
}

}  // namespace fovea
