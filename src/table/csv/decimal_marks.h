#pragma once

#include <string_view>
#include <vector>

#include "src/table/csv/header.h"

namespace fovea {

// For each column, the decimal mark that the rows in `text` prove: '.', ',' or 0 if they leave it open. A column that
// proves nothing follows the others, if those agree.
std::vector<char> FindDecimalMarks(std::string_view text, const Header& header);

}  // namespace fovea
