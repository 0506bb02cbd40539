// The replies to recent writes, by request id. An empty id is never found and never kept.
#pragma once

#include <optional>

#include "src/store/database.h"
#include "src/store/version.h"

namespace fovea::store {

struct LoggedRequest {
  std::string_view id;
  std::string fingerprint;  // Of what was asked.
  WallTime time;
};

absl::Status CheckRequestId(std::string_view id);

// The first reply, if the request is a repeat. AlreadyExists if its id was used for something else.
absl::StatusOr<std::optional<std::string>> FindReply(Transaction& transaction, const LoggedRequest& request);

// Also forgets the replies that have expired.
absl::Status KeepReply(Transaction& transaction, const LoggedRequest& request, std::string_view reply);

}  // namespace fovea::store
