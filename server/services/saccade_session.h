#pragma once

#include "fovea/base/status.h"
#include "fovea/wire/convert.h"
#include "server/sessions/session.h"
#include "src/wire/motor_map.h"

namespace fovea {

// What the two streams of SaccadeService share: a private map that can be queried and stored.
class MapHolder {
 public:
  virtual ~MapHolder() = default;

 protected:
  absl::StatusOr<v1::MapAnswers> Answer(const v1::MapQuery& query) const;
  absl::StatusOr<v1::ModelVersion> Store(const v1::StoreMap& store, Catalogue& catalogue) const;

 private:
  virtual const MotorMap& map() const = 0;
  virtual const Device& limits() const { return map().device; }
  virtual bool is_trained() const { return true; }
  // The name that the stream was opened with, and its version if the map comes from one.
  virtual VersionId origin() const = 0;
  virtual ModelCard Card() const = 0;  // But for the kind.
};

// A stream that takes `open` first, and gives one reply to each request. All its work is done in order.
template <typename Request, typename Response>
class SaccadeSession : public SessionOf<Request>, public MapHolder {
 public:
  explicit SaccadeSession(const SessionContext& context) : context_(context) {}

 protected:
  const SessionContext& context() const { return context_; }

  // Unless it is OK, the stream ends with this status in place of the current reply.
  void EndUnlessOk(absl::Status status) { ending_ = std::move(status); }

 private:
  virtual int64_t StateBytes() const { return kStoredModelBytes; }
  // An error ends the stream.
  virtual absl::Status Open(const typename Request::Open& open, Response& response) = 0;
  // The request that is the RPC's own. An error is its reply.
  virtual absl::Status Step(Request& request, Response& response) = 0;

  InputOr Take(Request request) override {
    if (request.step_case() == Request::STEP_NOT_SET || request.has_open() == std::exchange(opened_, true)) {
      return InvalidArgument("a stream takes one `open` first, and then requests that each have another step");
    }
    return MakeInput([this, request = std::move(request)]() mutable {
      return OneJob(MakeJob([this, request = std::move(request)](Answers& answers) mutable {
        Response response;
        if (request.has_open()) {
          FOVEA_ASSIGN_OR_RETURN(lease_, Reserve(context_.budget, StateBytes(), "a motor map"));
          FOVEA_RETURN_IF_ERROR(Open(request.open(), response));
        } else if (const absl::Status status = Serve(request, response); !status.ok()) {
          *response.mutable_error() = ToProto(status);
        }
        if (ending_.ok()) answers.push_back(response.SerializeAsString());
        return ending_;
      }));
    });
  }

  absl::Status Serve(Request& request, Response& response) {
    if (request.has_query()) {
      FOVEA_ASSIGN_OR_RETURN(*response.mutable_answers(), Answer(request.query()));
    } else if (request.has_store()) {
      FOVEA_ASSIGN_OR_RETURN(Catalogue* const catalogue, context_.changes.Get());
      FOVEA_ASSIGN_OR_RETURN(*response.mutable_stored(), Store(request.store(), *catalogue));
    } else {
      return Step(request, response);
    }
    return absl::OkStatus();
  }

  SessionContext context_;
  ByteBudget::Lease lease_;
  bool opened_ = false;
  absl::Status ending_;
};

}  // namespace fovea
