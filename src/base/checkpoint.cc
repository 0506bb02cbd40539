#include "src/base/checkpoint.h"

#include <utility>

namespace fovea {
namespace {

thread_local Supervisor* current_supervisor = nullptr;

}  // namespace

void Checkpoint() {
  if (current_supervisor != nullptr) current_supervisor->OnCheckpoint();
}

Supervisor::Supervisor() : outer_(std::exchange(current_supervisor, this)) {}

Supervisor::~Supervisor() { current_supervisor = outer_; }

Supervisor* Supervisor::Current() { return current_supervisor; }

}  // namespace fovea
