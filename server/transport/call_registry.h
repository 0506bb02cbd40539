#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/options.h"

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

    // Counts the call as open. ResourceExhausted if the server or the caller has as many as it may.
    absl::Status Admit(std::weak_ptr<Call> call, const std::string& caller, const ServerLimits& limits);
    void Release();

   private:
    CallRegistry& registry_;
    std::string caller_;
  };

  // Waits until no call is open, and returns those that still are when the time is up.
  std::vector<std::shared_ptr<Call>> AwaitClosed(std::chrono::duration<double> timeout);

  std::vector<std::shared_ptr<Call>> Open() { return AwaitClosed({}); }

  void AwaitNoEntries();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<const Entry*, std::weak_ptr<Call>> open_;
  std::map<std::string, int> open_by_caller_;
  int entries_ = 0;
};

}  // namespace fovea
