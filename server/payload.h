#pragma once

#include <string_view>

#include <google/protobuf/message.h>

#include "fovea/base/status.h"

namespace fovea {

// Reads a stored model, which messages call a `what`. It refuses fields that this build does not know. Parsed, a
// payload can take many times its size; hence `max_bytes`.
inline absl::Status ParsePayload(std::string_view payload, size_t max_bytes, std::string_view what,
                                 google::protobuf::Message& model) {
  if (payload.size() > max_bytes || !model.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    return InvalidArgument("the model is not a {}, though it says so", what);
  }
  const size_t whole_size = model.ByteSizeLong();
  model.DiscardUnknownFields();
  if (model.ByteSizeLong() == whole_size) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition,
               "the {} has settings that this fovea would ignore; use a newer fovea", what);
}

}  // namespace fovea
