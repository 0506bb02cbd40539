#include "server/transport/health.h"

#include <grpcpp/impl/codegen/proto_utils.h>

#include "grpc/health/v1/health.pb.h"

namespace fovea {

// One call of Check or Watch.
class Health::Probe : public std::enable_shared_from_this<Probe> {
 public:
  static void Await(Health& health, bool watches) {
    const auto probe = std::make_shared<Probe>(health, watches);
    probe->context_.AsyncNotifyWhenDone(probe->done_.Begin(probe));
    (watches ? health.watch_ : health.check_)(&probe->context_, &probe->wire_, probe->start_.Begin(probe));
  }

  Probe(Health& health, bool watches) : health_(health), watches_(watches), entry_(health.calls_) {}

  // With the lock held.
  void Advance() {
    if (busy_ || ended_) return;
    const bool serving = health_.accepting_ && !health_.stopping_;
    const Reply::ServingStatus status = !known_   ? Reply::SERVICE_UNKNOWN
                                        : serving ? Reply::SERVING
                                                  : Reply::NOT_SERVING;
    if (!known_ && !watches_) return Finish({grpc::StatusCode::NOT_FOUND, "this server has no such service"});
    if (!told_ || (watches_ && *told_ != status)) {
      Reply reply;
      reply.set_status(*(told_ = status));
      busy_ = true;
      wire_.Write(BufferOf(reply.SerializeAsString()), write_.Begin(shared_from_this()));
    } else if (!watches_) {
      Finish(grpc::Status::OK);
    } else if (health_.stopping_) {
      Finish({grpc::StatusCode::UNAVAILABLE, "the server is stopping"});
    }
  }

 private:
  using Reply = grpc::health::v1::HealthCheckResponse;

  // Each may hold a flow-control window of bytes. The oldest makes way, so strangers cannot keep a new one out.
  static constexpr size_t kMostOpen = 64;
  static constexpr size_t kMostRequestBytes = 1024;

  void OnStart(bool ok) {
    if (!ok) return done_.Abandon();
    Await(health_, watches_);
    const bool trusted = health_.access_.Identify(context_).ok();
    const std::lock_guard lock(health_.mutex_);
    if (ended_) return;
    health_.open_.push_back(shared_from_this());
    if (health_.open_.size() > kMostOpen) {
      health_.open_.front()->context_.TryCancel();
      health_.open_.pop_front();
    }
    busy_ = trusted;
    if (trusted) wire_.Read(&received_, read_.Begin(shared_from_this()));
    Advance();
  }

  void OnRead(bool ok) {
    grpc::health::v1::HealthCheckRequest request;
    known_ = ok && received_.Length() <= kMostRequestBytes &&
             grpc::SerializationTraits<google::protobuf::Message>::Deserialize(&received_, &request).ok() &&
             (request.service().empty() || health_.names_.contains(request.service()));
    received_.Clear();
    OnWrite(true);
  }

  void OnWrite(bool ok) {
    const std::lock_guard lock(health_.mutex_);
    busy_ = !ok;
    Advance();
  }

  void OnDone() {
    const std::lock_guard lock(health_.mutex_);
    ended_ = true;
    health_.open_.remove(shared_from_this());
  }

  void Finish(const grpc::Status& status) {
    ended_ = true;
    wire_.Finish(status, finish_.Begin(shared_from_this()));
  }

  Health& health_;
  const bool watches_;
  CallRegistry::Entry entry_;
  grpc::ServerContext context_;
  Wire wire_{&context_};
  grpc::ByteBuffer received_;

  Completion start_{[this](bool ok) { OnStart(ok); }};
  Completion read_{[this](bool ok) { OnRead(ok); }};
  Completion write_{[this](bool ok) { OnWrite(ok); }};
  Completion finish_{[](bool) {}};
  Completion done_{[this](bool) { OnDone(); }};

  bool known_ = true;
  bool busy_ = false;
  bool ended_ = false;
  std::optional<Reply::ServingStatus> told_;
};

grpc::Service* Health::MakeService(std::set<std::string> names, grpc::ServerCompletionQueue& queue) {
  names_ = std::move(names);
  check_ = service_.Add(std::string("/") + kServiceName + "/Check", queue);
  watch_ = service_.Add(std::string("/") + kServiceName + "/Watch", queue);
  return &service_;
}

void Health::Start() {
  for (const bool watches : {false, true}) Probe::Await(*this, watches);
}

void Health::SetAccepting(bool accepting) {
  const std::lock_guard lock(mutex_);
  accepting_ = accepting;
  for (const std::shared_ptr<Probe>& probe : open_) probe->Advance();
}

void Health::Shutdown() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  for (const std::shared_ptr<Probe>& probe : open_) probe->Advance();
}

}  // namespace fovea
