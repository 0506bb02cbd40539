#include "server/models/off_worker_database.h"

#include <condition_variable>
#include <mutex>

#include "fovea/base/status.h"
#include "src/base/checkpoint.h"
#include "src/runtime/worker_pool.h"

namespace fovea {
namespace {

// A number of transactions that may be under way at once.
class TransactionSlots {
 public:
  class Slot {
   public:
    explicit Slot(TransactionSlots& slots) : slots_(slots) {
      constexpr std::chrono::milliseconds kCancelCheckInterval(50);
      while (!slots_.TryTake(kCancelCheckInterval)) Checkpoint();
    }
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot() { slots_.GiveBack(); }

   private:
    TransactionSlots& slots_;
  };

 private:
  bool TryTake(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    if (!freed_.wait_for(lock, timeout, [this] { return free_ > 0; })) return false;
    --free_;
    return true;
  }

  void GiveBack() {
    const std::lock_guard lock(mutex_);
    ++free_;
    freed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable freed_;
  int free_ = 4;
};

class OffWorkerTransaction final : public store::Transaction {
 public:
  explicit OffWorkerTransaction(TransactionSlots& slots) : slot_(slots) {}

  absl::Status Begin(store::Database& database, store::Access access) {
    FOVEA_ASSIGN_OR_RETURN(inner_, database.Begin(access));
    return absl::OkStatus();
  }

  absl::StatusOr<store::Rows> Query(std::string_view sql, store::Parameters parameters) override {
    Checkpoint();  // While the worker is blocking, this never pauses.
    return inner_->Query(sql, parameters);
  }
  absl::Status Commit() override { return inner_->Commit(); }

 private:
  WorkerPool::Blocking blocking_;  // Ends last, so that no lock is held while it waits for a slot.
  TransactionSlots::Slot slot_;
  std::unique_ptr<store::Transaction> inner_;
};

class OffWorkerWrapper final : public store::Database {
 public:
  explicit OffWorkerWrapper(std::unique_ptr<store::Database> inner) : inner_(std::move(inner)) {}

  absl::StatusOr<std::unique_ptr<store::Transaction>> Begin(store::Access access) override {
    auto transaction = std::make_unique<OffWorkerTransaction>(access == store::Access::kRead ? readers_ : writers_);
    FOVEA_RETURN_IF_ERROR(transaction->Begin(*inner_, access));
    return transaction;
  }

 private:
  const std::unique_ptr<store::Database> inner_;
  TransactionSlots readers_;
  TransactionSlots writers_;  // Apart, since they may wait long for each other.
};

}  // namespace

std::unique_ptr<store::Database> OffWorkerDatabase(std::unique_ptr<store::Database> database) {
  return std::make_unique<OffWorkerWrapper>(std::move(database));
}

}  // namespace fovea
