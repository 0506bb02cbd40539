#pragma once

#include "server/transport/call.h"

namespace fovea {

// Adds the series that are read from the server's parts, and from the process, at each scrape.
void AddServerGauges(const ServerParts& server);

}  // namespace fovea
