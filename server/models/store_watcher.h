#pragma once

#include <thread>

#include "server/models/recent_models.h"
#include "server/options.h"
#include "src/models/catalogue.h"

namespace fovea {

// A circuit breaker for a shared database. It probes the database every second, on a thread of its own. While that is
// down or hung, calls fail at once, and the models that were loaded before are served from memory. Thread-safe.
class StoreWatcher {
 public:
  explicit StoreWatcher(const ServerOptions& options);

  // For a Store that the watcher outlives.
  std::unique_ptr<store::Database> Connect();

  absl::StatusOr<LoadedVersion> Load(const Store& store, const ModelReference& reference) {
    return recent_.Load(store, reference);
  }

  // As last seen.
  absl::Status health() const;

 private:
  class Gate;

  void Watch(const std::stop_token& stop);
  void Note(const absl::Status& health);

  const std::unique_ptr<store::Database> database_;
  RecentModels recent_;
  mutable std::mutex mutex_;
  absl::Status health_;
  std::jthread thread_;
};

// The catalogue on the state folder or the database that the options name.
Catalogue OpenCatalogue(const ServerOptions& options);

}  // namespace fovea
