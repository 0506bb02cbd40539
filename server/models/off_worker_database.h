#pragma once

#include <memory>

#include "src/store/database.h"

namespace fovea {

// The same database, for use from workers. A transaction holds none of the pool's slots, so a database that is slow,
// locked or hung holds up only the calls that need it. A few transactions run at a time, and the others wait their
// turn unless their calls are cancelled.
std::unique_ptr<store::Database> OffWorkerDatabase(std::unique_ptr<store::Database> database);

}  // namespace fovea
