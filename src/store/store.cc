#include "src/store/store.h"

#include "fovea/base/status.h"
#include "src/base/random_id.h"
#include "src/store/record.h"
#include "src/store/tables.h"

namespace fovea {
namespace {

using store::Access;
using store::Transaction;
using ReplyOr = absl::StatusOr<std::string>;

constexpr size_t kMaxAliases = 64;

// The model as a write finds it. Only an addition may find none, and then gets one without versions.
absl::StatusOr<Model> ModelBefore(Transaction& transaction, Access access, std::string_view name) {
  if (access != Access::kAdd) return store::ReadModel(transaction, name);
  FOVEA_ASSIGN_OR_RETURN(const std::optional<Model> model, store::FindModel(transaction, name));
  return model.value_or(Model());
}

absl::Status CheckKind(const Model& model, std::string_view kind) {
  if (model.version_count == 0 || model.kind == kind) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition, "'{}' is of the kind {}, not {}; choose another name", model.name,
               model.kind, kind);
}

}  // namespace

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

WallTime Store::Now() const { return std::chrono::floor<std::chrono::microseconds>(options_.now()); }

ReplyOr Store::Write(Access access, std::string_view name, std::string_view request, const WriteGuard& guard,
                     const Change& change) {
  FOVEA_RETURN_IF_ERROR(CheckModelName(name));
  FOVEA_RETURN_IF_ERROR(store::CheckRequestId(guard.request_id));
  FOVEA_ASSIGN_OR_RETURN(const auto transaction, database_->Begin(access));

  // Looked up before the etag is compared, since a first attempt that succeeded has made that stale.
  const store::LoggedRequest logged{guard.request_id, Sha256(fmt::format("{} {}", name, request)), Now()};
  FOVEA_ASSIGN_OR_RETURN(const std::optional<std::string> first_reply, store::FindReply(*transaction, logged));
  if (first_reply) return *first_reply;

  FOVEA_ASSIGN_OR_RETURN(const Model before, ModelBefore(*transaction, access, name));
  if (!guard.etag.empty() && guard.etag != before.etag) {
    return Error(absl::StatusCode::kAborted, "'{}' has changed since its etag was read; read it again, then retry",
                 name);
  }
  FOVEA_ASSIGN_OR_RETURN(std::string reply, change(*transaction, before));
  const std::string etag = RandomId().substr(0, 16);
  if (reply.empty()) reply = etag;
  FOVEA_RETURN_IF_ERROR(transaction->Run("UPDATE models SET etag = $2 WHERE name = $1", {name, etag}));
  FOVEA_RETURN_IF_ERROR(store::KeepReply(*transaction, logged, reply));
  FOVEA_RETURN_IF_ERROR(transaction->Commit());
  return reply;
}

absl::StatusOr<Version> Store::Add(const NewVersion& addition, const WriteGuard& guard) {
  FOVEA_RETURN_IF_ERROR(addition.card.Validate());
  if (std::ssize(addition.payload) > options_.max_payload_bytes) {
    return ResourceExhausted("the model has {} bytes; the limit is {}, and StoreOptions::max_payload_bytes raises it",
                             addition.payload.size(), options_.max_payload_bytes);
  }
  Version version{.id = {addition.name},
                  .card = addition.card,
                  .parent = addition.parent,
                  .payload_bytes = std::ssize(addition.payload),
                  .payload_sha256 = Sha256(addition.payload)};
  const auto add = [&](Transaction& transaction, const Model& before) -> ReplyOr {
    FOVEA_RETURN_IF_ERROR(CheckKind(before, version.card.kind));
    if (version.parent == 0) version.parent = store::FollowAlias(before, std::string(kDefaultAlias)).value_or(0);
    version.created = Now();
    FOVEA_ASSIGN_OR_RETURN(version.id.number, store::TakeNextNumber(transaction, addition.name, version.card.kind));
    // The parent may have been deleted while its successor was trained.
    if (version.parent < 0 || version.parent >= version.id.number) {
      return InvalidArgument("the parent is {}, a version that '{}' has never had", version.parent, addition.name);
    }
    FOVEA_RETURN_IF_ERROR(store::InsertVersion(transaction, version, addition.payload));
    if (!addition.keep_default) FOVEA_RETURN_IF_ERROR(store::PointAlias(transaction, version.id, kDefaultAlias));
    return store::EncodeRecord(version);
  };
  // Without the summary and the scores, which may describe the run, and so differ on a retry.
  const std::string request =
      fmt::format("add {} {} {}", version.card.kind, version.payload_sha256, addition.keep_default);
  FOVEA_ASSIGN_OR_RETURN(const std::string record, Write(Access::kAdd, addition.name, request, guard, add));
  if (std::optional<Version> added = store::DecodeRecord(record)) return *std::move(added);
  return absl::DataLossError("the request was carried out before, but its reply is damaged; list the model's versions");
}

absl::Status Store::CheckCanAdd(std::string_view name, std::string_view kind, const WriteGuard& guard) {
  FOVEA_RETURN_IF_ERROR(CheckModelName(name));
  FOVEA_RETURN_IF_ERROR(store::CheckRequestId(guard.request_id));
  FOVEA_ASSIGN_OR_RETURN(const auto transaction, database_->Begin(Access::kAdd));
  FOVEA_ASSIGN_OR_RETURN(const Model before, ModelBefore(*transaction, Access::kAdd, name));
  FOVEA_RETURN_IF_ERROR(CheckKind(before, kind));
  // Only a write detects a read-only database. This one is never committed.
  return store::TakeNextNumber(*transaction, name, kind).status();
}

ReplyOr Store::SetAlias(const VersionId& id, std::string_view alias, const WriteGuard& guard) {
  FOVEA_RETURN_IF_ERROR(CheckAlias(alias));
  const auto set = [&](Transaction& transaction, const Model& before) -> ReplyOr {
    FOVEA_RETURN_IF_ERROR(store::CheckExists(transaction, id));
    if (before.aliases.size() >= kMaxAliases && !before.aliases.contains(std::string(alias))) {
      return ResourceExhausted("'{}' is at the limit of {} aliases; remove one first", id.name, kMaxAliases);
    }
    FOVEA_RETURN_IF_ERROR(store::PointAlias(transaction, id, alias));
    return "";
  };
  return Write(Access::kChange, id.name, fmt::format("alias {} {}", alias, id.number), guard, set);
}

ReplyOr Store::RemoveAlias(std::string_view name, std::string_view alias, const WriteGuard& guard) {
  FOVEA_RETURN_IF_ERROR(CheckAlias(alias));
  const auto remove = [&](Transaction& transaction, const Model& before) -> ReplyOr {
    if (!before.aliases.contains(std::string(alias))) return NotFound("'{}' has no alias '{}' to remove", name, alias);
    FOVEA_RETURN_IF_ERROR(transaction.Run("DELETE FROM aliases WHERE name = $1 AND alias = $2", {name, alias}));
    return "";
  };
  return Write(Access::kChange, name, fmt::format("unalias {}", alias), guard, remove);
}

ReplyOr Store::DeleteVersion(const VersionId& id, const WriteGuard& guard) {
  const auto erase = [&](Transaction& transaction, const Model& before) -> ReplyOr {
    FOVEA_RETURN_IF_ERROR(store::CheckExists(transaction, id));
    for (const auto& [alias, number] : before.aliases) {
      if (number != id.number) continue;
      return Error(absl::StatusCode::kFailedPrecondition, "the alias '{}' points to {}; first remove or move the alias",
                   alias, id.ToString());
    }
    FOVEA_RETURN_IF_ERROR(store::EraseVersions(transaction, id.name, id.number, id.number, 1));
    return "";
  };
  return Write(Access::kChange, id.name, fmt::format("delete {}", id.number), guard, erase);
}

absl::Status Store::DeleteModel(std::string_view name, const WriteGuard& guard) {
  const auto erase = [&](Transaction& transaction, const Model& before) -> ReplyOr {
    FOVEA_RETURN_IF_ERROR(store::EraseVersions(transaction, name, 1, before.latest, before.version_count));
    return "";
  };
  return Write(Access::kChange, name, "delete all", guard, erase).status();
}

}  // namespace fovea
