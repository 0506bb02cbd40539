// Loaded through LD_PRELOAD, this holds Highway to AVX2 in any program. Unlike oneDNN and OpenCV, it has no variable.
#include <hwy/targets.h>

namespace {

__attribute__((constructor)) void HoldHighwayToAvx2() { hwy::DisableTargets(HWY_AVX2 - 1); }  // Lower bits are better.

}  // namespace
