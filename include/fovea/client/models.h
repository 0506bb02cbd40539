// ModelService. A write whose guard has no request id gets a fresh one; give your own to retry a write safely.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "fovea/client/connection.h"
#include "fovea/v1/model_service.pb.h"

namespace fovea {

// These two go through all pages.
absl::Status ForEachModel(const Connection& connection, const std::function<void(const v1::Model&)>& visit);
absl::Status ForEachVersion(const Connection& connection, const std::string& name,
                            const std::function<void(const v1::Model&, const v1::ModelVersion&)>& visit);

// A reference is name, name@version or name@alias.
absl::StatusOr<v1::GetModelResponse> GetModel(const Connection& connection, const std::string& reference);

// These three return the model's new etag.
absl::StatusOr<std::string> SetAlias(const Connection& connection, const std::string& name, int64_t version,
                                     const std::string& alias, const v1::WriteGuard& guard = {});
absl::StatusOr<std::string> RemoveAlias(const Connection& connection, const std::string& name, const std::string& alias,
                                        const v1::WriteGuard& guard = {});
absl::StatusOr<std::string> DeleteVersion(const Connection& connection, const std::string& name, int64_t version,
                                          const v1::WriteGuard& guard = {});

absl::Status DeleteAllVersions(const Connection& connection, const std::string& name, const v1::WriteGuard& guard = {});

// `write` gets the file piece by piece. It is whole only if the result is OK.
absl::Status ExportModel(const Connection& connection, const std::string& reference,
                         const std::function<absl::Status(std::string_view)>& write);

// `read` gives the file piece by piece, and then an empty piece. If it fails, nothing is stored.
absl::StatusOr<v1::ModelVersion> ImportModel(const Connection& connection, const v1::ImportModelRequest::Open& open,
                                             const std::function<absl::StatusOr<std::string>()>& read);

}  // namespace fovea
