// Named, versioned, opaque bytes.
#pragma once

#include <functional>

#include "fovea/base/limits.h"
#include "src/store/database.h"
#include "src/store/version.h"

namespace fovea {

// A name and its versions, of which it has at least one. All have the same kind.
struct Model {
  std::string name;
  std::string kind;
  std::string etag;  // Changes with every write to the model, and never repeats.
  int64_t version_count = 0;
  int64_t latest = 0;
  std::map<std::string, int64_t> aliases;
};

// Makes a write conditional, and safe to retry. Both fields are optional.
struct WriteGuard {
  // The model's etag as last read. If it is stale, nothing changes and the write fails with Aborted.
  std::string etag;
  // At most 36 printable ASCII characters. For 24 hours a repeat of the write gets the first reply, whatever its etag,
  // and a different write with the same id fails with AlreadyExists.
  std::string request_id;
};

struct NewVersion {
  std::string name;
  ModelCard card;
  std::string_view payload;
  int64_t parent = 0;         // 0 for the version that `default` points to, if there is one.
  bool keep_default = false;  // Otherwise `default` moves to the new version.
};

struct StoreOptions {
  int64_t max_payload_bytes = 256 * kMebibyte;
  std::function<std::chrono::system_clock::time_point()> now = std::chrono::system_clock::now;
};

// Each call is one transaction, and a write that returns OK is durable. Calls may block on the disk and on other
// processes. Thread-safe. What is missing gives NotFound, damage DataLoss, and a full disk ResourceExhausted.
class Store {
 public:
  explicit Store(std::unique_ptr<store::Database> database, StoreOptions options = {})
      : database_(std::move(database)), options_(std::move(options)) {}

  absl::StatusOr<Model> GetModel(std::string_view name) const;

  // The payload has passed its checksum.
  absl::StatusOr<LoadedVersion> Load(const ModelReference& reference) const;

  // Up to `limit` entries in rising order, from the first after `after`. The cost does not grow with the store.
  absl::StatusOr<std::vector<Model>> ListModels(std::string_view after, int limit) const;
  absl::StatusOr<std::vector<Version>> ListVersions(std::string_view name, int64_t after, int limit) const;

  // The version gets a number that the name has never had.
  absl::StatusOr<Version> Add(const NewVersion& addition, const WriteGuard& guard = {});

  // Fails as Add() would, as far as that can be known without the payload. Adds nothing.
  absl::Status CheckCanAdd(std::string_view name, std::string_view kind, const WriteGuard& guard = {});

  // These return the model's new etag. A version that an alias points to cannot be deleted alone.
  absl::StatusOr<std::string> SetAlias(const VersionId& id, std::string_view alias, const WriteGuard& guard = {});
  absl::StatusOr<std::string> RemoveAlias(std::string_view name, std::string_view alias, const WriteGuard& guard = {});
  absl::StatusOr<std::string> DeleteVersion(const VersionId& id, const WriteGuard& guard = {});

  // Deletes all versions and aliases.
  absl::Status DeleteModel(std::string_view name, const WriteGuard& guard = {});

 private:
  // Changes the model's tables, and returns the reply.
  using Change = std::function<absl::StatusOr<std::string>(store::Transaction&, const Model& before)>;

  // What all writes share. `request` identifies the write, for the request log. An empty reply becomes the new etag.
  absl::StatusOr<std::string> Write(store::Access access, std::string_view name, std::string_view request,
                                    const WriteGuard& guard, const Change& change);
  WallTime Now() const;

  std::unique_ptr<store::Database> database_;
  StoreOptions options_;
};

}  // namespace fovea
