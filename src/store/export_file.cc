#include "src/store/export_file.h"

#include "fovea/base/status.h"
#include "src/store/record.h"

namespace fovea {
namespace {

constexpr std::string_view kSignature =
    "\x89"
    "fovea\r\n";  // Detects a transfer in text mode.
constexpr int64_t kFormat = 1;

absl::Status Damaged(std::string_view how) {
  return InvalidArgument("the export is damaged: {}; copy or export it again", how);
}

}  // namespace

std::string EncodeExport(LoadedVersion loaded) {
  const std::string record = store::EncodeRecord(loaded.version);
  std::string head(kSignature);
  store::AppendNumber(kFormat, head);
  store::AppendNumber(std::ssize(record), head);
  loaded.payload.insert(0, head + record);
  return std::move(loaded.payload);
}

absl::Status CheckExportStart(std::string_view start) {
  store::FieldReader fields(start);
  if (!kSignature.starts_with(start.substr(0, kSignature.size()))) {
    return InvalidArgument("the file is not an exported model; make one with `fovea models export`");
  }
  fields.Bytes(kSignature.size());
  const int64_t format = fields.Number();
  if (format <= kFormat) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition,
               "the export has format {}, and this fovea reads up to {}; use a newer fovea", format, kFormat);
}

absl::StatusOr<LoadedVersion> DecodeExport(std::string file) {
  FOVEA_RETURN_IF_ERROR(CheckExportStart(file));
  store::FieldReader fields(file);
  fields.Bytes(kSignature.size());
  const int64_t format = fields.Number();
  const std::string_view record = fields.Text();
  if (fields.failed()) return Damaged("it is cut short");
  const bool plausible = format == kFormat && std::ssize(record) < kMaxExportOverheadBytes;
  std::optional<Version> version = plausible ? store::DecodeRecord(record) : std::nullopt;
  if (!version) return Damaged("its header fails its checksum");

  file.erase(0, record.data() + record.size() - file.data());
  if (std::ssize(file) != version->payload_bytes) {
    return Damaged(fmt::format("its model has {} bytes instead of {}", file.size(), version->payload_bytes));
  }
  if (Sha256(file) != version->payload_sha256) return Damaged("its model fails its checksum");
  FOVEA_RETURN_IF_ERROR(version->card.Validate());
  return LoadedVersion{*std::move(version), std::move(file)};
}

}  // namespace fovea
