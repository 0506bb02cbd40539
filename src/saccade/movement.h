#pragma once

#include "fovea/saccade/device.h"

namespace fovea {

// What a map learns from: a command, and where one point of the scene was seen before and after it.
struct Movement {
  ViewTarget before;
  Motion command;
  ViewTarget after;
};

}  // namespace fovea
