#pragma once

#include <utility>

#include "fovea/base/status.h"
#include "server/sessions/session.h"

namespace fovea {

// A stream that takes one `open`, then data, then one `commit`, which waits for all the data's jobs.
template <typename Request>
class TrainingSession : public SessionOf<Request> {
 public:
  // `order` is the error message for a client that sends its requests in another order.
  explicit TrainingSession(std::string_view order) : order_(order) {}

  InputOr End() final {
    if (last_step_ == Request::kCommit) return nullptr;
    return Error(absl::StatusCode::kAborted, "the stream ended without `commit`, so nothing was stored");
  }

 protected:
  using Step = typename Request::StepCase;

  absl::Status OutOfOrder() const { return InvalidArgument("{}", order_); }

 private:
  // Runs on a network thread, so that a bad request is refused before it is queued.
  virtual absl::Status Admit(const Request& /*request*/, Step /*last*/) const { return absl::OkStatus(); }

  // Runs on a worker, one request at a time.
  virtual absl::StatusOr<Jobs> Unpack(Request request) = 0;

  InputOr Take(Request request) final {
    const Step step = request.step_case(), last = std::exchange(last_step_, step);
    if (step == Request::STEP_NOT_SET || last == Request::kCommit ||
        (step == Request::kOpen) != (last == Request::STEP_NOT_SET)) {
      return OutOfOrder();
    }
    FOVEA_RETURN_IF_ERROR(Admit(request, last));
    return MakeInput([this, request = std::move(request)]() mutable { return Unpack(std::move(request)); },
                     /*waits_for_earlier_jobs=*/step == Request::kCommit);
  }

  std::string_view order_;
  Step last_step_ = Request::STEP_NOT_SET;
};

}  // namespace fovea
