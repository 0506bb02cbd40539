// The work that a Stream schedules. A step that throws ends its stream, and no other, with an internal error.
// One that may run long calls Checkpoint() (base/checkpoint.h), and one that takes much memory tells RunningStep.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace fovea {

// Encoded messages for the client.
using Answers = std::vector<std::string>;

// The work on one frame. Its steps run in this order, each on any worker. A step that runs "in order" runs for one job
// of the stream at a time, after the same step of all earlier jobs; different steps of different jobs overlap.
class Job {
 public:
  virtual ~Job() = default;

  virtual void Prepare() {}  // In parallel: decode a still, make the views.
  virtual void Plan() {}     // In order, and cheap.
  virtual void Gather() {}   // In parallel: whatever the Measure() of later jobs would otherwise have to wait for.
  virtual void Measure() {}  // In parallel, once all earlier jobs have gathered.
  // Asked after Measure(), for long work that comes in slices. Other streams take their turns before the next slice.
  virtual bool has_more_to_measure() const { return false; }
  // Asked after Prepare() and Plan(): what the stream will keep between its jobs once it has taken this one, or 0 to
  // leave that as it was. If the budget cannot spare it, the stream ends.
  virtual int64_t state_bytes() const { return 0; }
  // In order. An error ends the stream, after the answers so far.
  virtual absl::Status Update(Answers& answers) = 0;
};

using Jobs = std::vector<std::unique_ptr<Job>>;

// One message from the client.
class Input {
 public:
  enum class Role {
    kRequired,    // Never skipped.
    kWholeFrame,  // May be skipped, and replaces the frames that still wait.
    kDeltaFrame,  // May be skipped, but cannot be decoded without the frames before it.
  };
  enum class Freshness {
    kFresh,
    kStale,    // A later frame waits: decode this one if later ones need it, but do not analyse it.
    kDropped,  // Drop() was called.
  };

  virtual ~Input() = default;

  virtual Role role() const { return Role::kRequired; }

  // Whether it is unpacked only once all earlier jobs are done, so that its own jobs may read what those updated.
  virtual bool waits_for_earlier_jobs() const { return false; }

  // Frees the pixels of a frame that was replaced while it waited.
  virtual void Drop() {}
  virtual int64_t bytes_after_drop() const { return 0; }  // Of what it keeps for later frames.

  // In order. Gives any number of jobs, since a video decoder holds frames back. An error ends the stream, after the
  // answers of the earlier jobs.
  virtual absl::StatusOr<Jobs> Unpack(Freshness freshness) = 0;
};

// Runs a step, and turns what it throws into an error.
absl::Status CatchFailure(const std::function<absl::Status()>& step);

// All steps of a job that measures in one slice, on the calling thread.
absl::Status RunJob(Job& job, Answers& answers);

using UpdateStep = std::function<absl::Status(Answers&)>;

// A job with no step but the last.
std::unique_ptr<Job> MakeJob(UpdateStep update);

// A job whose answer is already known, and only waits for its turn.
std::unique_ptr<Job> MakeAnswerJob(std::string answer);

// A required input.
std::unique_ptr<Input> MakeInput(std::function<absl::StatusOr<Jobs>()> unpack, bool waits_for_earlier_jobs = false);

inline Jobs OneJob(std::unique_ptr<Job> job) {
  Jobs jobs;
  jobs.push_back(std::move(job));
  return jobs;
}

}  // namespace fovea
