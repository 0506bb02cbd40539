#pragma once

#include <string_view>

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message.h>

#include "fovea/base/status.h"
#include "src/wire/field_count.h"

namespace fovea {

// Reads a stored model, which messages call a `what`. It refuses fields that this build does not know. Parsed, a
// payload can take many times its size; hence `max_bytes`, and a count of its fields.
inline absl::Status ParsePayload(std::string_view payload, size_t max_bytes, std::string_view what,
                                 google::protobuf::Message& model) {
  constexpr int64_t kMostFields = 1'000'000;
  google::protobuf::io::ArrayInputStream bytes(payload.data(), static_cast<int>(payload.size()));
  if (payload.size() > max_bytes || CountFields(bytes, *model.GetDescriptor(), kMostFields) > kMostFields ||
      !model.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    return InvalidArgument("the model is not a {}, though it says so", what);
  }
  const size_t whole_size = model.ByteSizeLong();
  model.DiscardUnknownFields();
  if (model.ByteSizeLong() == whole_size) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition,
               "the {} has settings that this fovea would ignore; use a newer fovea", what);
}

}  // namespace fovea
