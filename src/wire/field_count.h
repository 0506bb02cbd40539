#pragma once

#include <optional>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/zero_copy_stream.h>

namespace fovea {

// Two bytes on the wire can become a hundred in memory, so a message is measured before it is parsed.
// Counts its fields at every depth, and stops once there are more than `most`. A string counts as one, and so does a
// packed list of floats; one of integers, which grow when parsed, counts as one more for every eight bytes.
// Nothing if the bytes are no Protobuf message.
std::optional<int64_t> CountFields(google::protobuf::io::ZeroCopyInputStream& bytes,
                                   const google::protobuf::Descriptor& type, int64_t most);

}  // namespace fovea
