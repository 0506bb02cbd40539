// How an RPC is written: a Session turns each request into an Input for the runtime, and knows nothing of gRPC.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <google/protobuf/message.h>

#include "fovea/base/status.h"
#include "server/access/change_permit.h"
#include "server/frames/frame_cache.h"
#include "server/observing/metrics.h"
#include "server/options.h"
#include "src/models/catalogue.h"
#include "src/runtime/byte_budget.h"
#include "src/runtime/job.h"
#include "src/wire/rpc.h"

namespace fovea {

// What the server lends to a session. All of it outlives the session.
struct SessionContext {
  const ServerOptions& options;
  ByteBudget& budget;
  FrameCache& uploads;
  const Catalogue& catalogue;  // To add, alias or delete, or to check that one could: `changes.Get()`.
  ChangePermit changes;
  const Caller& caller;
  RpcMetrics& metrics;
};

// What a stream may take for a stored model that it has opened, other than remembered points.
inline constexpr int64_t kStoredModelBytes = kMebibyte;

// Counts the memory that `work` holds towards the budget, or refuses it for now. `remedy` is advice for the error
// message, and may be empty.
inline absl::StatusOr<ByteBudget::Lease> Reserve(ByteBudget& budget, int64_t bytes, std::string_view work,
                                                 std::string_view remedy = "") {
  if (std::optional<ByteBudget::Lease> lease = budget.TryLeaseForState(bytes)) return *std::move(lease);
  return ResourceExhausted(
      "{} takes {:.1f} MiB, more than the server has free; {}{}try again later or raise --max-total-bytes", work,
      static_cast<double>(bytes) / kMebibyte, remedy, remedy.empty() ? "" : ", ");
}

using InputOr = absl::StatusOr<std::unique_ptr<Input>>;

// One call. It outlives its inputs and their jobs, so they may point to it. Its two methods run one at a time, mostly
// on a network thread, so they leave all work to the input that they return. An error ends the call after the answers
// so far.
class Session {
 public:
  virtual ~Session() = default;

  // `request` has the RPC's request type, and may be moved from.
  virtual InputOr Receive(google::protobuf::Message& request) = 0;

  // The client sends no more. It may also have vanished, so this must not be what commits anything. May return null.
  virtual InputOr End() { return nullptr; }
};

template <typename Request>
class SessionOf : public Session {
 public:
  InputOr Receive(google::protobuf::Message& request) final { return Take(std::move(static_cast<Request&>(request))); }

 private:
  virtual InputOr Take(Request request) = 0;
};

// Adds a reply.
inline absl::Status Reply(const google::protobuf::Message& response, Answers& answers) {
  answers.push_back(response.SerializeAsString());
  return absl::OkStatus();
}

// One RPC of the API.
struct Route {
  const google::protobuf::MethodDescriptor* method;
  std::function<std::unique_ptr<Session>(const SessionContext&)> make_session;
};

template <typename Request, typename SessionType>
Route RouteTo() {
  return {&RpcTaking(*Request::descriptor()),
          [](const SessionContext& context) { return std::make_unique<SessionType>(context); }};
}

// The routes of each service, from <name>_service.cc.
std::vector<Route> FaceServiceRoutes();
std::vector<Route> FrameServiceRoutes();
std::vector<Route> GazeServiceRoutes();
std::vector<Route> LocalizationServiceRoutes();
std::vector<Route> ModelServiceRoutes();
std::vector<Route> ReframeServiceRoutes();
std::vector<Route> SaccadeServiceRoutes();
std::vector<Route> SaliencyServiceRoutes();
std::vector<Route> TrajectoryServiceRoutes();

// Those of their RPCs that have files of their own.
Route ExportModelRoute();
Route FitFusionRoute();
Route ImportModelRoute();
Route PlanCropRoute();
Route ScoreRoute();
Route TrajectoryTrainingRoute();

}  // namespace fovea
