// The two RPCs of ModelService that move whole models.
#pragma once

#include "server/session.h"

namespace fovea {

Route ExportModelRoute();
Route ImportModelRoute();

}  // namespace fovea
