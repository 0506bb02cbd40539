// Reading and writing the rows of models, versions and requests, inside a transaction.
#pragma once

#include <optional>

#include "src/store/database.h"
#include "src/store/store.h"
#include "src/store/version.h"

namespace fovea::store {

// Nothing if the name has no versions.
absl::StatusOr<std::optional<Model>> FindModel(Transaction& transaction, std::string_view name);
absl::StatusOr<Model> ReadModel(Transaction& transaction, std::string_view name);
absl::StatusOr<std::vector<Model>> ReadModels(Transaction& transaction, std::string_view after, int limit);

absl::StatusOr<std::vector<Version>> ReadVersions(Transaction& transaction, std::string_view name, int64_t after,
                                                  int limit);
absl::StatusOr<std::string> ReadPayload(Transaction& transaction, const Version& version);

// NotFound unless the version exists. It may be damaged.
absl::Status CheckExists(Transaction& transaction, const VersionId& id);

// The version that the alias points to.
absl::StatusOr<int64_t> FollowAlias(const Model& model, const std::string& alias);

// Allocates the name's next version number.
absl::StatusOr<int64_t> TakeNextNumber(Transaction& transaction, std::string_view name, std::string_view kind);
absl::Status InsertVersion(Transaction& transaction, const Version& version, std::string_view payload);
absl::Status PointAlias(Transaction& transaction, const VersionId& id, std::string_view alias);

// Removes the versions from `first` to `last`, of which there are `count`, and their aliases.
absl::Status EraseVersions(Transaction& transaction, std::string_view name, int64_t first, int64_t last, int64_t count);

// For idempotency, the replies to recent writes are logged by request id. An empty id is never found and never kept.
struct LoggedRequest {
  std::string_view id;
  std::string fingerprint;  // A hash of the request.
  WallTime time;
};

absl::Status CheckRequestId(std::string_view id);

// The first reply, if the request is a repeat. AlreadyExists if its id was used for something else.
absl::StatusOr<std::optional<std::string>> FindReply(Transaction& transaction, const LoggedRequest& request);

// Also forgets the replies that have expired.
absl::Status KeepReply(Transaction& transaction, const LoggedRequest& request, std::string_view reply);

}  // namespace fovea::store
