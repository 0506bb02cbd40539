#pragma once

#include "fovea/client/models.h"
#include "tests/support/exports.h"

namespace fovea {

// Adds a version of "lab" that gives the maps of one built-in model.
inline absl::StatusOr<v1::ModelVersion> AddLabVersion(const Connection& connection, const std::string& member,
                                                      const std::string& request_id = "") {
  v1::ImportModelRequest::Open open;
  open.set_name("lab");
  open.mutable_guard()->set_request_id(request_id);
  return ImportModel(connection, open,
                     [file = ExportOf(FusionOfOne(member))]() mutable { return std::exchange(file, ""); });
}

}  // namespace fovea
