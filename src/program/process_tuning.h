#pragma once

namespace fovea {

// For main(), before any thread starts: freed memory is kept for the next frame, and a thread that wakes does not
// interrupt one that runs.
void TuneProcessForFrames();

}  // namespace fovea
