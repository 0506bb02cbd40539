#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace fovea {

class Call;

// Knows a server's calls, in order to limit their number and to stop cleanly. Thread-safe.
class CallRegistry {
 public:
  // Lives as long as its call, which may still be waiting for a client.
  class Entry {
   public:
    explicit Entry(CallRegistry& registry);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    // Counts the call as open, unless `limit` are.
    bool Admit(std::weak_ptr<Call> call, int limit);
    void Release();

   private:
    CallRegistry& registry_;
  };

  // Waits until no call is open, and returns those that still are when the time is up.
  std::vector<std::shared_ptr<Call>> AwaitClosed(std::chrono::duration<double> patience);

  void AwaitNoEntries();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<const Entry*, std::weak_ptr<Call>> open_;
  int entries_ = 0;
};

}  // namespace fovea
