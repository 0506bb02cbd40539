#include "server/transport/call_registry.h"

#include "fovea/base/status.h"

namespace fovea {

CallRegistry::Entry::Entry(CallRegistry& registry) : registry_(registry) {
  const std::lock_guard lock(registry_.mutex_);
  ++registry_.entries_;
}

CallRegistry::Entry::~Entry() {
  const std::lock_guard lock(registry_.mutex_);
  --registry_.entries_;
  registry_.changed_.notify_all();
}

absl::Status CallRegistry::Entry::Admit(std::weak_ptr<Call> call, const std::string& caller,
                                        const ServerLimits& limits) {
  const std::lock_guard lock(registry_.mutex_);
  if (std::ssize(registry_.open_) >= limits.streams) {
    return ResourceExhausted("the server is at its limit of {} open streams; try again later or raise --max-streams",
                             limits.streams);
  }
  int& own = registry_.open_by_caller_[caller];
  if (limits.caller_streams > 0 && own >= limits.caller_streams) {
    return ResourceExhausted(
        "this caller is at its limit of {} open streams; try again later or raise --max-caller-streams", own);
  }
  ++own;
  caller_ = caller;
  registry_.open_.emplace(this, std::move(call));
  return absl::OkStatus();
}

void CallRegistry::Entry::Release() {
  const std::lock_guard lock(registry_.mutex_);
  if (registry_.open_.erase(this) == 0) return;
  if (--registry_.open_by_caller_[caller_] == 0) registry_.open_by_caller_.erase(caller_);
  registry_.changed_.notify_all();
}

std::vector<std::shared_ptr<Call>> CallRegistry::AwaitClosed(std::chrono::duration<double> timeout) {
  std::vector<std::shared_ptr<Call>> calls;
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [this] { return open_.empty(); });
  for (const auto& [entry, weak] : open_) {
    if (std::shared_ptr<Call> call = weak.lock()) calls.push_back(std::move(call));
  }
  return calls;
}

void CallRegistry::AwaitNoEntries() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return entries_ == 0; });
}

}  // namespace fovea
