// Exports with the payload of every stored kind, and files of network weights. Checksums are mended first, as anyone
// who forges a file can do: else no mutation would get past them.
#include <zlib.h>

#include <cstring>

#include "fovea/nn/weights.h"
#include "src/models/model_kinds.h"
#include "src/store/export_file.h"
#include "src/store/record.h"
#include "tests/fuzz/fuzzer.h"

namespace fovea {
namespace {

void ImportMended(std::string_view file) {
  constexpr size_t kSignatureAndFormat = 16;
  constexpr size_t kChecksumDigits = 64;
  store::FieldReader fields(file);
  fields.Bytes(kSignatureAndFormat);
  const std::string_view record = fields.Text();
  if (record.size() < kChecksumDigits) return;
  const std::string body(record.substr(0, record.size() - kChecksumDigits));
  const std::optional<Version> version = store::DecodeRecord(body + Sha256(body));
  if (!version) return;

  LoadedVersion loaded{*version, std::string(record.end(), file.end())};
  loaded.version.payload_bytes = std::ssize(loaded.payload);
  loaded.version.payload_sha256 = Sha256(loaded.payload);
  const absl::StatusOr<LoadedVersion> imported = DecodeExport(EncodeExport(loaded));
  if (!imported.ok()) return;
  Require(imported->payload == loaded.payload);
  if (!CheckServable(imported->version.card, imported->payload).ok()) return;
  FindModelKind(imported->version.card.kind).value()->describe(imported->payload);
}

void ParseMendedWeights(std::string file) {
  constexpr size_t kChecksumAt = 12;
  constexpr size_t kBodyAt = 16;
  if (file.size() < kBodyAt) return;
  const auto checksum =
      static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(file.data()) + kBodyAt, file.size() - kBodyAt));
  std::memcpy(&file[kChecksumAt], &checksum, sizeof checksum);
  const absl::StatusOr<nn::Weights> weights = nn::Weights::Parse(file);
  if (weights.ok()) Require(weights->Stride(static_cast<int>(weights->layers.size())) >= 1);
}

}  // namespace

void Fuzz(std::string_view bytes) {
  DecodeExport(std::string(bytes)).IgnoreError();
  nn::Weights::Parse(bytes).IgnoreError();
  ImportMended(bytes);
  ParseMendedWeights(std::string(bytes));
}

}  // namespace fovea
