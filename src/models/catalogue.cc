#include "src/models/catalogue.h"

#include "fovea/base/status.h"
#include "fovea/models.h"
#include "src/models/built_in_models.h"
#include "src/models/model_kinds.h"
#include "src/store/sqlite/state_folder.h"

namespace fovea {

ModelSource::ModelSource() {
  const auto refuse = [](const Store& /*store*/, const ModelReference& reference) {
    return NotFound("there is no built-in model '{}'; for stored models, use a state folder as the source of models",
                    reference.name);
  };
  catalogue_ = std::make_shared<const Catalogue>(Store(StateFolderDatabase({})), StoreHooks{.load = refuse});
}

ModelSource ModelSource::StateFolder(const std::filesystem::path& folder) {
  return ModelSource(
      std::make_shared<const Catalogue>(Store(StateFolderDatabase(folder.empty() ? DefaultStateFolder() : folder))));
}

absl::StatusOr<Version> Catalogue::AddFusion(std::string name, const v1::Fusion& fusion, std::string summary,
                                             Scores scores, std::string request_id) {
  const std::string payload = fusion.SerializeAsString();
  ModelCard card{.kind = std::string(kFusionKind), .summary = std::move(summary), .scores = std::move(scores)};
  FOVEA_ASSIGN_OR_RETURN(const ModelKind* kind, FindModelKind(card.kind));
  FOVEA_ASSIGN_OR_RETURN(card.members, kind->check(payload, {}));
  return Add({.name = std::move(name), .card = std::move(card), .payload = payload},
             {.request_id = std::move(request_id)});
}

absl::StatusOr<Version> Catalogue::Add(const NewVersion& addition, const WriteGuard& guard) {
  FOVEA_RETURN_IF_ERROR(CheckNotBuiltIn(addition.name));
  FOVEA_RETURN_IF_ERROR(CheckServable(addition.card, addition.payload));
  return store_.Add(addition, guard);
}

absl::Status Catalogue::CheckCanAdd(std::string_view name, std::string_view kind, const WriteGuard& guard) {
  FOVEA_RETURN_IF_ERROR(CheckNotBuiltIn(name));
  return store_.CheckCanAdd(name, kind, guard);
}

absl::StatusOr<Model> Catalogue::GetModel(std::string_view name) const {
  if (IsBuiltIn(name)) return BuiltInModel(name);
  return store_.GetModel(name);
}

absl::StatusOr<LoadedVersion> Catalogue::Load(std::string_view reference) const {
  FOVEA_ASSIGN_OR_RETURN(const ModelReference parsed, ModelReference::Parse(reference));
  if (IsBuiltIn(parsed.name)) return LoadBuiltIn(parsed);
  return hooks_.load ? hooks_.load(store_, parsed) : store_.Load(parsed);
}

absl::StatusOr<std::vector<Model>> Catalogue::ListModels(std::string_view after, int limit) const {
  std::vector<Model> models;
  for (const std::string_view name : BuiltInNames()) {
    if (name > after) models.push_back(BuiltInModel(name));
  }
  FOVEA_ASSIGN_OR_RETURN(std::vector<Model> stored, store_.ListModels(after, limit));
  for (Model& model : stored) {
    if (!IsBuiltIn(model.name)) models.push_back(std::move(model));
  }
  std::ranges::sort(models, {}, &Model::name);
  if (std::ssize(models) > limit) models.resize(limit);
  return models;
}

absl::StatusOr<std::vector<Version>> Catalogue::ListVersions(std::string_view name, int64_t after, int limit) const {
  if (!IsBuiltIn(name)) return store_.ListVersions(name, after, limit);
  std::vector<Version> versions;
  for (int64_t number = 1; number <= BuiltInModel(name).latest && std::ssize(versions) < limit; ++number) {
    if (number <= after) continue;
    FOVEA_ASSIGN_OR_RETURN(const LoadedVersion loaded, LoadBuiltIn({std::string(name), number}));
    versions.push_back(loaded.version);
  }
  return versions;
}

absl::StatusOr<Store*> Catalogue::StoreToChange(std::string_view name) {
  FOVEA_RETURN_IF_ERROR(CheckNotBuiltIn(name));
  return &store_;
}

absl::Status Catalogue::StoreHealth() const {
  return hooks_.health ? hooks_.health() : store_.ListModels("", 1).status();
}

}  // namespace fovea
