// What the programs change about their own process. The library does none of this.
#pragma once

namespace fovea {

// Keeps other libraries from starting threads, printing to the terminal, and spending time on debugging aids.
void TuneLibraries();

// For main(), before any thread starts: freed memory is kept for the next frame.
void TuneHeapForFrames();

// The same for a short run on stills. It never gives memory back, so it does not suit a camera or a server.
void TuneHeapForStills(int threads);

// Each connection is an open file, and the usual soft limit of 1,024 is too few. This raises it to the hard limit.
void AllowManyOpenFiles();

}  // namespace fovea
