#include "fovea/base/status.h"
#include "src/store/store.h"
#include "src/store/tables.h"

namespace fovea {

absl::StatusOr<Model> Store::GetModel(std::string_view name) const {
  FOVEA_ASSIGN_OR_RETURN(const auto transaction, database_->Begin(store::Access::kRead));
  return store::ReadModel(*transaction, name);
}

absl::StatusOr<LoadedVersion> Store::Load(const ModelReference& reference) const {
  FOVEA_ASSIGN_OR_RETURN(const auto transaction, database_->Begin(store::Access::kRead));
  FOVEA_ASSIGN_OR_RETURN(const Model model, store::ReadModel(*transaction, reference.name));
  VersionId id{model.name, reference.number};
  if (id.number == 0) {
    FOVEA_ASSIGN_OR_RETURN(id.number, store::FollowAlias(model, reference.alias));
  }
  FOVEA_RETURN_IF_ERROR(store::CheckExists(*transaction, id));
  FOVEA_ASSIGN_OR_RETURN(std::vector<Version> found, store::ReadVersions(*transaction, id.name, id.number - 1, 1));
  if (found.empty() || found[0].id != id) {
    return Error(absl::StatusCode::kDataLoss, "the index of {} is damaged; restore the state from a backup", id.name);
  }
  FOVEA_ASSIGN_OR_RETURN(std::string payload, store::ReadPayload(*transaction, found[0]));
  return LoadedVersion{std::move(found[0]), std::move(payload)};
}

absl::StatusOr<std::vector<Model>> Store::ListModels(std::string_view after, int limit) const {
  FOVEA_ASSIGN_OR_RETURN(const auto transaction, database_->Begin(store::Access::kRead));
  return store::ReadModels(*transaction, after, limit);
}

absl::StatusOr<std::vector<Version>> Store::ListVersions(std::string_view name, int64_t after, int limit) const {
  FOVEA_ASSIGN_OR_RETURN(const auto transaction, database_->Begin(store::Access::kRead));
  FOVEA_RETURN_IF_ERROR(store::ReadModel(*transaction, name).status());
  return store::ReadVersions(*transaction, name, after, limit);
}

}  // namespace fovea
