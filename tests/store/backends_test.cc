#include "tests/store/fixture.h"

namespace fovea {

INSTANTIATE_TEST_SUITE_P(On, StoreTest, testing::Values(Backend{"Sqlite", StateFolderDatabase}),
                         [](const auto& backend) { return backend.param.name; });

}  // namespace fovea
