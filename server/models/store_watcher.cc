#include "server/models/store_watcher.h"

#include <spdlog/spdlog.h>

#include "fovea/base/status.h"
#include "server/models/off_worker_database.h"
#include "src/base/sleep.h"
#include "src/store/sqlite/state_folder.h"

namespace fovea {

// Lets transactions through unless the database is known to be down.
class StoreWatcher::Gate final : public store::Database {
 public:
  explicit Gate(StoreWatcher& watcher) : watcher_(watcher) {}

  absl::StatusOr<std::unique_ptr<store::Transaction>> Begin(store::Access access) override {
    if (absl::Status health = watcher_.health(); absl::IsUnavailable(health)) return health;
    absl::StatusOr<std::unique_ptr<store::Transaction>> begun = watcher_.database_->Begin(access);
    if (absl::IsUnavailable(begun.status())) watcher_.Note(begun.status());
    return begun;
  }

 private:
  StoreWatcher& watcher_;
};

StoreWatcher::StoreWatcher(const ServerOptions& options)
    : database_(PostgresDatabase(options.database)),
      recent_(options.limits.model_bytes),
      thread_([this](const std::stop_token& stop) { Watch(stop); }) {}

std::unique_ptr<store::Database> StoreWatcher::Connect() { return std::make_unique<Gate>(*this); }

absl::Status StoreWatcher::health() const {
  const std::lock_guard lock(mutex_);
  return health_;
}

void StoreWatcher::Watch(const std::stop_token& stop) {
  const Store store(Connect());
  while (!stop.stop_requested()) {
    const absl::Status health = database_->Begin(store::Access::kRead).status();
    Note(health);
    if (health.ok()) recent_.Refresh(store);
    SleepUnlessStopped(std::chrono::seconds(1), stop);
  }
}

void StoreWatcher::Note(const absl::Status& health) {
  const std::lock_guard lock(mutex_);
  if (health.code() != health_.code()) {
    health.ok() ? spdlog::info("the database is back") : spdlog::error("{}", Message(health));
  }
  health_ = health;
}

Catalogue OpenCatalogue(const ServerOptions& options) {
  const auto store_on = [&](std::unique_ptr<store::Database> database) {
    return Store(OffWorkerDatabase(std::move(database)), {.max_payload_bytes = options.limits.model_bytes});
  };
  if (options.database.url.empty()) {
    return Catalogue(store_on(
        StateFolderDatabase(options.state.empty() ? DefaultStateFolder() : std::filesystem::path(options.state))));
  }
  const auto watcher = std::make_shared<StoreWatcher>(options);
  return Catalogue(store_on(watcher->Connect()), {.load = std::bind_front(&StoreWatcher::Load, watcher),
                                                  .health = std::bind_front(&StoreWatcher::health, watcher)});
}

}  // namespace fovea
