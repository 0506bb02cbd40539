#include "server/server.h"

#include <map>
#include <thread>

#include <grpcpp/grpcpp.h>

#include "fovea/base/status.h"
#include "server/access/address.h"
#include "server/memory_trimmer.h"
#include "server/models/store_watcher.h"
#include "server/transport/call.h"
#include "server/transport/health.h"
#include "server/transport/listener.h"
#include "src/base/sleep.h"
#include "src/program/process_tuning.h"

namespace fovea {
namespace {

// How long a closing call has to take its last answers.
constexpr std::chrono::seconds kClosingTime(2);

// How often it looks at the access files, the open calls, the uploads and the memory.
constexpr std::chrono::milliseconds kUpkeepInterval(250);

int WholeMilliseconds(double seconds) { return static_cast<int>(std::min(1000 * seconds, 2e9)); }

void Configure(grpc::ServerBuilder& builder, const ServerLimits& limits, bool is_public) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.message_bytes));
  // gRPC cancels calls when its quota is spent, so the quota always has room for a large message.
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(std::max(limits.total_bytes / 2, 2 * limits.message_bytes)));
  // gRPC sizes the flow-control windows itself, and shrinks them as the quota fills. Fixing them would pin that of the
  // connection at 64 KiB, and each frame would take several round trips.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, static_cast<int>(kMebibyte));
  // gRPC inflates a message before it checks the size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
  if (!is_public) return;  // Its only client is its own process, which may pause for as long as it likes.
  // Pings find a client whose machine or network is gone.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, WholeMilliseconds(limits.ping_seconds));
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, WholeMilliseconds(limits.ping_seconds));
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, WholeMilliseconds(limits.idle_seconds));
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
}

class GrpcServer final : public Server {
 public:
  GrpcServer(ServerOptions options, std::unique_ptr<Access> access)
      : options_(std::move(options)),
        access_(std::move(access)),
        credentials_(ListeningCredentials(*access_)),
        budget_(options_.limits.total_bytes / 2),
        uploads_(options_.limits.frame_cache_bytes, std::chrono::duration<double>(options_.limits.frame_cache_seconds)),
        catalogue_(OpenCatalogue(options_)),
        health_(*access_),
        pool_(options_.workers, options_.threads_per_frame) {}

  ~GrpcServer() override { Stop({}); }

  absl::Status Listen() {
    const bool is_public = !options_.listen.empty();
    grpc::ServerBuilder builder;
    Configure(builder, options_.limits, is_public);
    if (is_public) {
      FOVEA_ASSIGN_OR_RETURN(listener_,
                             Listener::Bind({options_.listen, WholeMilliseconds(options_.limits.ping_seconds)}));
      if (!options_.insecure) access_->KeepChangesToOwnUser(listener_->address());
      acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
          grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials_);
    }
    queue_ = builder.AddCompletionQueue();
    for (const auto& routes : {FaceServiceRoutes(), FrameServiceRoutes(), GazeServiceRoutes(),
                               LocalizationServiceRoutes(), ModelServiceRoutes(), ReframeServiceRoutes(),
                               SaccadeServiceRoutes(), SaliencyServiceRoutes(), TrajectoryServiceRoutes()}) {
      for (const Route& route : routes) AddEndpoint(route);
    }
    std::set<std::string> names = {Health::kServiceName};
    for (const auto& [path, endpoint] : endpoints_) names.insert(endpoint.route.method->service()->full_name());
    for (const Route& route : ReflectionRoutes(names)) AddEndpoint(route);
    health_.set_services(names);
    builder.RegisterAsyncGenericService(&service_);
    AddServerGauges(endpoints_.begin()->second.server);
    metrics_.Sample("fovea_accepting", "Whether new clients can connect.", [this] { return IsAccepting() ? 1 : 0; });

    server_ = builder.BuildAndStart();
    for (int i = 0; i <= options_.workers / 4; ++i) pollers_.emplace_back([this] { PollQueue(*queue_); });
    if (server_ == nullptr) return absl::InternalError("gRPC could not start; the log says why");
    for (size_t i = 0; i < pollers_.size(); ++i) {
      AcceptCalls(service_, *queue_, calls_, std::bind_front(&GrpcServer::Dispatch, this));
    }
    if (!is_public) return absl::OkStatus();
    listener_->Start(std::bind_front(&GrpcServer::HandOver, this), std::bind_front(&Health::SetAccepting, &health_));
    upkeep_ = std::jthread([this](const std::stop_token& stop) { KeepUp(stop); });
    return absl::OkStatus();
  }

  std::string address() const override { return listener_ ? listener_->address() : ""; }

  bool IsAccepting() const override { return listener_ && listener_->accepting(); }

  std::shared_ptr<grpc::Channel> LocalChannel() override {
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(-1);
    return server_->InProcessChannel(arguments);
  }

  std::string MetricsText() const override { return metrics_.Text(); }

  void Stop(std::chrono::duration<double> grace) override {
    if (pollers_.empty()) return;
    if (server_ != nullptr) {
      if (listener_) listener_->Stop();
      health_.Shutdown();
      const std::jthread closer([&] {
        for (const std::shared_ptr<Call>& call : calls_.AwaitClosed(grace)) {
          call->Close(absl::UnavailableError("the server is stopping; send the unanswered frames to another"));
        }
      });
      server_->Shutdown(std::chrono::system_clock::now() + std::chrono::round<std::chrono::milliseconds>(grace) +
                        kClosingTime);
    }
    upkeep_ = {};
    calls_.AwaitNoEntries();  // No operation may begin on a queue that is shut down.
    queue_->Shutdown();
    pollers_.clear();
  }

 private:
  void AddEndpoint(const Route& route) {
    const google::protobuf::MethodDescriptor& method = *route.method;
    endpoints_.emplace(RpcPath(method),
                       Endpoint{route,
                                {options_, *access_, budget_, uploads_, catalogue_, metrics_, pool_, calls_},
                                metrics_.ForRpc(method.service()->name() + "/" + method.name())});
  }

  std::function<void()> Dispatch(const std::shared_ptr<RawCall>& call) {
    const std::string& path = call->context.method();
    if (const auto found = endpoints_.find(path); found != endpoints_.end()) return Call::Serve(found->second, call);
    if (path == "/grpc.health.v1.Health/Check") return health_.Serve(/*watches=*/false, call);
    if (path == "/grpc.health.v1.Health/Watch") return health_.Serve(/*watches=*/true, call);
    call->stream.Finish(
        {grpc::StatusCode::UNIMPLEMENTED, "this server has no such RPC; it may be older than its client"},
        WhenComplete([call](bool) {}));
    return [] {};
  }

  void HandOver(int listening, int connection) {
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters parameters;
    parameters.listener_fd = listening;
    parameters.fd = connection;
    acceptor_->HandleNewConnection(&parameters);
  }

  void KeepUp(const std::stop_token& stop) {
    MemoryTrimmer trimmer;
    while (!stop.stop_requested()) {
      access_->Reload();
      for (const std::shared_ptr<Call>& call : calls_.Open()) {
        call->EndIfRevoked();
        call->EndIfIdle(std::chrono::duration<double>(options_.limits.idle_seconds));
      }
      uploads_.DropExpired();
      trimmer.Observe(budget_.TakePeak() + uploads_.bytes());
      SleepUnlessStopped(kUpkeepInterval, stop);
    }
  }

  const ServerOptions options_;
  const std::unique_ptr<Access> access_;
  const std::shared_ptr<grpc::ServerCredentials> credentials_;
  ByteBudget budget_;
  FrameCache uploads_;
  Catalogue catalogue_;
  Metrics metrics_;
  CallRegistry calls_;
  Health health_;
  std::map<std::string, Endpoint> endpoints_;  // By path.
  WorkerPool pool_;                            // After all that its tasks use.
  grpc::AsyncGenericService service_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::vector<std::jthread> pollers_;
  std::jthread upkeep_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<Listener> listener_;  // Null for a server that only its own process uses.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(ServerOptions options) {
  FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<Access> access, Access::Open(options.access));
  FOVEA_RETURN_IF_ERROR(CheckMayListen(options));
  if (!options.database.url.empty()) FOVEA_RETURN_IF_ERROR(options.database.Validate());
  TuneLibraries();
  auto server = std::make_unique<GrpcServer>(std::move(options), std::move(access));
  FOVEA_RETURN_IF_ERROR(server->Listen());
  return server;
}

}  // namespace fovea
