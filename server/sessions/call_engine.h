#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "server/frames/received_frame.h"
#include "server/sessions/resume_state.h"
#include "server/sessions/session.h"

namespace fovea {

// The library's engine as one call uses it: with the server's models, limits and metrics, and a resume token.
class CallEngine {
 public:
  // Adds the answers that a frame brings. `prediction` is null if it was skipped or bad. An error ends the call.
  using Responder = std::function<absl::Status(v1::FrameStatus status, const Prediction* prediction, Answers& answers)>;

  explicit CallEngine(const SessionContext& context) : context_(context), models_(context.catalogue) {}

  // Before any model is loaded. An empty token begins a stream.
  absl::Status Resume(const std::string& token);

  // The frames are one video, or else unrelated stills.
  absl::Status Open(const AnalyzerOptions& options, bool stills);

  bool is_open() const { return pipeline_ != nullptr; }
  bool stills() const { return stills_; }
  bool uses_sound() const { return engine_.uses_sound() && !stills_; }
  Detail detail() const { return is_open() ? pipeline_->detail() : Detail::kNone; }
  ModelLoader& models() { return models_; }
  ResumeState& resume() { return resume_; }

  // It must be open, and outlive the job.
  std::unique_ptr<Job> JobFor(ReceivedFrame frame, Responder respond);

 private:
  const SessionContext& context_;
  ResumeState resume_;
  ModelLoader models_;
  std::vector<ByteBudget::Lease> leases_;
  Engine engine_;
  bool stills_ = false;
  std::shared_ptr<Pipeline> pipeline_;  // Stills each get another.
};

}  // namespace fovea
