#include "server/call_registry.h"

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

bool CallRegistry::Entry::Admit(std::weak_ptr<Call> call, int limit) {
  const std::lock_guard lock(registry_.mutex_);
  return std::ssize(registry_.open_) < limit && registry_.open_.emplace(this, std::move(call)).second;
}

void CallRegistry::Entry::Release() {
  const std::lock_guard lock(registry_.mutex_);
  registry_.open_.erase(this);
  registry_.changed_.notify_all();
}

std::vector<std::shared_ptr<Call>> CallRegistry::AwaitClosed(std::chrono::duration<double> patience) {
  std::vector<std::shared_ptr<Call>> calls;
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return open_.empty(); });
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
