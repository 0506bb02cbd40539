#include "fovea/client/points.h"

#include "fovea/base/random_id.h"
#include "fovea/client/retry.h"
#include "fovea/localize/scene.h"

namespace fovea {

absl::StatusOr<v1::MemorizeResponse> Memorize(const Connection& connection, const Picture& picture,
                                              v1::MemorizeRequest request) {
  *request.mutable_frame() = ShrunkToProto({picture}, LongSide(kLocalizeDetail));
  if (!request.name().empty() && request.guard().request_id().empty())
    request.mutable_guard()->set_request_id(RandomId());
  return CallWithRetries<v1::MemorizeResponse>(connection, request);
}

}  // namespace fovea
