#pragma once

namespace fovea {

// Sets up malloc for a short life full of pictures. Call it before any thread starts.
void TuneHeap(int threads);

}  // namespace fovea
