#include <algorithm>

#include <absl/strings/ascii.h>

#include "fovea/base/status.h"
#include "src/store/tables.h"

namespace fovea::store {
namespace {

constexpr size_t kMaxIdLength = 36;
constexpr std::chrono::hours kLifetime(24);

int64_t Microseconds(WallTime time) { return time.time_since_epoch().count(); }

}  // namespace

absl::Status CheckRequestId(std::string_view id) {
  if (id.size() <= kMaxIdLength && std::ranges::all_of(id, absl::ascii_isprint)) return absl::OkStatus();
  return InvalidArgument("request_id must be at most {} printable ASCII characters; a UUID is best", kMaxIdLength);
}

absl::StatusOr<std::optional<std::string>> FindReply(Transaction& transaction, const LoggedRequest& request) {
  FOVEA_ASSIGN_OR_RETURN(const Rows rows,
                         transaction.Query("SELECT fingerprint, reply FROM requests WHERE id = $1 AND expires > $2",
                                           {request.id, Microseconds(request.time)}));
  if (rows.empty()) return std::nullopt;
  if (rows[0][0].bytes == request.fingerprint) return rows[0][1].bytes;
  return Error(absl::StatusCode::kAlreadyExists, "request_id '{}' was used for a different request; give each its own",
               request.id);
}

absl::Status KeepReply(Transaction& transaction, const LoggedRequest& request, std::string_view reply) {
  FOVEA_RETURN_IF_ERROR(transaction.Run("DELETE FROM requests WHERE expires <= $1", {Microseconds(request.time)}));
  if (request.id.empty()) return absl::OkStatus();
  return transaction.Run("INSERT INTO requests VALUES ($1, $2, $3, $4)",
                         {request.id, request.fingerprint, Microseconds(request.time + kLifetime), BlobValue{reply}});
}

}  // namespace fovea::store
