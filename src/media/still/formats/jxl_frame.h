#pragma once

#include <string_view>

#include <jxl/codestream_header.h>

namespace fovea {

// Whether a JPEG XL file is coded as photos usually are: one lossy (VarDCT) frame, in one pass, without noise or
// further channels. libjxl decodes those group by group, in a fraction of the memory, but does not tell which they are.
bool IsPlainJxlPhoto(std::string_view file, const JxlBasicInfo& info);

}  // namespace fovea
