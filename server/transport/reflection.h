#pragma once

#include <set>
#include <string>

#include "server/sessions/session.h"

namespace fovea {

// Both versions of gRPC's reflection service, which list `services` and themselves. They are routes like any other, so
// that the same credentials and limits apply; gRPC's own plugin would go round both.
std::vector<Route> ReflectionRoutes(std::set<std::string> services);

}  // namespace fovea
