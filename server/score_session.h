#pragma once

#include "server/session.h"

namespace fovea {

Route ScoreRoute();

}  // namespace fovea
