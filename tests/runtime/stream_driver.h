// Scripted jobs, and a transport for a Stream.
#pragma once

#include <atomic>
#include <latch>

#include "src/runtime/stream.h"
#include "tests/support/status_matchers.h"

namespace fovea {

using std::chrono_literals::operator""ms;
using testing::ElementsAre;
using Role = Input::Role;

// A job whose steps are given as functions. It answers with its name.
struct ScriptedJob : Job {
  std::string name;
  std::function<void(Stage)> on_step = [](Stage) {};
  int64_t state = 0;

  int64_t state_bytes() const override { return state; }
  void Prepare() override { on_step(Stage::kPrepare); }
  void Plan() override { on_step(Stage::kPlan); }
  void Gather() override { on_step(Stage::kGather); }
  void Measure() override { on_step(Stage::kMeasure); }
  absl::Status Update(Answers& answers) override {
    on_step(Stage::kUpdate);
    answers.push_back(name);
    return absl::OkStatus();
  }
};

struct ScriptedInput : Input {
  std::string name;
  Role input_role = Role::kRequired;
  std::function<void(Stage)> on_step;

  Role role() const override { return input_role; }
  absl::StatusOr<Jobs> Unpack(Freshness freshness) override {
    on_step(Stage::kUnpack);
    auto job = std::make_unique<ScriptedJob>();
    job->name = name + (freshness == Freshness::kStale ? " stale" : freshness == Freshness::kDropped ? " dropped" : "");
    job->on_step = on_step;
    return OneJob(std::move(job));
  }
};

// Stands in for the transport.
class Driver {
 public:
  Driver(WorkerPool& pool, ByteBudget& budget, int64_t max_bytes = kMebibyte)
      : stream_(std::make_shared<Stream>(Stream::Options{
            .pool = &pool, .budget = &budget, .max_bytes = max_bytes, .on_progress = [progress = progress_] {
              ++*progress;
              progress->notify_all();
            }})) {}

  Stream* operator->() { return stream_.get(); }

  void Push(
      std::string name, std::function<void(Stage)> on_step = [](Stage) {}, Role role = Role::kRequired,
      int64_t bytes = 0) {
    auto input = std::make_unique<ScriptedInput>();
    input->name = std::move(name);
    input->input_role = role;
    input->on_step = std::move(on_step);
    stream_->Push(std::move(input), bytes);
  }

  // Wakes only on progress, so that a lost wake-up shows as a hang.
  void Await(const std::function<bool()>& condition) {
    for (int seen = *progress_; !condition(); seen = *progress_) progress_->wait(seen);
  }

  void Collect() {
    while (std::optional<std::string> answer = stream_->PopAnswer()) answers.push_back(*answer);
  }

  absl::Status Finish() {
    stream_->Close(absl::OkStatus());
    Await([this] {
      Collect();
      return stream_->Result().has_value();
    });
    return *stream_->Result();
  }

  std::vector<std::string> answers;

 private:
  std::shared_ptr<std::atomic<int>> progress_ = std::make_shared<std::atomic<int>>();
  std::shared_ptr<Stream> stream_;
};

// Holds a job in its Measure step.
struct Gate {
  std::latch reached{1};
  std::latch opened{1};

  std::function<void(Stage)> Step() {
    return [this](Stage stage) {
      if (stage != Stage::kMeasure) return;
      reached.count_down();
      opened.wait();
    };
  }
};

}  // namespace fovea
