#include "server/transport/health.h"

#include "grpc/health/v1/health.pb.h"
#include "proto/grpc_bytes.h"

namespace fovea {

// One call of Check or Watch.
class Health::Probe : public std::enable_shared_from_this<Probe> {
 public:
  Probe(Health& health, bool watches, std::shared_ptr<RawCall> raw)
      : raw_(std::move(raw)), health_(health), watches_(watches) {}

  void Start() {
    const bool trusted = health_.access_.Identify(raw_->context).ok();
    const std::lock_guard lock(health_.mutex_);
    health_.open_.push_back(shared_from_this());
    if (health_.open_.size() > kMaxOpen) {
      health_.open_.front()->raw_->context.TryCancel();
      health_.open_.pop_front();
    }
    busy_ = trusted;
    if (trusted) raw_->stream.Read(&received_, WhenComplete(std::bind_front(&Probe::OnRead, shared_from_this())));
    Advance();
  }

  void OnDone() {
    const std::lock_guard lock(health_.mutex_);
    ended_ = true;
    health_.open_.remove(shared_from_this());
  }

  // With the lock held.
  void Advance() {
    if (busy_ || ended_) return;
    const bool serving = health_.accepting_ && !health_.stopping_;
    const Reply::ServingStatus status = !known_   ? Reply::SERVICE_UNKNOWN
                                        : serving ? Reply::SERVING
                                                  : Reply::NOT_SERVING;
    if (!known_ && !watches_) return Finish({grpc::StatusCode::NOT_FOUND, "this server has no such service"});
    if (!last_sent_ || (watches_ && *last_sent_ != status)) {
      Reply reply;
      reply.set_status(*(last_sent_ = status));
      busy_ = true;
      raw_->stream.Write(BufferOf(reply.SerializeAsString()),
                         WhenComplete(std::bind_front(&Probe::OnWrite, shared_from_this())));
    } else if (!watches_) {
      Finish(grpc::Status::OK);
    } else if (health_.stopping_) {
      Finish({grpc::StatusCode::UNAVAILABLE, "the server is stopping"});
    }
  }

 private:
  using Reply = grpc::health::v1::HealthCheckResponse;

  // Each may hold a flow-control window of bytes. The oldest makes way, so that idle calls cannot keep a new one out.
  static constexpr size_t kMaxOpen = 64;
  static constexpr size_t kMaxRequestBytes = 1024;

  void OnRead(bool ok) {
    grpc::health::v1::HealthCheckRequest request;
    known_ = ok && received_.Length() <= kMaxRequestBytes && ParseBytes(received_, request) &&
             (request.service().empty() || health_.names_.contains(request.service()));
    received_.Clear();
    OnWrite(true);
  }

  void OnWrite(bool ok) {
    const std::lock_guard lock(health_.mutex_);
    busy_ = !ok;
    Advance();
  }

  void Finish(const grpc::Status& status) {
    ended_ = true;
    raw_->stream.Finish(status, WhenComplete([self = shared_from_this()](bool) {}));
  }

  const std::shared_ptr<RawCall> raw_;  // First, so that it is destroyed last.
  Health& health_;
  const bool watches_;
  grpc::ByteBuffer received_;
  bool known_ = true;
  bool busy_ = false;
  bool ended_ = false;
  std::optional<Reply::ServingStatus> last_sent_;
};

std::function<void()> Health::Serve(bool watches, std::shared_ptr<RawCall> raw) {
  const auto probe = std::make_shared<Probe>(*this, watches, std::move(raw));
  probe->Start();
  return std::bind_front(&Probe::OnDone, probe);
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
