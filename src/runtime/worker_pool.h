#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

namespace fovea {

// The cores' worth of CPU time that this process's control groups allow, of version 1 or 2. Nothing if they set no
// limit. `root` is where /proc and /sys are found.
std::optional<double> CpuQuota(const std::filesystem::path& root = "/");

// The cores that this process may run on, or its container's CPU quota, rounded up, if that is less.
int AvailableCores();

// A round-robin scheduler with size() slots. Tasks run by round, and FIFO within a round. Thread-safe. The queue needs
// no limit of its own, since a Stream never has more tasks in it than there are workers.
//
// A task that is slow or blocked does not keep the queue waiting: it gives up its slot, keeps its thread, and another
// thread takes the next task. Slow tasks share a second set of size() slots, the slow lane.
class WorkerPool {
 public:
  // For a task that waits for something other than the CPU. It gives up its slot, and at the end waits for a new one,
  // so hold no lock then. Outside a pool it does nothing.
  class Blocking {
   public:
    Blocking();
    Blocking(const Blocking&) = delete;
    Blocking& operator=(const Blocking&) = delete;
    ~Blocking();

   private:
    bool left_slot_ = false;
  };

  explicit WorkerPool(int workers, int threads_per_task = 1);  // The second is for ParallelFor().
  ~WorkerPool();  // Runs the tasks that are left, and those that they post.

  int size() const { return size_; }

  // The round of the task that started last.
  int64_t round() const { return round_; }

  // The round for work that has just arrived, or was blocked. A burst of it is spread over several, so that it does not
  // all come before the next task of a stream that is already running.
  int64_t RoundForNewcomer();

  // A round that is over means the current one. The pool never waits for a round: it skips those that are empty.
  void Post(std::function<void()> task, int64_t round = 0);

  // These two are for the calling task, and do nothing outside a pool. Both may wait for a slot in the slow lane,
  // unless they are stopped, so hold no lock.
  static void EnterSlowLane(const std::stop_token& stop);
  static void GiveWayIfSlow(const std::stop_token& stop);

  // Whether tasks wait that nobody can run: all threads of the caller's pool are blocked, and the system gives no more.
  static bool IsOutOfThreads();

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  enum class Activity {
    kIdle,
    kRunning,  // In one of the ordinary slots.
    kOverdue,  // Lost its slot for taking long, and has yet to ask for one in the slow lane.
    kSlow,
    kBlocked,
    kEnded,
  };
  struct Worker {
    explicit Worker(WorkerPool& owner) : pool(owner) {}

    WorkerPool& pool;
    std::atomic<Activity> activity = Activity::kIdle;
    Clock::time_point since;  // When it took its slot.
    std::condition_variable_any has_slot;
    std::jthread thread;
  };

  struct Task {
    std::function<void()> run;
    Worker* returning = nullptr;  // Instead: one that was blocked, and brings its own thread.
  };
  using Tasks = std::multimap<int64_t, Task>;  // By round.

  static Worker*& CurrentWorker();

  void Work(Worker& worker);
  void WatchForOverdue(const std::stop_token& stop);

  // These need the mutex.
  int& Count(Activity activity) { return counts_.at(static_cast<size_t>(activity)); }
  int FreeSlots() { return size_ - Count(Activity::kRunning); }
  int64_t NextNewcomerRound();
  void Change(Worker& worker, Activity activity);
  void Dispatch();
  bool FindWorkerForNextTask();
  void AddWorker();
  void Readmit(Tasks::iterator task);
  void AwaitSlowSlot(Worker& worker, Lock& lock, const std::stop_token& stop);

  const int size_;
  const int threads_per_task_;
  std::mutex mutex_;
  std::condition_variable task_ready_;
  std::condition_variable worker_ended_;
  std::condition_variable_any queue_stalled_;
  Tasks tasks_;
  std::atomic<int64_t> round_ = 0;
  std::array<int, 6> counts_{};  // Of the workers, by activity.
  int64_t newcomers_ = 0;        // The last one's position in the order of all rounds.
  std::list<Worker*> slow_queue_;
  bool watching_ = false;
  bool stopping_ = false;
  std::list<Worker> workers_;
  std::jthread watcher_;
};

}  // namespace fovea
