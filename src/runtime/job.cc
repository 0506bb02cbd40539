#include "src/runtime/job.h"

#include "fovea/base/status.h"

namespace fovea {
namespace {

class FunctionJob : public Job {
 public:
  explicit FunctionJob(UpdateStep update) : update_(std::move(update)) {}
  absl::Status Update(Answers& answers) override { return update_(answers); }

 private:
  UpdateStep update_;
};

class FunctionInput : public Input {
 public:
  FunctionInput(std::function<absl::StatusOr<Jobs>()> unpack, bool waits) : unpack_(std::move(unpack)), waits_(waits) {}
  bool waits_for_earlier_jobs() const override { return waits_; }
  absl::StatusOr<Jobs> Unpack(Freshness /*freshness*/) override { return unpack_(); }

 private:
  std::function<absl::StatusOr<Jobs>()> unpack_;
  bool waits_;
};

}  // namespace

absl::Status CatchFailure(const std::function<absl::Status()>& step) {
  try {
    return step();
  } catch (const std::bad_alloc&) {
    return ResourceExhausted("the analysis is out of memory; send smaller frames or try again later");
  } catch (const std::exception& error) {
    return Error(absl::StatusCode::kInternal, "the analysis failed: {}", error.what());
  }
}

absl::Status RunJob(Job& job, Answers& answers) {
  job.Prepare();
  job.Plan();
  job.Gather();
  job.Measure();
  return job.Update(answers);
}

std::unique_ptr<Job> MakeJob(UpdateStep update) { return std::make_unique<FunctionJob>(std::move(update)); }

std::unique_ptr<Input> MakeInput(std::function<absl::StatusOr<Jobs>()> unpack, bool waits_for_earlier_jobs) {
  return std::make_unique<FunctionInput>(std::move(unpack), waits_for_earlier_jobs);
}

std::unique_ptr<Job> MakeAnswerJob(std::string answer) {
  return MakeJob([answer = std::move(answer)](Answers& answers) mutable {
    answers.push_back(std::move(answer));
    return absl::OkStatus();
  });
}

}  // namespace fovea
