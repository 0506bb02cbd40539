#include "src/store/tables.h"

#include "fovea/base/status.h"
#include "src/store/record.h"

namespace fovea::store {
namespace {

// A database copies each value whole, so a large payload is kept in pieces.
constexpr size_t kChunkBytes = kMebibyte;

constexpr std::string_view kSelectModels =
    "SELECT name, kind, etag, version_count, (SELECT max(number) FROM versions WHERE versions.name = models.name) "
    "FROM models WHERE version_count > 0 AND ";

absl::StatusOr<Model> ModelOf(Transaction& transaction, const Row& row) {
  Model model{row[0].bytes, row[1].bytes, row[2].bytes, row[3].number, row[4].number};
  FOVEA_ASSIGN_OR_RETURN(const Rows aliases,
                         transaction.Query("SELECT alias, number FROM aliases WHERE name = $1", {model.name}));
  for (const Row& alias : aliases) model.aliases[alias[0].bytes] = alias[1].number;
  return model;
}

absl::Status Damaged(const VersionId& id) {
  return Error(absl::StatusCode::kDataLoss,
               "{} is damaged: it fails its checksum; restore the state from a backup, or delete that version",
               id.ToString());
}

}  // namespace

absl::StatusOr<std::optional<Model>> FindModel(Transaction& transaction, std::string_view name) {
  FOVEA_ASSIGN_OR_RETURN(const Rows rows, transaction.Query(fmt::format("{}name = $1", kSelectModels), {name}));
  if (rows.empty()) return std::nullopt;
  return ModelOf(transaction, rows[0]);
}

absl::StatusOr<Model> ReadModel(Transaction& transaction, std::string_view name) {
  FOVEA_RETURN_IF_ERROR(CheckModelName(name));
  FOVEA_ASSIGN_OR_RETURN(std::optional<Model> model, FindModel(transaction, name));
  if (!model) return NotFound("there is no model '{}'; `fovea models list` shows the available ones", name);
  return *std::move(model);
}

absl::StatusOr<std::vector<Model>> ReadModels(Transaction& transaction, std::string_view after, int limit) {
  FOVEA_ASSIGN_OR_RETURN(
      const Rows rows,
      transaction.Query(fmt::format("{}name > $1 ORDER BY name LIMIT $2", kSelectModels), {after, limit}));
  std::vector<Model> models;
  for (const Row& row : rows) {
    FOVEA_ASSIGN_OR_RETURN(models.emplace_back(), ModelOf(transaction, row));
  }
  return models;
}

absl::StatusOr<std::vector<Version>> ReadVersions(Transaction& transaction, std::string_view name, int64_t after,
                                                  int limit) {
  FOVEA_ASSIGN_OR_RETURN(
      const Rows rows,
      transaction.Query("SELECT number, record FROM versions WHERE name = $1 AND number > $2 ORDER BY number LIMIT $3",
                        {name, after, limit}));
  std::vector<Version> versions;
  for (const Row& row : rows) {
    const VersionId id{std::string(name), row[0].number};
    std::optional<Version> version = DecodeRecord(row[1].bytes);
    if (!version || version->id != id) return Damaged(id);
    versions.push_back(*std::move(version));
  }
  return versions;
}

absl::StatusOr<std::string> ReadPayload(Transaction& transaction, const Version& version) {
  std::string payload;
  payload.reserve(version.payload_bytes);
  while (std::ssize(payload) < version.payload_bytes) {
    FOVEA_ASSIGN_OR_RETURN(const Rows rows,
                           transaction.Query("SELECT bytes FROM chunks WHERE name = $1 AND number = $2 AND start = $3",
                                             {version.id.name, version.id.number, std::ssize(payload)}));
    if (rows.empty() || rows[0][0].bytes.empty()) return Damaged(version.id);
    payload += rows[0][0].bytes;
  }
  if (Sha256(payload) != version.payload_sha256) return Damaged(version.id);
  return payload;
}

absl::Status CheckExists(Transaction& transaction, const VersionId& id) {
  FOVEA_ASSIGN_OR_RETURN(const Rows rows, transaction.Query("SELECT 1 FROM versions WHERE name = $1 AND number = $2",
                                                            {id.name, id.number}));
  if (!rows.empty()) return absl::OkStatus();
  return NotFound("there is no {}; `fovea models versions {}` shows the available ones", id.ToString(), id.name);
}

absl::StatusOr<int64_t> FollowAlias(const Model& model, const std::string& alias) {
  if (const auto found = model.aliases.find(alias); found != model.aliases.end()) return found->second;
  return NotFound("'{0}' has no alias '{1}'; name a version, as in {0}@{2}, or set the alias with `fovea models alias`",
                  model.name, alias, model.latest);
}

absl::StatusOr<int64_t> TakeNextNumber(Transaction& transaction, std::string_view name, std::string_view kind) {
  FOVEA_ASSIGN_OR_RETURN(
      const Rows rows,
      transaction.Query("INSERT INTO models VALUES ($1, $2, '', 1, 1) ON CONFLICT (name) DO UPDATE SET kind = $2, "
                        "version_count = models.version_count + 1, last_number = models.last_number + 1 "
                        "RETURNING last_number",
                        {name, kind}));
  return rows.at(0)[0].number;
}

absl::Status InsertVersion(Transaction& transaction, const Version& version, std::string_view payload) {
  const auto& [name, number] = version.id;
  FOVEA_RETURN_IF_ERROR(
      transaction.Run("INSERT INTO versions VALUES ($1, $2, $3)", {name, number, BlobValue{EncodeRecord(version)}}));
  for (int64_t start = 0; start < std::ssize(payload); start += kChunkBytes) {
    FOVEA_RETURN_IF_ERROR(transaction.Run("INSERT INTO chunks VALUES ($1, $2, $3, $4)",
                                          {name, number, start, BlobValue{payload.substr(start, kChunkBytes)}}));
  }
  return absl::OkStatus();
}

absl::Status PointAlias(Transaction& transaction, const VersionId& id, std::string_view alias) {
  return transaction.Run("INSERT INTO aliases VALUES ($1, $2, $3) ON CONFLICT (name, alias) DO UPDATE SET number = $3",
                         {id.name, alias, id.number});
}

absl::Status EraseVersions(Transaction& transaction, std::string_view name, int64_t first, int64_t last,
                           int64_t count) {
  for (const std::string_view table : {"aliases", "chunks", "versions"}) {
    FOVEA_RETURN_IF_ERROR(transaction.Run(
        fmt::format("DELETE FROM {} WHERE name = $1 AND number BETWEEN $2 AND $3", table), {name, first, last}));
  }
  // The model's row stays, and with it the last number.
  return transaction.Run("UPDATE models SET version_count = version_count - $2 WHERE name = $1", {name, count});
}

}  // namespace fovea::store
