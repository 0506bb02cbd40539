#include "src/runtime/worker_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/base/parallel.h"

namespace fovea {
namespace {

// A task that has run this long loses its slot, if others wait for one.
constexpr std::chrono::milliseconds kOverdueAfter(40);
constexpr std::chrono::milliseconds kWatchInterval(20);
constexpr int kMaxOverduePerWorker = 4;

// Only after this long does it have to queue for the slow lane, so that a heavy frame never waits behind training.
constexpr std::chrono::milliseconds kSlowAfter(300);

constexpr std::chrono::milliseconds kSlowTurnLength(100);
constexpr int kNewcomersPerWorker = 2;  // In one round.

}  // namespace

int AvailableCores() {
  cpu_set_t cores;
  const bool known = sched_getaffinity(0, sizeof cores, &cores) == 0;
  const double count = known ? CPU_COUNT(&cores) : static_cast<int>(std::thread::hardware_concurrency());
  return static_cast<int>(std::ceil(std::min(count, CpuQuota().value_or(count))));
}

WorkerPool::Blocking::Blocking() {
  Worker* const worker = CurrentWorker();
  if (worker == nullptr || worker->activity == Activity::kBlocked) return;
  left_slot_ = true;
  const Lock lock(worker->pool.mutex_);
  worker->pool.Change(*worker, Activity::kBlocked);
  worker->pool.Dispatch();
}

WorkerPool::Blocking::~Blocking() {
  if (!left_slot_) return;
  Worker& worker = *CurrentWorker();
  WorkerPool& pool = worker.pool;
  Lock lock(pool.mutex_);
  if (pool.tasks_.empty() && pool.FreeSlots() > 0) {
    pool.Change(worker, Activity::kRunning);
    return;
  }
  pool.tasks_.emplace(pool.NextNewcomerRound(), Task{.returning = &worker});
  pool.Dispatch();
  worker.has_slot.wait(lock, [&] { return worker.activity != Activity::kBlocked; });
}

WorkerPool::WorkerPool(int workers, int threads_per_task) : size_(workers), threads_per_task_(threads_per_task) {
  const Lock lock(mutex_);
  watcher_ = std::jthread([this](const std::stop_token& stop) { WatchForOverdue(stop); });
  try {
    for (int i = 0; i < workers; ++i) AddWorker();
  } catch (const std::system_error&) {
    if (workers_.empty()) throw;  // Otherwise it starts with fewer, and adds the rest once the system has them.
  }
}

WorkerPool::~WorkerPool() {
  Lock lock(mutex_);
  stopping_ = true;
  task_ready_.notify_all();
  worker_ended_.wait(lock, [this] { return Count(Activity::kEnded) == std::ssize(workers_); });
}

int64_t WorkerPool::RoundForNewcomer() {
  const Lock lock(mutex_);
  return NextNewcomerRound();
}

void WorkerPool::Post(std::function<void()> task, int64_t round) {
  Lock lock(mutex_);
  tasks_.emplace(std::max(round, round_.load()), Task{.run = std::move(task)});
  const bool has_idle_worker = FindWorkerForNextTask();
  lock.unlock();  // Or the worker would wake only to wait for it.
  if (has_idle_worker) task_ready_.notify_one();
}

void WorkerPool::EnterSlowLane(const std::stop_token& stop) {
  Worker* const worker = CurrentWorker();
  if (worker == nullptr || worker->activity == Activity::kSlow) return;
  Lock lock(worker->pool.mutex_);
  worker->pool.AwaitSlowSlot(*worker, lock, stop);
}

void WorkerPool::GiveWayIfSlow(const std::stop_token& stop) {
  Worker* const worker = CurrentWorker();
  const Activity activity = worker == nullptr ? Activity::kIdle : worker->activity.load();
  if (activity != Activity::kOverdue && activity != Activity::kSlow) return;
  if (Clock::now() - worker->since < (activity == Activity::kSlow ? kSlowTurnLength : kSlowAfter)) return;
  Lock lock(worker->pool.mutex_);
  worker->pool.AwaitSlowSlot(*worker, lock, stop);
}

bool WorkerPool::IsOutOfThreads() {
  if (CurrentWorker() == nullptr) return false;
  WorkerPool& pool = CurrentWorker()->pool;
  const Lock lock(pool.mutex_);
  const int unavailable = pool.Count(Activity::kBlocked) + pool.Count(Activity::kEnded);
  return !pool.tasks_.empty() && unavailable == std::ssize(pool.workers_);
}

WorkerPool::Worker*& WorkerPool::CurrentWorker() {
  thread_local Worker* worker = nullptr;
  return worker;
}

void WorkerPool::Work(Worker& worker) {
  CurrentWorker() = &worker;
  pthread_setname_np(pthread_self(), "fovea-worker");
  const ParallelScope parallel(threads_per_task_);
  Lock lock(mutex_);
  while (true) {
    if (!tasks_.empty() && FreeSlots() > 0) {
      round_ = tasks_.begin()->first;
      if (tasks_.begin()->second.returning != nullptr) {
        Readmit(tasks_.begin());
        continue;
      }
      std::function<void()> task = std::move(tasks_.begin()->second.run);
      tasks_.erase(tasks_.begin());
      Change(worker, Activity::kRunning);
      if (!tasks_.empty()) Dispatch();
      lock.unlock();
      std::exchange(task, nullptr)();
      lock.lock();
      Change(worker, Activity::kIdle);
    } else if (stopping_ || Count(Activity::kIdle) > size_) {
      break;
    } else {
      task_ready_.wait(lock);
    }
  }
  Change(worker, Activity::kEnded);
  worker_ended_.notify_all();
}

void WorkerPool::WatchForOverdue(const std::stop_token& stop) {
  Lock lock(mutex_);
  while (queue_stalled_.wait(lock, stop, [this] { return watching_; }) && !stop.stop_requested()) {
    queue_stalled_.wait_for(lock, stop, kWatchInterval, [] { return false; });
    for (Worker& worker : workers_) {
      if (tasks_.empty() || Count(Activity::kOverdue) >= kMaxOverduePerWorker * size_) break;
      if (worker.activity != Activity::kRunning || Clock::now() - worker.since < kOverdueAfter) continue;
      Change(worker, Activity::kOverdue);
    }
    Dispatch();
    watching_ = !tasks_.empty();
  }
}

int64_t WorkerPool::NextNewcomerRound() {
  const int per_round = kNewcomersPerWorker * size_;
  newcomers_ = std::max(newcomers_ + 1, round_ * per_round);
  return newcomers_ / per_round;
}

void WorkerPool::Change(Worker& worker, Activity activity) {
  const Activity before = worker.activity.exchange(activity);
  --Count(before);
  ++Count(activity);
  if (activity == Activity::kRunning || activity == Activity::kSlow) worker.since = Clock::now();
  if (before == Activity::kSlow && !slow_queue_.empty()) slow_queue_.front()->has_slot.notify_one();
}

// Wakes or starts a thread for the next task, which in turn does so for the one after it.
void WorkerPool::Dispatch() {
  if (FindWorkerForNextTask()) task_ready_.notify_one();
}

// True if an idle worker is to be woken.
bool WorkerPool::FindWorkerForNextTask() {
  if (std::ssize(tasks_) > FreeSlots() && !std::exchange(watching_, true)) queue_stalled_.notify_one();
  if (tasks_.empty() || FreeSlots() <= 0) return false;
  if (Count(Activity::kIdle) > 0) return true;
  try {
    AddWorker();
  } catch (const std::system_error&) {
    watching_ = true;  // The system has no thread to spare, so the watcher tries again.
    queue_stalled_.notify_one();
    const auto needs_no_thread = [](const auto& task) { return task.second.returning != nullptr; };
    if (const auto task = std::ranges::find_if(tasks_, needs_no_thread); task != tasks_.end()) Readmit(task);
  }
  return false;
}

void WorkerPool::AddWorker() {
  Count(Activity::kEnded) -=
      static_cast<int>(workers_.remove_if([](const Worker& worker) { return worker.activity == Activity::kEnded; }));
  std::list<Worker> added;
  Worker& worker = added.emplace_back(*this);
  worker.thread = std::jthread([this, &worker] { Work(worker); });
  workers_.splice(workers_.end(), added);
  ++Count(Activity::kIdle);
}

void WorkerPool::Readmit(Tasks::iterator task) {
  Worker& worker = *task->second.returning;
  tasks_.erase(task);
  Change(worker, Activity::kRunning);
  worker.has_slot.notify_one();
}

void WorkerPool::AwaitSlowSlot(Worker& worker, Lock& lock, const std::stop_token& stop) {
  Change(worker, Activity::kBlocked);
  Dispatch();
  const auto position = slow_queue_.insert(slow_queue_.end(), &worker);
  const bool granted = worker.has_slot.wait(
      lock, stop, [&] { return position == slow_queue_.begin() && Count(Activity::kSlow) < size_; });
  slow_queue_.erase(position);
  Change(worker, granted ? Activity::kSlow : Activity::kOverdue);
  if (!slow_queue_.empty()) slow_queue_.front()->has_slot.notify_one();
}

}  // namespace fovea
