#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "src/store/store.h"

namespace fovea {

// An LRU cache of models by reference, so that they can be served while the store is unavailable. Thread-safe.
class RecentModels {
 public:
  explicit RecentModels(int64_t max_bytes) : max_bytes_(max_bytes) {}

  // From the store; or from memory, if the store is unavailable.
  absl::StatusOr<LoadedVersion> Load(const Store& store, const ModelReference& reference);

  // Follows aliases that have moved and forgets what was deleted, so that an outage brings back nothing old.
  void Refresh(const Store& store);

 private:
  using Shared = std::shared_ptr<const LoadedVersion>;
  struct Entry {
    ModelReference reference;
    Shared loaded;
    std::string etag;  // Of the model when the reference was last checked; empty if it never was.
  };

  // These need the mutex.
  std::list<Entry>::iterator Find(const ModelReference& reference);
  void Keep(const ModelReference& reference, const LoadedVersion& loaded);
  void Trim();

  const int64_t max_bytes_;
  std::mutex mutex_;
  std::list<Entry> entries_;  // The most recently used first. Those of one version share its bytes.
};

}  // namespace fovea
