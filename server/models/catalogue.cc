#include "server/models/catalogue.h"

#include <fmt/format.h>

#include "fovea/base/status.h"
#include "fovea/payload/built_in_fusions.h"
#include "server/models/built_in_models.h"
#include "server/models/model_kinds.h"
#include "server/models/off_worker_database.h"
#include "server/models/store_watcher.h"
#include "src/payload/fusion.h"
#include "src/store/sqlite/state_folder.h"

namespace fovea {

Catalogue::Catalogue(const ServerOptions& options)
    : watcher_(options.database.url.empty() ? nullptr : std::make_shared<StoreWatcher>(options)),
      store_(OffWorkerDatabase(watcher_
                                   ? watcher_->Connect()
                                   : StateFolderDatabase(options.state.empty() ? DefaultStateFolder()
                                                                               : std::filesystem::path(options.state))),
             {.max_payload_bytes = options.limits.model_bytes}) {}

absl::StatusOr<NamedFusion> Catalogue::ResolveModel(const v1::SaliencyModel& model) const {
  if (model.has_fusion()) return NamedFusion{std::string(kCustomFusionName), FromProto(model.fusion())};
  const absl::StatusOr<LoadedVersion> loaded = Load(model.name().empty() ? kDefaultModel : model.name());
  if (absl::IsNotFound(loaded.status())) {
    return NotFound("{} (built in: {})", Message(loaded.status()), fmt::join(BuiltInModelNames(), ", "));
  }
  FOVEA_RETURN_IF_ERROR(loaded.status());
  const auto& [version, payload] = *loaded;
  const std::string name = version.id.ToString();
  if (std::optional<Fusion> built_in = FindBuiltInFusion(version.id.name))
    return NamedFusion{name, *std::move(built_in), version.payload_sha256};

  FOVEA_RETURN_IF_ERROR(CheckKind(version, kFusionKind, "a saliency model or a fusion"));
  FOVEA_RETURN_IF_ERROR(WithContext(CheckServable(version.card, payload), name));
  v1::Fusion fusion;
  fusion.ParseFromString(payload);
  return NamedFusion{name, FromProto(fusion), version.payload_sha256};
}

absl::StatusOr<Version> Catalogue::AddFusion(std::string name, const v1::Fusion& fusion, std::string summary,
                                             Scores scores, std::string request_id) {
  const std::string payload = fusion.SerializeAsString();
  ModelCard card{.kind = std::string(kFusionKind), .summary = std::move(summary), .scores = std::move(scores)};
  FOVEA_ASSIGN_OR_RETURN(const ModelKind* kind, FindModelKind(card.kind));
  FOVEA_ASSIGN_OR_RETURN(card.members, kind->check(payload));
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
  return watcher_ ? watcher_->Load(store_, parsed) : store_.Load(parsed);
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
  if (after >= kBuiltInVersion) return std::vector<Version>();
  FOVEA_ASSIGN_OR_RETURN(const LoadedVersion only, Load(name));
  return std::vector{only.version};
}

absl::StatusOr<Store*> Catalogue::StoreToChange(std::string_view name) {
  FOVEA_RETURN_IF_ERROR(CheckNotBuiltIn(name));
  return &store_;
}

absl::Status Catalogue::StoreHealth() const {
  return watcher_ ? watcher_->health() : store_.ListModels("", 1).status();
}

absl::Status CheckKind(const Version& version, std::string_view kind, std::string_view wanted) {
  if (version.card.kind == kind) return absl::OkStatus();
  return InvalidArgument("{} is of the kind {}; choose {}", version.id.ToString(), version.card.kind, wanted);
}

}  // namespace fovea
