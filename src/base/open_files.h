#pragma once

#include <sys/resource.h>

namespace fovea {

// Each connection is an open file, and the usual soft limit of 1,024 is too few. This raises it to the hard limit.
inline void AllowManyOpenFiles() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace fovea
